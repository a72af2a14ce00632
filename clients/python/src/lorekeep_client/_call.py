"""One call and its retries. It does no I/O, so that both clients can share it."""

import json
import random
import time
import uuid
from contextlib import suppress
from datetime import date
from email.utils import parsedate_to_datetime
from string import Formatter
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx

from ._errors import BY_STATUS, LorekeepError, UnreachableError
from ._server import Server

RETRIED_STATUSES = (408, 429, 502, 503, 504)
FIRST_PAUSE_SECONDS = 0.25
# If the server asks for a longer pause, the error is raised at once.
MAX_PAUSE_SECONDS = 60


class Route(NamedTuple):
    method: str
    path: str
    has_body: bool = False
    is_download: bool = False


class Call:
    def __init__(
        self, route: Route, arguments: dict[str, Any], headers: dict[str, str], retries: int
    ) -> None:
        given = {name: value for name, value in arguments.items() if value is not None}
        names = [name for _, name, _, _ in Formatter().parse(route.path) if name]
        self._path = route.path.format_map(
            {name: _segment(name, given.pop(name)) for name in names}
        )
        self._body = _json(given) if route.has_body else None
        self._query = (
            {} if route.has_body else {name: _text(value) for name, value in given.items()}
        )
        self._headers = dict(headers)
        if route.method != "GET":
            self._headers["Idempotency-Key"] = uuid.uuid4().hex
        self._route = route
        self._retries = retries
        self._failures = 0
        # Whether the last try shows that the local daemon has stopped or restarted.
        self.has_lost_daemon = False

    def request(self, server: Server) -> dict[str, Any]:
        return {
            "method": self._route.method,
            "url": f"{server.url}/api/v1{self._path}",
            "params": self._query,
            "content": self._body,
            "headers": self._headers | {"Authorization": f"Bearer {server.token}"},
        }

    def reply(self, response: httpx.Response) -> Any:
        return response.content if self._route.is_download else response.json()

    def pause_after(self, server: Server, outcome: httpx.Response | httpx.TransportError) -> float:
        """Returns how long to wait before the next try, or raises if there is to be none."""
        if isinstance(outcome, httpx.Response):
            error = _error_of(outcome)
        else:
            error = UnreachableError(f"Cannot reach the server at {server.url}: {outcome!r}.")
        # A restarted daemon has a new token, but one that is refused twice is simply wrong.
        is_new_token = error.status == 401 and not self.has_lost_daemon
        self.has_lost_daemon = server.is_local and (error.status is None or is_new_token)
        is_passing = self.has_lost_daemon or error.status in (None, *RETRIED_STATUSES)
        backoff = FIRST_PAUSE_SECONDS * 2**self._failures * random.uniform(0.5, 1)
        self._failures += 1
        if (
            not is_passing
            or self._failures > self._retries
            or (error.retry_after or 0) > MAX_PAUSE_SECONDS
        ):
            raise error
        return float(max(error.retry_after or 0, min(backoff, MAX_PAUSE_SECONDS)))


def _json(value: object) -> str:
    def as_time(other: object) -> str:
        if not isinstance(other, date):
            raise TypeError(f"A {type(other).__name__} cannot be sent as JSON.")
        return other.isoformat()

    return json.dumps(value, default=as_time, allow_nan=False)


def _text(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    return value if isinstance(value, str) else _json(value)


def _segment(name: str, value: object) -> str:
    # A URL with one of these would lead to another route.
    if value in ("", ".", ".."):
        raise ValueError(f"{name} cannot be {value!r}.")
    return quote(str(value), safe="")


def _error_of(response: httpx.Response) -> LorekeepError:
    status = response.status_code
    try:
        failure = response.json()["error"]
        code, message = failure["code"], failure["message"]
    except (ValueError, KeyError, TypeError):
        code, message = None, f"The server answered {status}, and not as Lorekeep would."
    asked = _seconds(response.headers.get("retry-after", ""))
    return BY_STATUS.get(status, LorekeepError)(message, status, code, asked)


def _seconds(retry_after: str) -> float | None:
    with suppress(ValueError):
        return int(retry_after)
    with suppress(ValueError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return None

"""The blocking client and the asynchronous one."""

import asyncio
import copy
import time
from collections.abc import AsyncIterator, Iterator
from typing import Any, Generic, Self, TypeVar
from urllib.parse import quote

import httpx

from ._call import Call, Route
from ._operations import AsyncOperations, Operations
from ._server import Server, find

Http = TypeVar("Http", httpx.Client, httpx.AsyncClient)
# A proxy from the environment must not see calls to this machine.
DIRECT = dict.fromkeys(["all://127.0.0.1", "all://localhost", "all://[::1]"])


class _Base(Generic[Http]):
    _http_type: type[Http]

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timezone: str | None = None,
        timeout: float = 120,
        retries: int = 5,
    ) -> None:
        """With no `url`, it uses the server that the `lorekeep` command would.

        `timezone` is the IANA name of the zone that dates are in. `timeout` is in seconds, for each try.
        """
        self._http: Http = self._http_type(timeout=timeout, mounts=DIRECT)
        self._url, self._token, self._retries = url, token, retries
        self.user: str | None = None
        self._headers = {"Content-Type": "application/json", "User-Agent": "lorekeep-client-python"}
        if timezone:
            self._headers["Lorekeep-Timezone"] = quote(timezone)

    def for_user(self, user: str, *, timezone: str | None = None) -> Self:
        """Returns a client whose saves are private to this user.

        It shares our connections, so closing it does nothing.
        """
        other = copy.copy(self)
        other.user = user
        other._headers = self._headers | {"Lorekeep-For-User": quote(user)}
        if timezone:
            other._headers["Lorekeep-Timezone"] = quote(timezone)
        return other

    def _find_server(self, call: Call) -> Server:
        return find(self._url, self._token, has_failed=call.has_lost_daemon)


class Lorekeep(_Base[httpx.Client], Operations):
    """Threads can share one."""

    _http_type = httpx.Client

    def _call(self, route: Route, arguments: dict[str, Any]) -> Any:
        call = Call(route, arguments, self._headers, self._retries)
        while True:
            server = self._find_server(call)
            outcome: httpx.Response | httpx.TransportError
            try:
                outcome = self._http.request(**call.request(server))
                if outcome.is_success:
                    return call.reply(outcome)
            except httpx.TransportError as error:
                outcome = error
            time.sleep(call.pause_after(server, outcome))

    def _pages(self, route: Route, arguments: dict[str, Any], field: str) -> Iterator[Any]:
        while True:
            page = self._call(route, arguments)
            yield from page[field]
            if not page.get("next_cursor"):
                return
            arguments["cursor"] = page["next_cursor"]

    def close(self) -> None:
        if self.user is None:
            self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncLorekeep(_Base[httpx.AsyncClient], AsyncOperations):
    """It has the methods of `Lorekeep`, for asyncio."""

    _http_type = httpx.AsyncClient

    async def _call(self, route: Route, arguments: dict[str, Any]) -> Any:
        call = Call(route, arguments, self._headers, self._retries)
        while True:
            server = await asyncio.to_thread(self._find_server, call)
            outcome: httpx.Response | httpx.TransportError
            try:
                outcome = await self._http.request(**call.request(server))
                if outcome.is_success:
                    return call.reply(outcome)
            except httpx.TransportError as error:
                outcome = error
            await asyncio.sleep(call.pause_after(server, outcome))

    async def _pages(
        self, route: Route, arguments: dict[str, Any], field: str
    ) -> AsyncIterator[Any]:
        while True:
            page = await self._call(route, arguments)
            for item in page[field]:
                yield item
            if not page.get("next_cursor"):
                return
            arguments["cursor"] = page["next_cursor"]

    async def close(self) -> None:
        if self.user is None:
            await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

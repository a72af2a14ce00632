"""What a call raises."""


class LorekeepError(Exception):
    """Any failure. The message says how to fix the call."""

    def __init__(
        self,
        message: str,
        status: int | None = None,
        code: str | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.retry_after = retry_after


class UnreachableError(LorekeepError):
    """No server was found, or none answered. A write may have been applied all the same."""


class InvalidArgumentError(LorekeepError):
    """An argument is missing or wrong."""


class UnauthorizedError(LorekeepError):
    """The token is missing, unknown, expired or revoked."""


class ForbiddenError(LorekeepError):
    """The token lacks the scope or the project, or cannot act for the user."""


class NotFoundError(LorekeepError):
    """There is no such thing, or the token does not cover it."""


class ConflictError(LorekeepError):
    """The call is at odds with what is stored, as with an outdated version."""


class TooLargeError(LorekeepError):
    """The call is past a size limit."""


class RateLimitedError(LorekeepError):
    """The token was still past its rate after the last retry."""


class UnavailableError(LorekeepError):
    """The server was still overloaded, or without its store, after the last retry."""


BY_STATUS = {
    400: InvalidArgumentError,
    401: UnauthorizedError,
    403: ForbiddenError,
    404: NotFoundError,
    409: ConflictError,
    413: TooLargeError,
    429: RateLimitedError,
    503: UnavailableError,
}

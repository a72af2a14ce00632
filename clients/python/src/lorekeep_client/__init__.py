"""A client for Lorekeep, self-hosted long-term memory for AI agents."""

from ._client import AsyncLorekeep, Lorekeep
from ._errors import (
    ConflictError,
    ForbiddenError,
    InvalidArgumentError,
    LorekeepError,
    NotFoundError,
    RateLimitedError,
    TooLargeError,
    UnauthorizedError,
    UnavailableError,
    UnreachableError,
)

__all__ = [
    "AsyncLorekeep",
    "ConflictError",
    "ForbiddenError",
    "InvalidArgumentError",
    "Lorekeep",
    "LorekeepError",
    "NotFoundError",
    "RateLimitedError",
    "TooLargeError",
    "UnauthorizedError",
    "UnavailableError",
    "UnreachableError",
]

"""Stripe's error object, as an exception."""

from sandbox.kinds import Json


class ApiError(Exception):
    def __init__(
        self,
        message: str,
        *,
        status: int = 400,
        type: str = "invalid_request_error",
        **details: str | None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.error: Json = {"type": type, "message": message}
        self.error |= {name: value for name, value in details.items() if value}


class Declined(ApiError):
    """A refused payment. Unlike any other error it is not undone: the failed try is on record."""

    def __init__(self, message: str, code: str, decline_code: str | None = None) -> None:
        super().__init__(
            message, status=402, type="card_error", code=code, decline_code=decline_code
        )


def no_such(kind: str, id: str, param: str | None = None) -> ApiError:
    """An unknown id is a 404 in the path, and a 400 in a parameter."""
    return ApiError(
        f"No such {kind}: '{id}'",
        status=400 if param else 404,
        code="resource_missing",
        param=param or "id",
    )


def missing(param: str) -> ApiError:
    return ApiError(f"Missing required param: {param}.", code="parameter_missing", param=param)


def not_modelled(what: str, param: str | None = None) -> ApiError:
    return ApiError(
        f"Stripe accepts {what}, but the sandbox does not model it.",
        code="sandbox_not_modelled",
        param=param,
    )

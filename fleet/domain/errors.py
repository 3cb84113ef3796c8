from http import HTTPStatus


class UserError(ValueError):
    """A mistake that the user can mend. Its message is shown as it is, without a traceback."""

    status = HTTPStatus.BAD_REQUEST


class NotFoundError(UserError):
    status = HTTPStatus.NOT_FOUND


class ForbiddenError(UserError):
    status = HTTPStatus.FORBIDDEN

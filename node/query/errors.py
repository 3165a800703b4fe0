"""Why a query gets no answer."""

from node.errors import EdumeshError


class QueryError(EdumeshError):
    status = 400


class NotAcceptable(QueryError):
    status = 406


class QueryTooLong(QueryError):
    status = 413


class QueryTooHeavy(QueryError):
    """It is well formed, but passed a limit on rows, bytes or memory."""

    status = 422


class Overloaded(QueryError):
    status = 503


class StoreDamaged(Overloaded):
    """A derived store could not be read. It is rebuilt, so asking again helps."""


class QueryTimeout(QueryError):
    status = 504

"""The errors of everything that is parsed or written for the wire."""


class ProtocolError(Exception):
    """A message, record or query is not what its standard says. The text names the cause."""

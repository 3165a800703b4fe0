"""The errors that a node reports to people."""

from protocols.errors import ProtocolError
from vocab.errors import VocabularyError


class EdumeshError(Exception):
    """Something the user can act on. The text is one line that names the cause."""


# The lower packages cannot import the node's base class, so callers catch all three together.
EXPECTED = (EdumeshError, ProtocolError, VocabularyError)

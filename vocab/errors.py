"""The errors of building and using a vocabulary."""


class VocabularyError(Exception):
    """A dump, vocabulary or topic model cannot be used. The text names the file and the cause."""


class DumpError(VocabularyError):
    """A dump is damaged, or is not a dump."""

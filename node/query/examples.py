"""The example queries, for the editor and the demo. The first line of each is a comment with its title."""

from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).resolve().parents[2] / "examples" / "queries"


def example(name: str) -> tuple[str, str]:
    """The title and the query."""
    title, _, query = (_FOLDER / name).read_text(encoding="utf-8").partition("\n")
    return title.removeprefix("# "), query.rstrip()


@cache
def examples() -> dict[str, str]:
    """Each query by its title, those in SPARQL first."""
    return dict(example(path.name) for pattern in ("*.rq", "*.qel") for path in sorted(_FOLDER.glob(pattern)))

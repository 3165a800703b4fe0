"""Jupyter notebooks: the cells' sources, never their outputs."""

import json
from typing import Any

from node.documents.document import Role, UnreadableDocument
from node.documents.draft import Draft, Place
from node.documents.readers import front_matter, markdown


def read(source: str, draft: Draft) -> None:
    notebook = json.loads(source)
    if not isinstance(notebook, dict) or not {"cells", "worksheets"} & notebook.keys():
        raise UnreadableDocument("not a notebook: it has no cells")
    # Before version 4 the cells were kept in worksheets.
    cells = [cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet.get("cells", [])]
    for number, cell in enumerate(cells):
        kind, text = cell.get("cell_type"), "".join(cell.get("source") or cell.get("input") or "")
        if number == 0 and kind in ("raw", "markdown"):
            matter, text = front_matter.split(text)
            front_matter.write(matter, draft)
        if kind == "markdown":
            markdown.write_body(text, draft)
        elif kind == "heading":
            draft.add(text, Place(Role.HEADING, int(cell.get("level", 1))))
        elif kind == "code":
            draft.add(text, Place(Role.CODE))
    _note_properties(notebook.get("metadata") or {}, draft)


def _note_properties(properties: dict[str, Any], draft: Draft) -> None:
    for key in ("title", "author", "authors", "license", "description", "keywords"):
        value = properties.get(key)
        for entry in value if isinstance(value, list) else [value]:
            name = entry.get("name") if isinstance(entry, dict) else entry
            if isinstance(name, str):
                draft.note("author" if key == "authors" else key, name)

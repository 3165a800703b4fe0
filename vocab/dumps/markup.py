"""Takes out of wikitext all markup but the links. Any text is valid wikitext, and takes linear time."""

import re
from typing import NamedTuple

from vocab.dumps.site import Site

# What these hold is not the article's prose.
_OPAQUE = (
    "ref|references|math|chem|ce|code|pre|source|syntaxhighlight|score|timeline|graph|imagemap|gallery|hiero"
    "|mapframe|maplink|templatedata|includeonly|inputbox|categorytree|nowiki"
)
_OPENING = re.compile(rf"<(?:!--|({_OPAQUE})(?=[\s/>])[^<>]*+>)", re.IGNORECASE | re.ASCII)
_AS_ENTITIES = {ord(sign): f"&#{ord(sign)};" for sign in "[]{}<>|'=*_"}
_BRACES = re.compile(r"\{\{|\}\}")
_ARGUMENT = re.compile(r"(?:\[\[[^\[\]]*+\]\]|[^|])++")
_NAMED_ARGUMENT = re.compile(r"[\w\s-]*+=")
# Templates that only style their last argument.
_STYLING = re.compile(r"nowrap|nobr|lang(?:-[a-z-]+)?|transl(?:iteration)?|small|big|em|strong|sc|smallcaps")
_NESTING = re.compile(r"\[\[([^\[\]|:\n]{1,40}+:)((?:[^\[\]]++|\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\])*+)\]\]")
_PICTURE_ENDINGS = (".jpg", ".jpeg", ".png", ".svg", ".gif")
_PICTURE_OPTION = re.compile(r"\s*+(?:[\d x]++px|[a-z_-]++|[\w ]++=.*)\s*+", re.DOTALL)
_CELL_DIVIDER = re.compile(r"\|\||!!")
_CELL_ATTRIBUTES = re.compile(r"^[^|\[]*+\|")
_EXTERNAL_LINK = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]]*+ ?((?:[^\[\]\n]++|\[\[[^\[\]]*+\]\])*+)\]")
_URL = re.compile(r"https?://[^\s\[\]<>|]++")
_TAG = re.compile(r"</?([A-Za-z][A-Za-z0-9]*+)(?:[\s/][^<>]*+)?>")
_LINE_TAGS = frozenset({"br", "p", "div", "li", "td", "th", "tr", "dd", "dt", "hr", "blockquote", "center"})
_EMPHASIS = re.compile(r"''+")
_SWITCH = re.compile(r"__[A-Z]++__")
_HEADING = re.compile(r"\n=([^\n]*+)")
_LIST_MARK = re.compile(r"\n(?:[*#:;]++ *+|----++)")


class Stripped(NamedTuple):
    text: str
    templates: list[str]
    """The outermost templates, without their braces."""


def strip_markup(wikitext: str, site: Site) -> Stripped:
    text, templates = _without_templates(_without_opaque_parts(wikitext))
    text = _NESTING.sub(lambda link: _caption(link[2]) if _is_picture(link, site) else link[0], text)
    if "{|" in text:
        text = _flatten_tables(text)
    if "//" in text:
        text = _URL.sub("", _EXTERNAL_LINK.sub(r"\1", text))
    text = _TAG.sub(lambda tag: "\n\n" if tag[1].lower() in _LINE_TAGS else "", text)
    text = _SWITCH.sub("", _EMPHASIS.sub("", text))
    text = _HEADING.sub(lambda heading: "\n" + heading[1].strip("= \t") + "\n", f"\n{text}")
    return Stripped(text, templates)


def without_list_marks(text: str) -> str:
    # After an empty line no phrase runs on from the item before.
    return _LIST_MARK.sub("\n\n", text)


def template_name(template: str) -> str:
    return " ".join(template.partition("|")[0].rpartition(":")[2].replace("_", " ").lower().split())


def _without_opaque_parts(text: str) -> str:
    kept, position = [], 0
    unclosed = set()
    while opening := _OPENING.search(text, position):
        kept.append(text[position : opening.start()])
        position, name = opening.end(), (opening[1] or "").lower()
        if not name:
            end = text.find("-->", position)
            position = len(text) if end < 0 else end + 3
            continue
        closing = None
        if not opening[0].endswith("/>") and name not in unclosed:
            closing = re.compile(rf"</{name}\s*+>", re.IGNORECASE).search(text, position)
            if not closing:
                unclosed.add(name)
        if name == "nowiki":
            # The empty tag ends a link's trail, which is what <nowiki/> is mostly used for.
            kept.append(
                "&#8203;" if not closing else text[position : closing.start()].translate(_AS_ENTITIES)
            )
        if closing:
            position = closing.end()
    return "".join([*kept, text[position:]])


def _without_templates(text: str) -> tuple[str, list[str]]:
    if "{{" not in text:
        return text, []
    opened: list[int] = []
    spans: list[tuple[int, int]] = []
    for brace in _BRACES.finditer(text):
        if brace[0] == "{{":
            opened.append(brace.start())
        elif opened:
            start = opened.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, brace.end()))
    kept, templates, position = [], [], 0
    for start, end in spans:
        kept.append(text[position:start])
        template, position = text[start + 2 : end - 2], end
        if "{{" not in template and _STYLING.fullmatch(template_name(template)):
            arguments = [part for part in _ARGUMENT.findall(template)[1:] if not _NAMED_ARGUMENT.match(part)]
            kept.extend(arguments[-1:])
        else:
            templates.append(template)
    return "".join([*kept, text[position:]]), templates


def _is_picture(link: re.Match[str], site: Site) -> bool:
    # A dump does not list the older names of its file namespace, such as "Bild" and "Afbeelding".
    return site.is_file(link[1]) or link[2].partition("|")[0].rstrip().lower().endswith(_PICTURE_ENDINGS)


def _caption(picture: str) -> str:
    captions = [part for part in _ARGUMENT.findall(picture)[1:] if not _PICTURE_OPTION.fullmatch(part)]
    return f"\n\n{captions[-1]}\n\n" if captions else ""


def _flatten_tables(text: str) -> str:
    """Each cell becomes a paragraph."""
    lines, depth = [], 0
    for line in text.split("\n"):
        row = line.lstrip(": \t")
        if row.startswith("{|"):
            depth += 1
        elif not depth or not row.startswith(("|", "!")):
            lines.append(line)
        elif row.startswith("|}"):
            depth -= 1
            lines.append(row[2:])
        elif not row.startswith("|-"):
            cells = _CELL_DIVIDER.split(row[1:].removeprefix("+"))
            lines.extend(f"\n{_CELL_ATTRIBUTES.sub('', cell).strip()}" for cell in cells)
    return "\n".join(lines)

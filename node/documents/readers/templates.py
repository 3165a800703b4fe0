"""Takes the tags of Liquid, Jinja and Hugo out of a page's source, keeping what they stand for if known."""

import re
from html import escape

from node.documents.draft import Draft

# No part of a tag can hold an opening brace, which keeps the search linear.
_TAG = re.compile(r"\{\{(?:[^{}]|\}(?!\})){0,2000}+\}\}|\{%[^{}]{0,2000}+\}|\{:[^{}\n]{0,200}+\}")
_COMMENT = re.compile(r"\{%-?\s*(end)?comment\s*-?%\}")
_VARIABLE = re.compile(r"\{\{-?\s*(?:page\.|\.Params\.|\.|<\s*(?:meta|param)\s+\"?)?([\w.-]+)")
_TABLE_PART = re.compile(r"\{\{< ?(/?)(table|thead|tbody|tr|td|th)(open|close|-colspan)")
_LINK = re.compile(r'\{\{% ?resource_link "?[\w-]+"? "(.*?)"(?: "[^"]*")? ?%\}\}')
_SCRIPT = re.compile(r'\{\{< ?su[bp] "(.*)" ?>\}\}')


def expand(source: str, draft: Draft) -> str:
    """A variable that the front matter defines is filled in."""
    return _TAG.sub(lambda tag: _replacement(tag[0], draft), _without_comments(source))


def _without_comments(source: str) -> str:
    kept, position, inside = [], 0, False
    for mark in _COMMENT.finditer(source):
        if not inside:
            kept.append(source[position : mark.start()])
        position, inside = mark.end(), not mark[1]
    return "".join([*kept, source[position:]])


def _replacement(tag: str, draft: Draft) -> str:
    if part := _TABLE_PART.match(tag):
        return f"<{'/' if part[1] or part[3] == 'close' else ''}{part[2]}>"
    if quoted := _LINK.fullmatch(tag) or _SCRIPT.fullmatch(tag):
        return quoted[1].replace('\\"', '"')
    if re.match(r"\{\{< ?br\b", tag):
        return "<br>"
    if variable := _VARIABLE.match(tag):
        return escape(", ".join(draft.noted(variable[1].lower())[:10])[:500], quote=False)
    return ""

"""Tells disambiguation pages from articles. A dump does not mark them: each Wikipedia has its templates."""

import re

from vocab.dumps.markup import template_name
from vocab.dumps.site import split_qualifier

# The words serve as a template's name and as a title's qualifier.
_WORDS = (
    "disambiguation|begriffsklärung|homonymie|desambiguación|desambiguação|desambiguació|disambigua"
    "|doorverwijspagina|ujednoznacznienie|rozcestník|täsmennyssivu|förgrening|flertydig|peker"
    "|egyértelműsítő lap"
    "|dezambiguizare|anlam ayrımı|disambiguasi|định hướng|αποσαφήνιση|значения|значення|пояснение"
    "|неоднозначность|многозначность|פירושונים|توضيح|ابهام\u200cزدایی|曖昧さ回避|消歧义|消歧義|동음이의"
)
_QUALIFIER = re.compile(_WORDS)
_TEMPLATE = re.compile(
    rf"{_WORDS}|disambig|disamb|dab|dis|geodis|hndis|numberdis|mathdab|roaddis|schooldis|dp|dpintro|aimai|egyért"
    r"|(?:disambiguation|hndis|geodis|disambig)[ -]cleanup|letter-numbercombdisambig"
    # Other templates that end so, such as "Italic disambiguation", belong to articles.
    r"|(?:human name|place name|school|hospital|airport|call sign|biology|genus|species latin name|taxonomy"
    r"|mathematical|number|letter[–-]number combination|chinese title|road|station|military unit)"
    r" disambiguation"
)
_SEE_ALSO = re.compile(
    r"^(?:see also|siehe auch|voir aussi|véase también|ver também|voci correlate|zie ook|zobacz też)$",
    re.IGNORECASE | re.MULTILINE,
)


def listing(text: str) -> str:
    """The part of a disambiguation page that lists meanings, without the related pages after it."""
    return _SEE_ALSO.split(text, maxsplit=1)[0]


def is_disambiguation(title: str, wikitext: str, templates: list[str]) -> bool:
    return (
        bool(_QUALIFIER.fullmatch(split_qualifier(title)[1].lower()))
        or "__DISAMBIG__" in wikitext
        or any(_TEMPLATE.fullmatch(template_name(template)) for template in templates)
    )

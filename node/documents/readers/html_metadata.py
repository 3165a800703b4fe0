"""What a web page says about itself: meta tags, Dublin Core, licence links and schema.org JSON-LD."""

import json
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from node.documents.draft import Draft

_FOR_BROWSERS = (
    "viewport",
    "theme-color",
    "msapplication",
    "apple-",
    "csrf",
    "google-",
    "robots",
    "twitter:",
)
_AROUND_THE_ITEM = frozenset(
    (
        *("WebSite", "BreadcrumbList", "Organization", "CollegeOrUniversity", "EducationalOrganization"),
        *("Person", "ImageObject", "SiteNavigationElement", "SearchAction", "ItemList"),
    )
)


def read(tree: LexborHTMLParser, draft: Draft) -> None:
    for title in tree.css("title")[:1]:
        if title.parent is None or title.parent.tag != "svg":
            draft.note("html.title", title.text())
    for brand in tree.css(".navbar-brand, .site-title, .site-name")[:1]:
        draft.note("html.brand", brand.text(separator=" "))
    for root in tree.css("html"):
        draft.note("language", root.attributes.get("lang") or root.attributes.get("xml:lang") or "")
    for meta in tree.css("meta[content]"):
        attributes = meta.attributes
        key = (attributes.get("name") or attributes.get("property") or "").lower()
        if (attributes.get("http-equiv") or "").lower() == "content-language":
            key = "language"
        if not key.startswith(_FOR_BROWSERS):
            draft.note(key, attributes["content"] or "")
    for link in tree.css('[rel~="license" i][href]'):
        draft.note("license", link.attributes["href"] or "")
    items = [
        item for script in tree.css('script[type="application/ld+json" i]') for item in _items(script.text())
    ]
    if main := _main_item(items):
        for key, value in main.items():
            if key == "@type" or not key.startswith("@"):
                for text in _values(value):
                    draft.note(f"schema.{key.lstrip('@').rpartition(':')[2]}", text)


def _items(script: str) -> list[dict[str, Any]]:
    try:
        top = _listed(json.loads(script, strict=False))
    except (ValueError, RecursionError):
        return []  # Broken embedded data is common, and the page is still worth reading.
    found = [item for entry in top if isinstance(entry, dict) for item in _listed(entry.get("@graph", entry))]
    return [item for item in found if isinstance(item, dict)]


def _main_item(items: list[dict[str, Any]]) -> dict[str, Any] | None:
    """The work that the page presents, failing that the page itself; never its site or publisher."""
    entities = [item["mainEntity"] for item in items if isinstance(item.get("mainEntity"), dict)]
    works = [
        item
        for item in entities + items
        if "@type" in item and _AROUND_THE_ITEM.isdisjoint(_values(item["@type"]))
    ]
    return min(works, key=lambda item: "WebPage" in _values(item["@type"]), default=None)


def _values(value: Any) -> list[str]:
    texts = []
    for entry in _listed(value):
        if isinstance(entry, dict):
            entry = next((entry[key] for key in ("name", "@value", "url", "@id", "id") if key in entry), None)
        if isinstance(entry, str | int | float):
            texts.append(str(entry))
    return texts


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]

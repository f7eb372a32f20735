"""What an icon shows, by the name that its icon set gives it: `bed` in `fa-bed`, `#icon-bed` and `/icons/bed.svg`."""

import re

from scrapy_gi.template.tree import Node
from scrapy_gi.wordlists import index, table, terms

_SETS = "|".join(table("icons")["sets"])
_IN_A_CLASS = re.compile(rf"(?:\b(?:{_SETS})[-_]+|#)(?!icon)([a-z]{{3,}}(?:-[a-z]+)?)|\b([a-z]{{3,}})(?:-icon\b|\.svg)")
_WORD = re.compile(r"[A-Z]?[a-z]+")
_LONGEST = 500


def icon_name(icon: Node) -> str:
    element = icon.element
    used = element.select_one("use") if icon.tag == "svg" else None
    addresses = (used.attr("href"), used.attr("xlink:href")) if used else (element.attr("src"),)
    described = " ".join(filter(None, (element.attr("class"), *addresses)))[:_LONGEST]
    names = [*_stated_names(icon), *(name for groups in _IN_A_CLASS.findall(described) for name in groups)]
    return next(filter(None, map(_without_style, names)), "")


def _stated_names(icon: Node) -> list[str]:
    """Icon sets for scripts name the icon in an attribute, perhaps after the name of the set."""
    if icon.size or not (icon.tag in ("svg", "i", "span") or icon.tag.endswith("icon")):
        return []
    test_id = icon.element.attr("data-testid") or ""
    names = [*filter(None, map(icon.element.attr, table("icons")["attributes"])), test_id * test_id.endswith("Icon")]
    return [name[:_LONGEST].rpartition(":")[2] for name in names]


def _without_style(name: str) -> str:
    """After a well-known word, as in `pin-gray`, a further one mostly tells a variant."""
    found = [word for word in map(str.lower, _WORD.findall(name)) if word[1:] and word not in terms("styles", "icons")]
    options = (" ".join(found), *found[:1])
    return next((each for each in options if each in index("names") or each in index("cues")), options[0])

"""Names for the fields that have no meaning in the vocabulary: the page's own label, or else a neutral name."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import count
from xml.parsers import expat

from scrapy_gi.fields.column import ENDS_A_TRAIL, MAIN_TEXT, STANDFIRST
from scrapy_gi.fields.meaning.candidate import OWN, Candidate
from scrapy_gi.fields.meaning.layout import Layout, leads_to_documents
from scrapy_gi.fields.meaning.lexicon import name_words, readings, telling_words
from scrapy_gi.fields.meaning.vocabulary import OTHER, VOCABULARY
from scrapy_gi.wordlists import index, mentions, phrase, terms

MAX_LENGTH = 40
#: What a field is called, by its form, when nothing tells more. Other forms go by their type.
_NEUTRAL_NAMES = {"image": "picture", "images": "pictures", "money": "amount", "date": "day", "group": "items"}
#: What it is called if it probably has some meaning of one family.
_FAMILY_NAMES = {"place": "place", "party": "name", "class": "label", "code": "code", "count": "count"}
#: What a value is called for its place on a detail page.
_PLACES = {ENDS_A_TRAIL: "breadcrumb", STANDFIRST: "summary"}
#: From this length, a text is the body of an article or the like.
_BODY = 400

#: These endings belong to the keys that accompany a field.
_COMPANIONS = ("_text", "_unit", "_currency", "_max")
_UNPRONOUNCEABLE = re.compile(
    r"[^aeiouy]{5}|^[^aeiouy]+$|q(?!u)|^[^aeiouys]{3}|[jkx][^aeiouyst]|[^aeiouy]{3}[^aeiouysth]$"
)


@lru_cache(maxsize=4096)
def safe_name(text: str) -> str:
    """The text as a name that Python, XML, SQL and CSV all take, in its own script. It may be empty."""
    text = unicodedata.normalize("NFKC", text).lower().replace("%", " percent ").replace("#", " number ")
    kept = "".join(c if c.isalnum() or unicodedata.category(c) in ("Mn", "Mc") else " " for c in text)
    name = "_".join(part for part in kept.split() if part.isascii() or _is_name(f"_{part}"))[:MAX_LENGTH].rstrip("_")
    return f"n_{name}" if name and (not name[0].isalpha() or name.startswith("xml")) else name


def _is_name(text: str) -> bool:
    try:
        expat.ParserCreate().Parse(f"<{text}/>", True)
    except expat.ExpatError:
        return False
    return text.isidentifier()


def page_labels(candidate: Candidate, layout: Layout) -> Iterator[tuple[str, str]]:
    """What the page calls the value, the most telling first, each with where it says so."""
    if candidate.is_labelled or candidate.kind == "class":
        yield "its label is", candidate.label
    yield from (("its place makes it a", _PLACES[sign]) for sign in candidate.column.signs if sign in _PLACES)
    is_action = mentions(candidate.caption, "actions") and not candidate.unit  # "4 min read" is none.
    is_worded = candidate.caption and "://" not in candidate.caption and not is_action
    if is_worded and candidate.kind != "class" and not layout.facts[candidate]:
        yield "its caption is", candidate.caption
    yield from (("its key is", " ".join(name_words(key))) for key in candidate.program_names())
    if key := layout.described.get(candidate.first):
        yield "its key in JSON-LD is", " ".join(name_words(key))
    if candidate.form in ("link", "links"):
        yield from _link_labels(candidate, layout)
    if candidate.label and _is_sayable(candidate.label):
        yield "the text or icon beside it is", candidate.label
    if candidate.unit and candidate.type == "number":
        yield "its unit measures", index("units").get(candidate.unit.lower(), candidate.unit)
    yield from (("its class is", text) for text in _class_words(candidate, layout))


def _link_labels(link: Candidate, layout: Layout) -> Iterator[tuple[str, str]]:
    if (text := layout.link_texts.get(link)) and len(text.distinct) == 1:
        yield "its text is", text.first
    if ending := leads_to_documents(link):
        yield "its files are", ending


def _class_words(candidate: Candidate, layout: Layout) -> Iterator[str]:
    for name, depth, share in candidate.classes:
        # A word that several columns' classes have is about the record or its looks.
        telling = [word for word in telling_words(name) if layout.class_words[word] < 2][-2:]
        telling = [word for word in telling if readings(word).get(OTHER) == "is"] or telling
        # Most classes are about looks or are abbreviations, so only one with the name of a fact in it will do.
        is_name = any(how != "hints at" for how in readings(" ".join(telling)).values())
        if share >= OWN and depth < 3 and is_name:
            yield " ".join(telling)


def _is_sayable(word: str) -> bool:
    return not (word.isascii() and word.isalpha() and word.islower() and _UNPRONOUNCEABLE.search(word))


def label_name(candidate: Candidate, layout: Layout) -> tuple[str, str]:
    """The name that the page gives the value, and the reason. Only the model gives a name from the vocabulary."""
    for source, text in page_labels(candidate, layout):
        name = safe_name(text) if len(text.split()) <= 6 and phrase(text) not in terms("lead-ins") else ""
        if name and candidate.form in ("link", "links"):
            name = f"{name.removesuffix('_url')}_url{'s' * (candidate.form == 'links')}"
        name = name.removesuffix("_text") if candidate.is_data else name
        if name in VOCABULARY and source == "its label is":
            name = f"{name}_value"
        if name and name not in VOCABULARY:
            return f"{name}_value" if name.endswith(_COMPANIONS) else name, f"{source} “{text}”"
    return "", ""


def is_body(text: Candidate) -> bool:
    return text.form == "text" and text.length > _BODY


def neutral_name(candidate: Candidate, chances: dict[str, float], layout: Layout) -> str:
    """A name that tells the sort of value, as far as that is known."""
    if layout.facts[candidate]:
        return "details"
    if candidate.form in ("link", "links", "url", "contact"):
        return "link"
    for family, name in _FAMILY_NAMES.items():
        if 2 * sum(p for each, p in chances.items() if each != OTHER and VOCABULARY[each].family == family) > 1:
            return name
    is_text = is_body(candidate) or MAIN_TEXT in candidate.column.signs
    return "body" if is_text else _NEUTRAL_NAMES.get(candidate.form, candidate.type)


def unused(name: str, taken: Container[str]) -> str:
    """The name, numbered if it is taken."""
    names = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(each for each in names if each not in taken and each not in terms("reserved"))

"""Naming the fields that have no standard role, from the best evidence that each has."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import count
from xml.parsers import expat

from scrapy_gi.fields.meaning.candidate import OWN, Candidate, name_words, suggestions
from scrapy_gi.fields.meaning.context import Context
from scrapy_gi.fields.meaning.junk import is_currency
from scrapy_gi.fields.meaning.roles import ROLES
from scrapy_gi.fields.values.numbers import DIGIT
from scrapy_gi.fields.values.types import DISPLAYED_URL, YEAR
from scrapy_gi.wordlists import index, mentions, phrase, table, terms, words

MAX_LENGTH = 40
#: The strength of a class on the value's own element or the two around it. Further out, classes are about the layout.
NEAR = 0.9
COMPANIONS = ("_text", "_unit", "_currency")
#: What a field is called, by kind or else by type, when nothing tells more.
PLAIN_NAMES = {
    "link": "link",
    "links": "links",
    "image": "image",
    "money": "amount",
    "list": "tags",
    "group": "items",
    "boolean": "flag",
}

_UNPRONOUNCEABLE = re.compile(
    r"[^aeiouy]{5}|^[^aeiouy]+$|q(?!u)|^[^aeiouys]{3}|[jkx][^aeiouyst]|[^aeiouy]{3}[^aeiouysth]$"
)
_HASHED = re.compile(
    r"[A-Za-z]\d+[A-Za-z]|[A-Z]{2}[a-z]|[a-z][A-Z]{2}|^[a-z][A-Z]|^[a-z]{3}[A-Z][a-z]{2}$|^[A-Za-z]{5,7}(?<=[A-Z].)$"
)
_NUMBERED = re.compile(r"_(?:[2-9]|[1-9]\d)$")
_STREET = "(?:St|Street|Rd|Road|Ave|Avenue|Lane|Drive|Blvd|Way|Close|Av|Rue|Rua|Calle)"
_SHAPES = {
    "email": re.compile(r"[\w.+-]+@[\w-]+\.[\w.]+"),
    "phone": re.compile(
        r"(?=(?:\D*\d){8})(?:[+(0]\(?\d{1,4}\)?(?:[ /-]?\(?\d{2,8}\)?){1,5}|\d{3}-\d{3}-\d{4}|\d{4} \d{4})"
    ),
    "display_url": DISPLAYED_URL,
    "year": YEAR,
    "rank": re.compile(r"#\d{1,4}|\d{1,4}\.|\[\d{1,4}\]"),
    "time": re.compile(r"\d\d?:\d\d(?: ?[apAP]\.?[mM]\.?)?"),
    "discount": re.compile(r"[-−–] ?\d\d? ?%"),
    "rating": re.compile(r"[★☆⭐️ ]+|\d(?:[.,]\d\d?)? ?(?:/|out of) ?(?:5|10)\b.*"),
    "postcode": re.compile(r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|\d{5}-\d{4}"),
    "location": re.compile(r"(?:[A-Z]{1,2}-)?\d{4,5} [A-ZÄÖÜÉ][^\d]+(?:\(.*\))?|[^\d,]+, [A-Z]{2}(?: \d{5})?"),
    "address": re.compile(rf".*\b{_STREET}\b.*[,\d].*|\d+ .* {_STREET}\b.*|.+ \d+\w?, \d{{4,5}} \D+"),
}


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


def give_names(context: Context, place: Callable[[Candidate], tuple[int, int]]) -> dict[Candidate, float]:
    """Stronger evidence gets its name first. Returns the strength of the evidence for each name given.

    Plain names are numbered in the order of the `place` that a field without evidence has in the item.
    """
    taken = {candidate.name for candidate in context.candidates} | terms("reserved") | ROLES.keys()
    strengths: dict[Candidate, float] = {}
    # Links come last, because they are named after the text that they are on.
    for links, evidence in ((False, EVIDENCE), (True, LINK_EVIDENCE)):
        nameless = [c for c in context.candidates if not c.name and (c.kind in ("link", "links")) == links]
        offers = [
            (strength - 0.01 * rank + PIECE_BONUS * bool(strength and candidate.line), name, candidate)
            for candidate in nameless
            for strength, source in evidence
            for rank, text in enumerate(source(candidate, context))
            if (name := _fitting(safe_name(text), candidate))
        ]
        # A class that several columns have is about their looks.
        shared = Counter(name for strength, name, _ in offers if 0 < strength <= OWN_WORDS)
        offers = [offer for offer in offers if not 0 < offer[0] <= OWN_WORDS or shared[offer[1]] == 1]
        offers.sort(key=lambda offer: () if offer[0] else place(offer[2]))
        offers.sort(key=lambda offer: (-offer[0], offer[0] and -round(offer[2].fill * (not offer[2].constant), 1)))
        for numbered in (False, True):
            for strength, name, candidate in offers:
                if not candidate.name and (numbered or (name not in taken and strength > 0)):
                    names = (f"{name}_{number}" if number > 1 else name for number in count(1))
                    candidate.name = next(name for name in names if name not in taken)
                    strengths[candidate] = strength
                    taken.add(candidate.name)
    return strengths


def number_of(name: str) -> int:
    """3 for `text_3`, and 1 for `text`."""
    return int(found[0][1:]) if (found := _NUMBERED.search(name)) else 1


def _fitting(name: str, candidate: Candidate) -> str:
    """The name as it suits the candidate's type, and clear of any field's companions."""
    if not name:
        return name
    if name == "rating" and candidate.type == "number" and candidate.label == "star" and candidate.median > 10:
        return "reviews"
    if candidate.kind == "image" and not name.endswith(("image", "logo", "avatar", "icon")):
        return f"{name}_image"
    if name in ("reviews", "comments") and candidate.type == "text" and not candidate.first[0].isdigit():
        return name if candidate.label else name.removesuffix("s")
    if name == "tags" and candidate.type != "list":
        return name if candidate.label else "tag"
    if name in ("author", "category", "genre", "color", "size") and candidate.type == "list":
        return "categories" if name == "category" else f"{name}s"
    return f"{name}s" if name.endswith(COMPANIONS) else name


def _wordings(text: str) -> Iterator[str]:
    """The common name for a label, if it has one; then the label itself."""
    if known := index("names").get(phrase(text)):
        yield known
    if len(text.split()) <= 5 and phrase(text) not in terms("lead-ins") - {"posted", "published", "updated", "added"}:
        yield text


def _path_names(path: Iterable[str]) -> Iterator[str]:
    *_, parent, key = ["", "", *(" ".join(name_words(step)) for step in path if not step.isdigit())]
    yield from _wordings(parent if key in ("name", "value") and parent else key)
    yield f"{parent} {key}"


def _gallery(candidate: Candidate, _: Context) -> Iterator[str]:
    if candidate.kind == "images":
        yield "image_urls"
    elif candidate.kind == "image":
        yield from (word for name, _ in candidate.classes() for word in name_words(name) if word in ("logo", "avatar"))
    elif candidate.type == "number" and not candidate.caption and candidate.hint("gallery") >= OWN:
        yield "photo_count"


def _structured(candidate: Candidate, _: Context) -> Iterator[str]:
    for column in (*candidate.columns, *candidate.copies):
        if column.itemprop:
            yield from (
                name for name in _wordings(" ".join(name_words(column.itemprop))) if name not in ("title", "name")
            )
    if candidate.kind == "data":
        yield from _path_names(candidate.column.attribute.split("."))


def _sure_label(candidate: Candidate, _: Context) -> Iterator[str]:
    if candidate.is_labelled or candidate.kind == "class":
        yield from _wordings(candidate.label)


def _caption(candidate: Candidate, _: Context) -> Iterator[str]:
    caption = candidate.caption
    if caption and candidate.kind != "class":
        if candidate.type == "number" and not re.search("[:：]", candidate.first) and len(caption.split()) <= 2:
            yield from _known(caption, candidate)[:1]
        yield from _wordings(caption)


def _described(candidate: Candidate, context: Context) -> Iterator[str]:
    for column in candidate.copies:
        if column.kind == "data":
            yield from _path_names(column.attribute.split("."))
    some = candidate.distinct[:8]
    paths = Counter(context.described[value] for value in some if value in context.described)
    if paths and 2 * paths.most_common(1)[0][1] > len(some):
        yield from (name for name in _path_names(paths.most_common(1)[0][0]) if name not in ("title", "name"))


def _attribute(candidate: Candidate, _: Context) -> Iterator[str]:
    for column in (*candidate.columns, *candidate.copies):
        if column.attribute.startswith("data-"):
            yield from _known(column.attribute, candidate)[:1]
            yield " ".join(name_words(column.attribute)[1:])
    if "address" in candidate.column.tags[:2]:
        yield "address"


def _known(text: str, candidate: Candidate) -> list[str]:
    """The common names in a text that can be true of the values: what is in a "price" box need not be a price."""
    names = [name for name in suggestions(text) if name in table("names") and name not in ROLES]
    if candidate.type == "money":
        return [name for name in names if name in ("salary", "shipping", "discount")]
    has_digits = candidate.type in ("number", "text") and any(map(DIGIT.search, candidate.distinct[:6]))
    worded = ("reviews", "rating", "floor") if candidate.type in ("number", "text") else ()
    return [name for name in names if has_digits or name in worded or name not in terms("counted")]


def _known_class(candidate: Candidate, _: Context) -> Iterator[str]:
    for name, strength in candidate.classes():
        telling = _telling_words(name)
        if strength >= OWN and telling:
            # In "seller-address" the last word says what it is. A vague word only counts there.
            yield from _known(" ".join(telling[-2:]), candidate)[:1] if index("names").get(telling[-1]) else ()
            yield from (known for known in _known(" ".join(telling), candidate) if known not in terms("vague"))


def _area(candidate: Candidate, _: Context) -> Iterator[str]:
    if candidate.type == "number" and index("units").get(candidate.unit.lower()) == "area":
        yield "area"


def _unit(candidate: Candidate, _: Context) -> Iterator[str]:
    unit = candidate.unit.lower()
    if unit and candidate.type == "money":
        what = unit.lstrip("/ ").removeprefix("per ").rstrip(".")
        yield f"price per {index('periods').get(what, what)}"
    elif unit.startswith("/"):
        yield f"per {index('periods').get(unit[1:], unit[1:])}"
    elif unit:
        yield index("units").get(unit, unit)


def _shape(candidate: Candidate, context: Context) -> Iterator[str]:
    if candidate.kind == "text" and candidate.type in ("text", "number", "url") and candidate.length < 120:
        format = candidate.format
        some = [text.removeprefix(format.prefix).removesuffix(format.suffix) for text in candidate.distinct[:6]]
        for name, shape in _SHAPES.items():
            if any(map(shape.fullmatch, some[:2])) and sum(map(bool, map(shape.fullmatch, some))) > 0.6 * len(some):
                yield name
    is_count = candidate.type == "number" and candidate.first[1:-1].replace(",", "").isdigit()
    if is_count and candidate.format.bracketed and any(map(_is_rating, context.candidates)):
        yield "reviews"
    if candidate.type == "text" and phrase(candidate.format.prefix) in terms("author", "names"):
        yield "author"


def _is_rating(candidate: Candidate) -> bool:
    return bool(candidate.hint("rating")) or "rating" in suggestions(candidate.caption)


def _vocabulary(candidate: Candidate, _: Context) -> Iterator[str]:
    some = candidate.distinct[:6]
    if candidate.kind == "text" and candidate.type == "text" and candidate.length < 50:
        for name in table("values"):
            short = some if name == "company" else [value for value in some if value.count(" ") < 3]
            if sum(mentions(value, name, "values") for value in short) >= (0.4 if name == "company" else 0.6) * len(
                some
            ):
                yield name


def _line(candidate: Candidate, context: Context) -> Iterator[str]:
    if context.pieces[candidate] > bool(candidate.own_names):
        yield "details"


def _link_path(candidate: Candidate, context: Context) -> Iterator[str]:
    link = context.link_of(candidate)
    if link and link.name != "url" and not link.constant and candidate.kind == "text":
        paths = [words(url.split("/", 3)[-1].partition("?")[0]) for url in link.distinct[:6]]
        shared = [word for word in paths[0] if all(word in path for path in paths)] if len(paths) > 1 else []
        yield from [
            name for name in _known(" ".join(shared), candidate) if name not in terms("vague") or name == "user"
        ][:1]
        if candidate.type == "number" and shared and shared[-1] == paths[0][-1] and len(shared[-1]) > 4:
            yield shared[-1]


def _near_label(candidate: Candidate, _: Context) -> Iterator[str]:
    if candidate.icon and (candidate.type == "number") != (candidate.icon == "location"):
        yield candidate.icon
    if candidate.label and _is_sayable(candidate.label):
        yield from _wordings(candidate.label)


def _class_words(candidate: Candidate, _: Context) -> Iterator[str]:
    for name, strength in candidate.classes() if candidate.kind != "image" else ():
        telling = _telling_words(name)[-2:]
        if telling and all(map(_is_sayable, telling)) and strength >= NEAR and " ".join(telling) not in index("names"):
            yield " ".join(telling)
            return


def _is_sayable(word: str) -> bool:
    return not (word.isascii() and word.isalpha() and word.islower() and _UNPRONOUNCEABLE.search(word))


@lru_cache(maxsize=4096)
def _telling_words(name: str) -> tuple[str, ...]:
    """The words of a class name that say something of the value."""
    if _HASHED.search(name.partition("__")[0]):
        return ()
    return tuple(dict.fromkeys(word for word in name_words(name) if len(word) > 2 and word not in terms("layout")))


def _plain(candidate: Candidate, context: Context) -> Iterator[str]:
    if candidate.column.inherited:
        yield "section"
    elif candidate.type == "text" and candidate.hint("title") == 1 and not candidate.constant:
        yield "subtitle"
    elif candidate.type == "text" and candidate.variety < 0.5 and candidate.fill < 0.7 and candidate.length < 25:
        yield "badge"
    else:
        yield PLAIN_NAMES.get(candidate.kind) or PLAIN_NAMES.get(candidate.type, candidate.type)


def _link_names(link: Candidate, context: Context) -> Iterator[str]:
    ending = "urls" if link.kind == "links" else "url"
    if link.distinct[0].startswith(("mailto:", "tel:")):
        yield "email" if link.distinct[0].startswith("m") else "phone"
    text = context.texts.get(link)
    if text and text.name.startswith("display_url"):
        yield "website"
        return
    if text and not text.name.startswith(("text", "number", "badge")):
        yield f"{text.name.removesuffix('_url')} {ending}"
    if link.label and len(link.label.split()) <= 3 and not is_currency(link.label):
        yield f"{link.label} {ending}"
    if all(url.partition("?")[0].lower().endswith(".pdf") for url in link.distinct[:5]):
        yield f"pdf {ending}"
    yield from (f"{name} {ending}" for name in _known_class(link, context))
    if text:
        yield f"{text.name} {ending}"


Source = Callable[[Candidate, Context], Iterable[str]]

OWN_WORDS = 2.0
#: From this strength, the page itself states the name.
STATED = 7.5
#: A typed fact has more right to a name than the line that it was taken from.
PIECE_BONUS = 4.0
#: Where names come from, and how far each source is trusted. A name at 0 is used when no other is free.
EVIDENCE: list[tuple[float, Source]] = [
    (10.0, _gallery),  # image_urls is the name that Scrapy's ImagesPipeline reads
    (9.0, _sure_label),  # a table's header, or words before a colon, are written for readers
    (8.5, _structured),  # microdata and JSON-LD are written for machines
    (8.0, _caption),  # "3 bedrooms", "Size: XL"
    (7.0, _described),  # JSON-LD has the same values
    (6.0, _attribute),  # data-brand has the same values
    (5.5, _area),  # m² is an area, whatever its class
    (5.3, _line),  # a line of facts, which are fields too
    (5.2, _link_path),  # the text links to /user/...
    (5.0, _known_class),  # a class holds a common name
    (4.5, _shape),  # the values look like phone numbers, addresses, years
    (4.2, _vocabulary),  # the values are "In stock", "Full-time", "Diesel"
    (4.0, _near_label),  # a fixed text stands beside the value
    (3.5, _unit),  # km is a distance
    (OWN_WORDS, _class_words),  # a class reads like words
    (0.0, _plain),
]
LINK_EVIDENCE: list[tuple[float, Source]] = [(3.0, _link_names), (0.0, _plain)]

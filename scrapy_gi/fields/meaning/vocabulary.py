"""The meanings that a field can be named for, and the values that each can be true of."""

from __future__ import annotations

from dataclasses import dataclass
from math import inf

from scrapy_gi.fields.field import Field, FieldType


@dataclass(frozen=True)
class Meaning:
    name: str
    type: FieldType
    #: Meanings of one family share weights, so that a rare one learns from the others.
    family: str
    #: The forms of column that can have this meaning with no clue, and with one. `Candidate.form` names them.
    usual_forms: frozenset[str]
    forms: frozenset[str]
    #: The range that most of its numbers lie in. Values outside it veto the meaning.
    least: float = -inf
    most: float = inf


#: A family: its type, its usual forms, the forms that it takes only with a clue, and its meanings.
_FAMILIES: dict[str, tuple[FieldType, str, str, str]] = {
    "heading": ("text", "text figures", "date", "title subtitle section"),
    "prose": ("text", "text figures", "list group", "description instructions"),
    "link": ("url", "link url", "", "url"),
    "site": ("text", "", "text figures url link", "display_url website"),
    "picture": ("url", "image", "", "image logo"),
    "gallery": ("list", "images", "", "image_urls"),
    "date": ("date", "date figures", "text", "date end_date updated"),
    "clock": ("text", "", "figures date number", "time"),
    "money": (
        "money",
        "money number",
        "figures text",
        "price old_price unit_price price_per_month fees salary discount",
    ),
    "count": ("number", "number", "figures", "reviews points votes likes comments views sold photo_count"),
    "grade": ("number", "number", "figures", "rating score rank"),
    "small": ("number", "number", "figures", "bedrooms bathrooms rooms pages servings year"),
    "measure": ("number", "number", "figures", "area plot_area weight mileage duration latitude longitude"),
    "terms": (
        "text",
        "",
        "text figures number money date list boolean",
        "shipping availability experience floor parking size",
    ),
    "code": ("text", "figures", "number text", "id sku ean isbn postcode model"),
    "contact": ("text", "", "figures number text contact", "phone email"),
    "party": ("text", "text", "figures list", "author publisher source seller agent company brand"),
    "place": ("text", "text figures", "list", "location address city district region country venue"),
    "class": (
        "text",
        "text",
        "figures list number money",
        "category type genre badge status language condition color format",
    ),
    "option": ("text", "text", "figures list number", "property_type job_type fuel transmission"),
    "labels": ("list", "list text", "figures group", "tags features ingredients"),
    "line": ("text", "", "figures text", "details"),
}
_RANGES = {
    "rating": (0, 10),
    "salary": (3, inf),
    "mileage": (20, inf),
    "bedrooms": (0, 30),
    "bathrooms": (0, 30),
    "rooms": (1, 50),
    "weight": (0, inf),
    "floor": (-5, 200),
    "servings": (1, 200),
    "photo_count": (0, 500),
    "year": (1000, 2200),
    "latitude": (-90, 90),
    "longitude": (-180, 180),
}
_OWN_TYPES: dict[str, FieldType] = {"website": "url", "discount": "number", "floor": "number"}

VOCABULARY = {
    name: Meaning(
        name,
        _OWN_TYPES.get(name, type),
        family,
        frozenset(usual.split()),
        frozenset(f"{usual} {others}".split()),
        *_RANGES.get(name, ()),
    )
    for family, (type, usual, others, names) in _FAMILIES.items()
    for name in names.split()
}
#: The outcome for a value that is worth having and has no meaning in the vocabulary.
OTHER = "other"
#: These come first in an item, in this order.
FIRST = ("title", "url", "image", "price", "old_price", "date", "description")

#: A meaning that is still true of a column with any of these others.
BROADER = {
    "location": ("address", "city", "district", "region", "venue"),
    "id": ("sku",),
    "type": ("property_type", "job_type"),
    "category": ("genre", "section"),
    "display_url": ("website",),
    "tags": ("features",),
}

#: The meanings that any record may have with no word on the page to say so.
UNSAID = (
    *FIRST,
    *"subtitle section image_urls end_date updated rank score id category type tags features badge".split(),
    *"author source company location city status rating reviews discount photo_count".split(),
)
#: A kind of record: the meanings that show it, and those that it then makes likelier.
TRADES = {
    "job": ("salary job_type experience", "company location end_date region logo"),
    "property": (
        "bedrooms bathrooms rooms area plot_area floor property_type",
        "price address location district city agent fees unit_price parking features logo",
    ),
    "vehicle": ("mileage fuel transmission", "price year model brand seller price_per_month color location logo"),
    "product": (
        "old_price discount shipping availability sku sold",
        "price brand seller rating reviews unit_price condition color size",
    ),
    "book": ("isbn pages publisher format", "author year genre price"),
    "post": ("comments views likes votes points", "author date category tags logo"),
    "event": ("venue time", "date end_date location status"),
    "business": ("phone address postcode", "category city region rating reviews website logo"),
    "recipe": ("ingredients instructions servings", "duration author rating"),
    "search result": ("display_url score", "description size rank source logo"),
    "review": ("", "author likes votes location logo"),
    "paper": ("", "author source publisher year pages"),
    "show": ("genre", "year duration views likes country"),
    "decision": ("", "status company"),
}
#: A name from the vocabulary with less confidence than this is pointed out to the user.
DOUBTFUL = 0.7


def is_doubtful(field: Field) -> bool:
    return field.name in VOCABULARY and field.confidence < DOUBTFUL

"""What is known about a slot when its field is chosen: its sample values and the markup around them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from scrapy_gi.fields.values.page_context import PageContext

ColumnKind = Literal[
    "text",  # visible text, white space collapsed
    "link",  # an absolute URL from an href
    "image",  # the absolute URL of the real picture
    "attribute",  # a value in the markup: datetime, content, title, alt, aria-label, id, data-*
    "class",  # the class names that vary on an element
    "data",  # a value in the record's own JSON-LD, or in a script's state
    "list",  # a list of texts
    "links",  # a list of absolute URLs
    "images",  # a list of pictures' absolute URLs
    "group",  # a list of sub-records, each a dict from a part's slot to its value
]
#: Some of the signs that a value on a detail page may have.
MAIN_TEXT = "it is the page's main text"
STANDFIRST = "it is a sentence under the title"
ENDS_A_TRAIL = "it ends a breadcrumb trail"
STATED_WHOLE = "it is stated as a whole"
IN_A_TABLE = "it is in a table of facts"


@dataclass
class Column:
    slot: int
    kind: ColumnKind
    #: One value for each sample record, None where the record lacks it.
    values: list[Any]
    #: The slot's element and its ancestors, outwards, up to the record.
    tags: tuple[str, ...] = ()
    #: For each of those elements, the class names, id and test ids that its instances share.
    names: tuple[tuple[str, ...], ...] = ()
    #: The attribute's name, or the dotted path into the JSON-LD.
    attribute: str = ""
    itemprop: str = ""
    #: The table header, or the constant text or icon title beside the value.
    label: str = ""
    #: The slot of the link that holds this value, or that this value's element holds.
    link: int | None = None
    #: The slot of a text column that includes this one. Either that or its parts become fields.
    whole: int | None = None
    struck: bool = False
    hidden: bool = False
    #: True for numbers that a program wrote, as in JSON. Their point is a decimal point in any language.
    machine: bool = False
    #: True for a value that stands outside the record, such as the heading above some rows.
    inherited: bool = False
    #: On a detail page, plain statements about the value's place, such as "it is in a table of facts".
    signs: tuple[str, ...] = ()
    #: A group's own columns, with one value for each sub-record of all the sample records.
    parts: list[Column] = field(default_factory=list)


@dataclass
class Sample:
    """The sample records, as columns in the order of the page."""

    columns: list[Column]
    #: For each record, the URL of its page.
    page_urls: list[str]
    #: The pages' `lang`, or "" if they state none.
    language: str = ""
    #: The pages' JSON-LD, as evidence for names.
    linked_data: list[Any] = field(default_factory=list)
    #: Each page's <title> and og: properties, by page URL.
    metadata: dict[str, dict[str, str]] = field(default_factory=dict)
    kind: Literal["list", "detail"] = "list"
    #: How to search for the grammar of a line of facts.
    strategy: str = "hill-climbing"
    #: Each page's locale and time.
    contexts: list[PageContext] = field(default_factory=list)

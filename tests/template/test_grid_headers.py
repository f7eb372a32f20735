"""A table that is built of other elements than <table> has its columns named by its header row too."""

import pytest

from scrapy_gi import induce
from tests.template.pages import link, page, things

HEADERS = ["Topic", "Replies", "Followers", "Moderator"]
HEAD = 'div class="row head"'


def cells_of(thing):
    return [link(thing), thing.rooms, thing.price, thing.name]


def row(cells, opening="div class=row", cell=lambda n: f"div class=col-{n}"):
    tags = [cell(n) for n in range(len(cells))]
    inner = "".join(f"<{tag}>{text}</{tag.split()[0]}>" for tag, text in zip(tags, cells, strict=True))
    return f"<{opening}>{inner}</{opening.split()[0]}>"


def rows(records, **markup):
    return "".join(row(cells_of(thing), **markup) for thing in records)


def terms(n):
    return f"dd class=c{n}" if n else "dt"


LAYOUTS = {
    "a first row": lambda records: f"<div>{row(HEADERS, HEAD)}{rows(records)}</div>",
    "a box of its own": lambda records: f"<div class=top>{row(HEADERS)}</div><div class=body>{rows(records)}</div>",
    "ARIA roles": lambda records: (
        f"<div role=table><div role=rowgroup>{row(HEADERS, 'div role=row', lambda _: 'span role=columnheader')}</div>"
        f"<div role=rowgroup>{rows(records, opening='div role=row', cell=lambda _: 'span role=cell')}</div></div>"
    ),
    "definition lists": lambda records: (
        f"<ul class=head><li>{row(HEADERS, 'dl', terms)}</ul><ul class=topics>"
        + "".join(f"<li>{row(cells_of(thing), 'dl', terms)}" for thing in records)
        + "</ul>"
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_header_row_names_the_columns(layout):
    records = things(12)
    response = page(LAYOUTS[layout](records))
    items = induce([response]).extract(response)
    assert [(item["title"], item["comments"], item["followers"], item["moderator"]) for item in items] == [
        (thing.title, thing.rooms, thing.price, thing.name) for thing in records
    ]


def test_a_row_of_tabs_is_no_header():
    tabs = row(["Newest", "Oldest", "Unanswered", "Closed"], "div class=tabs", lambda _: "div class=tab")
    response = page(f"{tabs}<div>{rows(things(12))}</div>")
    assert {"oldest", "unanswered", "closed"}.isdisjoint(field.name for field in induce([response]).fields)

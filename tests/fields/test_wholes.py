"""Whole or parts, decided on the columns that real markup gives."""

from datetime import date

import pytest
from scrapy.http import HtmlResponse

from scrapy_gi import induce
from tests.fields.columns import TITLES

STREETS = ["Mill", "Park", "Church", "Station", "Bridge", "Orchard"]
LONG = "made by hand in our own workshop from wood that is grown nearby and dried for seven years or more"


def first_item(markup):
    cards = "".join(
        f'<li><h3><a href="/item/{n}">{title}</a></h3>{markup(n)}<p class="summary">{title}, {LONG}.</p></li>'
        for n, title in enumerate(TITLES, 1)
    )
    page = HtmlResponse("https://example.com/", body=f"<html lang=en><ul>{cards}</ul>", encoding="utf-8")
    item = induce([page], kind="list").extract(page)[0]
    return {key: item[key] for key in item if key not in ("title", "url", "description", "record_id", "page_url")}


@pytest.mark.parametrize(
    ("markup", "fields"),
    [
        (lambda n: f"<div>£{n + 25}<sup>50</sup></div>", {"price": 26.5, "currency": "GBP"}),
        (
            lambda n: f"<div><b>£{n}00</b> <span>{'pcm' if n % 2 else 'pw'}</span></div>",
            {"price": 100, "currency": "GBP", "price_unit": "pcm"},
        ),
        (
            lambda n: f"<div><del>£{n + 50}</del> <ins>£{n + 20}</ins></div>",
            {"price": 21, "currency": "GBP", "old_price": 51},
        ),
        (
            lambda n: f"<div><b>£{n + 20}</b> {'<span class=badge>Reduced</span>' * (n % 3 > 0)}</div>",
            {"price": 21, "currency": "GBP", "badge": "Reduced"},
        ),
        (
            lambda n: f"<div><span class=d>{n}</span> <span class=m>May</span> <span class=y>2024</span></div>",
            {"date": date(2024, 5, 1)},
        ),
        (
            lambda n: f"<address><span>{n} {STREETS[n - 1]} Road</span>, <span>{STREETS[-n]}ton</span></address>",
            {"address": "1 Mill Road, Orchardton"},
        ),
        (
            lambda n: f"<div>By <span class=author>Ann {STREETS[n - 1]}</span> on <i>May {n}, 2024</i></div>",
            {"author": "Ann Mill", "date": date(2024, 5, 1)},
        ),
        (
            lambda n: f"<cite><span>https://{STREETS[n - 1].lower()}.example</span><b>/page-{n}</b></cite>",
            {"display_url": "https://mill.example/page-1"},
        ),
    ],
    ids=["cents", "period", "reduced", "price and fact", "date", "address", "byline", "displayed url"],
)
def test_one_value_or_several(markup, fields):
    assert first_item(markup) == fields

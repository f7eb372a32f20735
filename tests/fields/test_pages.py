"""Whole pages through `induce`: what is learned from one page, and what that makes of the next."""

from datetime import date
from decimal import Decimal

import pytest
from scrapy.http import HtmlResponse

from scrapy_gi import induce
from tests.fields.columns import TITLES


def page(cells):
    cards = (
        f'<li><h3><a href="/p/{7 * n + 100}">{TITLES[n]}</a></h3><span>{cell}</span></li>'
        for n, cell in enumerate(cells)
    )
    return HtmlResponse("https://example.com/", body=f"<main><ul>{''.join(cards)}</ul></main>", encoding="utf-8")


def later(sampled, text):
    """The value that a text on a later page gets."""
    record = induce([page(sampled)]).extract(page([text]))[0]
    return next(value for key, value in record.items() if key not in ("title", "url"))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("3万5千円", Decimal(35_000)),
        ("1億2千万円", Decimal(120_000_000)),
        ("$3 MM", Decimal(3_000_000)),
        ("₹45 L", Decimal(4_500_000)),
        ("99¢", "99¢"),
        ("($50.00)", "($50.00)"),
        ("5.00 CR", "5.00 CR"),
    ],
)
def test_a_rare_way_of_writing_a_price_gives_no_wrong_one(text, value):
    assert later(["$12", "$450", "$1,300", "$45", "$7"], text) == value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("4 May 2024, 7-9pm", date(2024, 5, 4)),
        ("4 May 2024, 7:30 - 9:00pm", date(2024, 5, 4)),
        ("3 and 5 May 2024", "3 and 5 May 2024"),
        ("25/04/2567", "25/04/2567"),
        ("1402/12/03", "1402/12/03"),
    ],
)
def test_periods_and_other_calendars_give_no_wrong_date(text, value):
    assert later([f"{day} March 2024" for day in (2, 5, 9, 14, 30)], text) == value


@pytest.mark.parametrize(
    ("sampled", "value"),
    [
        (["8001", "3011", "4051", "6003", "1201"], "8001"),
        (["1.10", "2.4", "3.12", "1.1", "0.9"], "1.10"),
        (["1 299:-", "249:-", "99:-", "500:-", "75:-"], Decimal(1299)),
        (["▼ 2.1%", "-3.2%", "1.5%", "▲ 4.0%", "0.3%"], -2.1),
        (["1984", "2001", "1999", "2020", "1975"], 1984),
        (["1.10", "2.40", "3.12", "1.15", "0.90"], 1.1),
    ],
)
def test_bare_digits_are_read_by_their_column(sampled, value):
    assert later(sampled, sampled[0]) == value


def test_a_count_beside_a_price_is_not_its_cents():
    cards = "".join(
        f'<li><h2><a href="/{n}">Flat {word}</a></h2><p><b>£{500 + 10 * n}</b> <i>{12 + 7 * n} photos</i></p></li>'
        for n, word in enumerate("north south east west upper lower".split())
    )
    page = HtmlResponse("https://example.com/flats", body=f"<ul>{cards}</ul>", encoding="utf-8")
    assert [record["price"] for record in induce([page]).extract(page)] == list(range(500, 560, 10))

import random

import pytest

from scrapy_gi.documents.grid import cells_of
from scrapy_gi.documents.html import parse
from scrapy_gi.errors import PageRefused
from tests.template.pages import WORDS, learn_and_extract, page

HEADER = "<tr><th>Team<th>Gold<th>Silver<th>Bronze"


def table(header, row, count=9, after=""):
    rows = "".join(f"<tr><td>{WORDS[n].title()}{row(n)}" for n in range(count))
    return learn_and_extract(page(f"<table>{header}{rows}</table>{after}"))


def medals(record):
    return [record.get(name) for name in ("gold", "silver", "bronze")]


def plain(n):
    return f"<td>{10 + n}<td>{20 + n}<td>{30 + n}"


@pytest.mark.parametrize(
    ("odd_row", "expected"),
    [
        ("<td colspan=2>14<td>34", [14, None, 34]),
        ("<td>14<td colspan=' 2px'>24", [14, 24, None]),
        ("<td colspan=2>14<td style='display: none'><td>34", [14, None, 34]),
        ("<td hidden>99<td>14<td>24<td>34", [14, 24, 34]),
        ("<td>14", [14, None, None]),
        ("<td class=none><td class=best>24<td>34", [None, 24, 34]),
        ("<td>14<sup><a href='#note-1'>1</a></sup><td>24<sup>[a]</sup><td>34<sup>†</sup>", [14, 24, 34]),
        ("<td>14<sup>b</sup><td><span class=sortkey>0024</span>24<td><span hidden>!</span>34", [14, 24, 34]),
    ],
)
def test_an_odd_row_keeps_each_value_in_its_column(odd_row, expected):
    records = table(HEADER, lambda n: odd_row if n == 4 else plain(n), after="<p><sup>b</sup> Shared with a rival.")
    assert [medals(record) for record in records[3:6]] == [[13, 23, 33], expected, [15, 25, 35]]


@pytest.mark.parametrize("wrap", ["{}", "<thead>{}</thead>"])
def test_stacked_headers_name_a_column_together(wrap):
    header = (
        "<tr><th colspan=5>All teams<tr><th rowspan=2>Team<th colspan=2>Summer<th colspan=2>Winter"
        "<tr><th>Men<th>Women<th>Men<th>Women"
    )
    records = table(wrap.format(header), lambda n: f"{plain(n)}<td>{40 + n}")
    assert len(records) == 9
    names = ("summer_men", "summer_women", "winter_men", "winter_women")
    assert [records[0][name] for name in names] == [10, 20, 30, 40]


def test_a_hidden_column_or_header_shifts_no_name():
    assert medals(table(HEADER, lambda n: f"<td hidden>{900 + n}{plain(n)}")[0]) == [10, 20, 30]
    assert medals(table(HEADER.replace("<th>Gold", "<th hidden>Key<th>Gold"), plain)[0]) == [10, 20, 30]


def test_a_short_table_of_two_columns_is_a_list():
    records = table("<tr><th>Team<th>Members", lambda n: f"<td>{120 + 7 * n}", count=6)
    assert [record["members"] for record in records] == [120, 127, 134, 141, 148, 155]


def test_exponents_and_cents_are_no_footnotes():
    document = parse("<table><tr><td>80 m<sup>2</sup><td>£26<sup>99</sup></table><p><sup>2</sup> A note on the area.")
    assert [cell.text for cell in document.select("td")] == ["80 m2", "£2699"]


@pytest.mark.parametrize("seed", range(40))
def test_any_tiling_of_a_table_keeps_values_under_their_headers(seed):
    rng, size = random.Random(seed), 6
    expected, rows = {}, []
    for y in range(size):
        rows.append(f"<tr><td>row {y}")
        for x in range(size):
            if (y, x) not in expected:
                width = 2 if rng.random() < 0.2 and x + 1 < size and (y, x + 1) not in expected else 1
                height = rng.choice([1, 1, 1, 2, 3])
                rows.append(f"<td colspan={width} rowspan={height}>{y}-{x}")
                for down in range(height):
                    expected |= {(y + down, x + right): "" if right else f"{y}-{x}" for right in range(width)}
    document = parse(f"<table><thead><tr>{'<th>name' * (size + 1)}</thead>{''.join(rows)}</table>")
    found = [[cell.text for cell in cells_of(row)[1:]] for row in document.select("tbody > tr")]
    assert found == [[expected[y, x] for x in range(size)] for y in range(size)]


def test_a_table_of_endless_spans_is_refused():
    with pytest.raises(PageRefused, match="span over"):
        parse("<table><tr>" + "<td rowspan=0>x" * 1000 + "<tr><td>y" * 1000)


def test_a_currency_in_the_header_is_the_columns():
    records = table("<tr><th>Team<th>Price (€)<th>Gold", lambda n: f"<td>{120 + 7 * n}<td>{n}")
    assert (records[1]["price"], records[1]["currency"]) == (127, "EUR")


@pytest.mark.parametrize("header", ["Height (Ft)", "Volume (L)", "Wins (R)"])
def test_a_unit_in_the_header_is_no_currency(header):
    assert "currency" not in table(f"<tr><th>Team<th>{header}<th>Gold", lambda n: f"<td>{120 + 7 * n}<td>{n}")[0]


def test_a_tick_that_is_an_icon_says_yes():
    icons = ["check", "times", "times"]
    records = table(
        "<tr><th>Team<th>Gold<th>Qualified", lambda n: f'<td>{9 + n}<td><i class="fa fa-{icons[n % 3]}"></i>'
    )
    assert [record.get("qualified") for record in records] == [True, None, None] * 3


@pytest.mark.parametrize("script", ["location.href='/team/{}'", "window.open('/team/{}', '_blank')"])
def test_a_row_that_opens_a_page_on_a_click_has_its_address(script):
    rows = "".join(f'<tr onclick="{script.format(n)}"><td>{WORDS[n].title()}{plain(n)}' for n in range(9))
    records = learn_and_extract(page(f"<table>{HEADER}{rows}</table>"))
    assert [record["url"] for record in records] == [f"https://shop.example/team/{n}" for n in range(9)]

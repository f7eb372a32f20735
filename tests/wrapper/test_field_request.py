"""`induce(fields=...)`: the requested columns, and no others."""

import re
from dataclasses import dataclass
from decimal import Decimal

import pytest

from scrapy_gi import Wrapper, induce
from scrapy_gi.errors import HintError
from scrapy_gi.fields import Field
from scrapy_gi.fields.meaning.matching import match_names
from scrapy_gi.wrapper.field_request import FieldRequest
from tests.wrapper.hinted import column, homes, of, page, response


@dataclass
class Home:
    name: str
    asking: Decimal
    salary: Decimal | None = None


@pytest.mark.parametrize(
    "fields",
    [
        ["name", "asking", "salary"],
        {"name": "text", "asking": "money", "salary": "money"},
        {"name": str, "asking": Decimal, "salary": None},
        " name, asking:Money ,salary,",
        '["name", "asking", "salary"]',
        Home,
    ],
)
def test_only_the_requested_columns_come_out_and_a_missing_one_is_reported(fields, caplog):
    wrapper = Wrapper.from_json(induce([page(1)], fields=fields).to_json())
    records = wrapper.extract(page(2))
    assert {tuple(record) for record in records} == {("name", "asking", "currency", "record_id", "page_url")}
    assert of(records, "asking") == of(homes(2), "price")
    assert of(records, "name") == [f"{home['street']}, {home['town']}" for home in homes(2)]
    assert "salary" in wrapper.item_class.fields
    assert "nothing on the pages fits them: salary" in caplog.text


def test_ids_do_not_depend_on_the_request():
    asked, plain = induce([page(1)], fields=["link", "cost"]), induce([page(1)])
    assert column(asked, page(2), "record_id") == column(plain, page(2), "record_id")
    assert column(asked, page(2), "link") == column(plain, page(2), "url")


def test_text_is_the_page_s_own_words():
    assert column(induce([page(1)], fields={"price": "text"}), page(1), "price")[0] == "£120,000"


def ferries():
    rows = "".join(
        f"<tr><td><a href=/ships/{n}>MV {name}</a></td><td>{port}</td><td>{40 + 7 * n}</td><td>{n + 2} m</td></tr>"
        for n, (name, port) in enumerate([("Tern", "Oban"), ("Skua", "Wick"), ("Auk", "Uig"), ("Gull", "Ayr")])
    )
    return f"<table><tr><th>Vessel</th><th>Home port</th><th>Berths</th><th>Draught</th></tr>{rows}</table>"


def test_other_names_match_by_headers():
    table = response(ferries())
    record = induce([table], fields=["homePort", "berths", "cabin_berths"]).extract(table)[1]
    assert (record["homePort"], record["berths"], "cabin_berths" in record) == ("Wick", 47, False)


@pytest.mark.parametrize("label", ["Heizung", "Chauffage", "Отопление"])
def test_a_common_fact_is_found_by_its_label_in_another_language(label):
    table = response(re.sub("(?i)home port", label, ferries()))
    record = induce([table], fields=["heating", "kitchen_area"]).extract(table)[1]
    assert (record["heating"], "kitchen_area" in record) == ("Wick", False)


def test_the_request_chooses_the_list():
    both = response(page(1).text.replace('<div id="sold">', f'<div id="fleet">{ferries()}'))
    assert len(induce([both], fields=["title", "price"]).extract(both)) == len(homes())
    assert column(induce([both], fields=["vessel", "home_port", "berths"]), both, "berths") == [40, 47, 54, 61]


LEARNED = {"title": "text", "url": "url", "price": "money", "bedrooms": "number", "date": "date", "city": "text"}


@pytest.mark.parametrize(
    ("name", "type", "source"),
    [
        ("productName", None, "title"),
        ("num_bedrooms", "number", "bedrooms"),
        ("published_at", "date", "date"),
        ("location", "text", "city"),
        ("address", "text", None),
        ("old_price", "money", None),
        ("price_per_m2", "money", None),
        ("deposit", "money", None),
        ("closing_date", "date", None),
        ("floors", "number", None),
        ("name", "url", None),
    ],
)
def test_a_field_is_never_filled_with_the_nearest_thing(name, type, source):
    matches = match_names({name: type}, [Field(own, kind, ()) for own, kind in LEARNED.items()])
    assert [match.field.name for match in matches.values()] == ([source] if source else [])


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"price": "cash"}, "unknown type 'cash'"),
        (["title", 3], "3 can't be the name"),
        (7, "must be names"),
        ("{title", "not valid JSON"),
        ([f"f{number}" for number in range(501)], "the limit is 500"),
    ],
)
def test_a_malformed_request_is_refused(fields, cause):
    with pytest.raises(HintError, match=cause):
        FieldRequest.of(fields)

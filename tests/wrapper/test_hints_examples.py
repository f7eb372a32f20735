"""`examples`."""

import json
import random
from datetime import date
from decimal import Decimal

import pytest

from scrapy_gi import Wrapper, induce
from scrapy_gi.errors import HintError
from tests.wrapper.hinted import agents, card, column, homes, of, page, response

FIRST = homes()[0]
ADDRESS = f"{FIRST['street']}, {FIRST['town']}"


@pytest.mark.parametrize("cost", [120000, 120000.0, Decimal(120000), "120000", "120,000.00", "£120,000", "1.2E+05"])
def test_a_value_is_found_in_any_form_and_names_its_field(cost):
    wrapper = induce([page(1)], examples=[{"Cost": cost, "where": ADDRESS.upper()}])
    assert [field.name for field in wrapper.fields[:2]] == ["Cost", "where"]
    assert column(wrapper, page(2), "Cost") == of(homes(2), "price")
    assert set(column(wrapper, page(2), "currency")) == {"GBP"}
    assert not {"price", "title"} & {field.name for field in wrapper.fields}


def test_links_lists_and_dates_are_found_and_ids_stay():
    example = {"link": "/homes/1000", "extras": ["garden", "garage"], "since": date(2024, 3, 2), "name": ADDRESS}
    wrapper = induce([page(1)], examples=example)
    assert column(wrapper, page(2), "link")[1] == "http://homes.example/homes/2001"
    assert column(wrapper, page(2), "extras") == of(homes(2), "tags")
    assert column(wrapper, page(2), "since") == [date(2024, 3, day) for day in of(homes(2), "day")]
    assert column(wrapper, page(2), "record_id") == column(induce([page(1)]), page(2), "record_id")


def test_an_example_settles_which_number_is_the_day():
    wrapper = induce([page(1)], examples={"name": ADDRESS, "since": "2024-02-03"})
    assert column(wrapper, page(2), "since") == [date(2024, day, 3) for day in of(homes(2), "day")]


def test_an_example_that_leaves_the_day_open_is_not_guessed_at(caplog):
    wrapper = induce([page(1)], examples={"name": ADDRESS, "since": "03/02/2024"})
    assert column(wrapper, page(2), "since")[0] == "02/03/2024"
    assert "use YYYY-MM-DD" in caplog.text


def test_a_spreadsheets_serial_number_finds_its_date():
    wrapper = induce([page(1)], examples={"name": ADDRESS, "since": "45353"})
    assert column(wrapper, page(2), "since")[1] == date(2024, 3, 3)


def test_the_record_that_has_the_whole_value_is_the_example():
    listing = response(
        page(1).text.replace(ADDRESS, "Old Stables Yard").replace(homes()[3]["street"] + ", Ely", "Old Stables")
    )
    wrapper = induce([listing], examples={"name": "Old Stables"})
    assert column(wrapper, page(2), "name") == [f"{home['street']}, {home['town']}" for home in homes(2)]


def test_an_example_picks_its_list():
    wrapper = induce([page(1)], examples={"agent": agents()[1]["name"], "tel": agents()[1]["phone"]})
    assert column(wrapper, page(2, agent_count=4), "tel") == of(agents(2, 4), "phone")


def test_an_example_picks_a_list_too_slight_to_be_ranked():
    def listing(*names):
        links = "".join(f"<li>{name}</li>" for name in names)
        return response(page(1, count=60).text.replace("</body>", f'<ol class="near">{links}</ol></body>'))

    wrapper = induce([listing("Otley", "Ilkley")], examples={"place": "Ilkley"})
    assert column(wrapper, listing("Ripon", "Thirsk", "Selby"), "place") == ["Ripon", "Thirsk", "Selby"]


def test_an_example_picks_the_detail_page():
    pages = [response(f"<main>{card(home)}</main>", f"http://homes.example/{home['id']}") for home in homes()]
    wrapper = induce(pages[:1], examples={"name": ADDRESS, "cost": 120000})
    assert (wrapper.kind, column(wrapper, pages[3], "cost")) == ("detail", [homes()[3]["price"]])


def test_a_value_that_no_slot_holds_gets_one():
    example = {"key": "/keys/1000", "bedrooms": FIRST["beds"], "town": "Bath", "street": FIRST["street"]}
    learned = induce([page(1)], examples=[example, {"key": "/keys/1001", "bedrooms": homes()[1]["beds"]}])
    wrapper = Wrapper.from_json(learned.to_json())
    assert column(wrapper, page(2), "key")[3].endswith("/keys/2003")
    for name, truth in {"bedrooms": "beds", "town": "town", "street": "street"}.items():
        assert column(wrapper, page(2), name) == of(homes(2), truth)


def test_equal_values_go_to_the_fields_that_are_labelled_so():
    rows = "".join(
        f'<li><a href="/{n}">Flat on floor {n}, {"abc"[n % 3]} wing</a><b class="baths">{1 + n % 2}</b>'
        f'<b class="beds">{1 + n % 3}</b></li>'
        for n in range(12)
    )
    listing = response(f"<ul>{rows}</ul>")
    wrapper = induce([listing], examples={"url": "/0", "bedrooms": 1, "bathrooms": 1})
    assert column(wrapper, listing, "bedrooms") == [1, 2, 3] * 4
    assert column(wrapper, listing, "bathrooms") == [1, 2] * 6


def test_an_inferred_field_gives_way_to_the_examples_name_and_stays():
    wrapper = induce([page(1)], examples={"Title": "http://homes.example/p/1000.jpg"})
    assert column(wrapper, page(1), "title_2")[0] == ADDRESS


@pytest.mark.parametrize("seed", range(5))
def test_any_exported_record_as_the_example_changes_nothing(seed):
    plain = induce([page(1)])
    example = random.Random(seed).choice(plain.extract(page(1)))
    assert list(map(dict, induce([page(1)], examples=example).extract(page(2)))) == list(
        map(dict, plain.extract(page(2)))
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("known.csv", f'name,cost\n"{ADDRESS}",120000\n'),
        ("known.csv", f"\ufeffMy homes;\r\n\r\nname;cost;\r\n{ADDRESS} ;120.000,00;\r\n;;\r\n"),
        ("known.txt", f"name\tcost\n{ADDRESS}\t£120 000\n"),
        ("known.json", json.dumps([{"name": ADDRESS, "cost": 120000, "note": None}])),
        ("known.json", json.dumps({"homes": [{"name": ADDRESS, "cost": 120000}]})),
        ("known.jsonl", json.dumps({"name": ADDRESS, "cost": "120000"}) + "\n"),
    ],
)
def test_examples_are_read_from_files_as_they_are_saved(tmp_path, caplog, name, content):
    (tmp_path / name).write_bytes(content.encode())
    wrapper = induce([page(1)], examples=tmp_path / name)
    assert column(wrapper, page(2), "cost") == of(homes(2), "price")
    assert not caplog.text


def test_examples_that_are_all_missing_are_an_error_by_name():
    with pytest.raises(HintError, match=r"example 1 \(name: '9 Nowhere Lane'\)"):
        induce([page(1)], examples=[{"name": "9 Nowhere Lane", "bedrooms": 2}])


def test_a_missing_example_or_value_is_reported_and_the_rest_is_learned(caplog):
    wrapper = induce([page(1)], examples=[{"name": ADDRESS, "owner": "Quill"}, {"name": "9 Nowhere Lane"}])
    assert "no record on the sample pages matches example 2 (name: '9 Nowhere Lane')" in caplog.text
    assert "the field 'owner' is left out" in caplog.text
    assert len(set(column(wrapper, page(2), "name"))) == 8


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ("absent.csv", "absent.csv can't be read"),
        ([{"name": " "}], "no values in example 1"),
        ([3], "must be a dict"),
        ([{"name": "x"}] * 1001, "the limit is 1,000"),
    ],
)
def test_bad_examples_are_refused_without_any_page(examples, message):
    with pytest.raises(HintError, match=message):
        induce([], examples=examples)

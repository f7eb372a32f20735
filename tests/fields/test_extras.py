"""What a person would have left out, or called something else."""

import pytest

from tests.fields.columns import column, extract, names, titles

TOWNS = ["Leeds", "York", "Bath", "Hull", "Ely", "Ryde"]
COUNTS = ["12", "7", "33", "90", "5", "41"]


@pytest.mark.parametrize(
    "junk",
    [
        [column([step] * 6, path="span") for step in "123"],
        [column(["location_on"] * 6, path="span.material-icons")],
        [column([None, "Am I eligible?", None, None, "Am I eligible?", None], path="a")],
        [column([f"/author/{town}" for town in TOWNS], "data", attribute="author.url")],
    ],
)
def test_controls_and_addresses_for_machines_are_left_out(junk):
    assert names(titles(), *junk) == ["title"]


def test_a_survey_inside_one_record_is_left_out_but_a_rare_badge_is_not():
    def once(text, row):
        return column([text if at == row else None for at in range(12)])

    survey = [once(text, 3) for text in ("How are we doing", "Poorly", "Very well", "Thank you")]
    headings = column([f"{size} flat in {town}" for town in TOWNS for size in ("Small", "Large")], path="h2")
    items = extract(headings, *survey, once("Under offer", 7))
    assert list(items[3]) == ["title"]
    assert "Under offer" in items[7].values()


@pytest.mark.parametrize(
    ("icon", "values", "name"),
    [("eye", COUNTS, "views"), ("pin", TOWNS, "location"), ("camera", COUNTS, "photo_count")],
)
def test_an_icon_names_a_value_by_what_it_stands_for(icon, values, name):
    assert names(titles(), column(values, label=icon)) == ["title", name]


def test_plain_names_are_numbered_in_the_items_order():
    assert names(titles(), column([*"kmqrt", None]), column(list("bcdfgh"))) == ["title", "text", "text_2"]


def test_a_kind_with_digits_in_some_values_stays_text():
    gearboxes = column(["CVT", "6 MT", "5 MT", "7 MT", "CVT", "4 MT"], label="Transmission:")
    assert [item["transmission"] for item in extract(titles(), gearboxes)][:2] == ["CVT", "6 MT"]


def test_a_name_of_a_fact_is_a_value_where_only_some_records_have_it():
    assert "包邮" in extract(titles(), column(["包邮", None] * 3, path="div.ship"))[0].values()


def test_no_word_of_a_line_is_lost_when_only_some_of_its_facts_are_kept():
    lines = [f"appeared on 12.10.2016 in the {town} edition · Ad no. 10{n}7278{n}" for n, town in enumerate(TOWNS)]
    assert "Leeds" in str(list(extract(titles(), column(lines))[0].values()))


def test_an_email_address_has_no_scheme():
    mail = column([f"mailto:{town}@example.com" for town in TOWNS], "link", "a")
    own = column([f"https://example.com/{town}" for town in TOWNS], "link", "a")
    assert extract(titles(), own, mail)[0]["email"] == "Leeds@example.com"


def test_the_first_half_of_a_heading_is_the_title_even_if_the_sample_has_only_one():
    make, version = column(["Volvo V60"] * 6, path="span.title h2"), titles()
    version.tags, version.names = ("span", "h2", "li"), (("subtitle",), (), ())
    assert extract(make, version)[0] == {"title": "Volvo V60", "subtitle": "Blue lamp"}


def test_the_amount_of_a_job_is_its_salary():
    pay = column([f"£{count},000" for count in (28, 34, 41, 25, 52, 47)])
    assert names(titles(), pay, column(["Full-time", "Part-time"] * 3)) == ["title", "salary", "job_type"]


def test_a_former_price_that_equals_the_price_is_left_out():
    now, before = ["£10", "£25", "£30", "£8", "£14", "£60"], ["£12", "£25", "£45", "£8", "£20", "£75"]
    items = extract(titles(), column(now), column(before, struck=True))
    assert [item.get("old_price") for item in items[:2]] == [12, None]


def test_a_closing_quotation_mark_is_no_arrow():
    quoted = [f"Hotel «{town}»" for town in TOWNS]
    assert [item["title"] for item in extract(column(quoted, path="h2"))] == quoted
    assert [item["title"] for item in extract(column([f"{town} »" for town in TOWNS], path="h2"))] == TOWNS

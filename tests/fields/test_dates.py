from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from babel.dates import format_date
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.fields.columns import column, convert, extract, field_of

DAY = date(2024, 3, 12)


@pytest.mark.parametrize(
    ("text", "language", "value"),
    [
        ("2024-03-12", "", DAY),
        ("2024/3/12", "", DAY),
        ("12. März 2024", "de", DAY),
        ("12. März 2024", "", DAY),
        ("12. März 2024", "en", DAY),
        ("2024年3月12日", "", DAY),
        ("2024년 3월 12일", "", DAY),
        ("March 12th, 2024", "en", DAY),
        ("Tue, 12 Mar 2024", "en", DAY),
        ("12-Mar-24", "en", DAY),
        ("12 de marzo de 2024", "es", DAY),
        ("12 марта 2024 г.", "ru", DAY),
        ("2024. március 12.", "hu", DAY),
        ("Posted on 12 March 2024", "en", DAY),
        ("12.03.2024", "", DAY),
        ("12/03/2024", "fr", DAY),
        ("12/03/2024", "en-GB", DAY),
        ("03/12/24", "en-US", DAY),
        ("24/03/12", "ja", DAY),
        ("Mar 12, 2024 12:05 AM", "en", datetime(2024, 3, 12, 0, 5)),
        ("12 March 2024 at 3pm", "en", datetime(2024, 3, 12, 15)),
        ("12.03.2024, 14:30 Uhr", "de", datetime(2024, 3, 12, 14, 30)),
        ("Mar 12 '24", "en", DAY),
        ("2024年3月12日 10時30分", "ja", datetime(2024, 3, 12, 10, 30)),
        ("Tue Mar 12 14:30:00 UTC 2024", "", datetime(2024, 3, 12, 14, 30, tzinfo=UTC)),
        ("/Date(1710253800000+0100)/", "", datetime(2024, 3, 12, 14, 30, tzinfo=UTC)),
        ("2024-03-12T14:30:00Z", "", datetime(2024, 3, 12, 14, 30, tzinfo=UTC)),
        ("Tue, 12 Mar 2024 14:30:00 -0500", "", datetime(2024, 3, 12, 14, 30, tzinfo=timezone(-timedelta(hours=5)))),
    ],
)
def test_dates(text, language, value):
    assert convert([field_of([text], language=language)], {0: text}) == {"date": value}


def test_english_months_keep_their_meaning_on_a_foreign_page():
    assert convert([field_of(["12 Mar 2024"], language="fi")], {0: "12 Mar 2024"}) == {"date": DAY}


def test_the_values_settle_the_order_before_the_language():
    assert convert([field_of(["03/12/2024", "03/25/2024"], language="de")], {0: "03/12/2024"}) == {"date": DAY}
    assert convert([field_of(["12/03/2024", "25/03/2024"], language="en-US")], {0: "12/03/2024"}) == {"date": DAY}


def test_a_link_with_the_same_date_settles_the_order():
    links = column(["https://example.com/2024/03/12/a", "https://example.com/2024/03/11/b"], "link", "a")
    assert extract(column(["03/12/2024", "03/11/2024"]), links, language="en")[0]["date"] == DAY


@pytest.mark.parametrize(
    ("values", "language"),
    [
        (["01/02/2024", "03/04/2024"], ""),
        (["01/02/2024", "03/04/2024"], "en"),
        (["01/02/2024", "03/04/2024"], "en-CA"),
        (["25/02/2024", "02/25/2024", "03/04/2024"], "de"),
        (["May 2008", "June 2009"], "en"),
    ],
)
def test_dates_that_cannot_be_settled_stay_text(values, language):
    assert field_of(values, language=language).type == "text"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("TBA", None),
        ("2 hours ago", None),
        ("May 2024", None),
        ("31 February 2024", None),
        ("01/02/2024", None),
        ("12 March 2024 - 15 March 2024", DAY),
        ("3/23/2024 - 6/25/2024", date(2024, 3, 23)),
        ("12-15 March 2024", DAY),
        ("28 Dec - 3 Jan 2025", None),
        ("Cancelled 12 March 2024", DAY),
        ("12 March 2024 9:30 AM EST", datetime(2024, 3, 12, 9, 30)),
    ],
)
def test_what_is_more_or_less_than_a_date_keeps_its_text(text, value):
    item = convert([field_of(["1 May 2024", "30 June 2024"])], {0: text})
    assert (item.get("date"), item["date_text"]) == (value, text)


@pytest.mark.parametrize(
    "period", ["12–15 March 2024", "March 12-15, 2024", "12 Mar - 15 Mar 2024", "Mar 12th – Mar 15th, 2024"]
)
def test_a_period_that_names_its_year_once_gives_both_its_days(period):
    item = convert([field_of([period, "28 Feb - 3 Mar 2024"])], {0: period})
    assert (item["date"], item["date_max"]) == (DAY, date(2024, 3, 15))


def test_a_time_element_gives_its_exact_date_and_falls_back_on_its_text():
    shown = column(["2 days ago", "last week", "1 May 2023"], path="time")
    exact = column(["2024-03-12", "2024-03-05", None], "attribute", "time", attribute="datetime")
    assert extract(shown, exact) == [{"date": DAY}, {"date": date(2024, 3, 5)}, {"date": date(2023, 5, 1)}]


LOCALES = [
    "en_US",
    "en_GB",
    "de",
    "fr",
    "es",
    "it",
    "pt",
    "nl",
    "sv",
    "da",
    "fi",
    "pl",
    "cs",
    "ru",
    "uk",
    "tr",
    "el",
    "hu",
    "ja",
    "zh",
    "vi",
    "he",
    "ar",
    "hi",
    "id",
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.sampled_from(LOCALES),
    st.sampled_from(["short", "medium", "long"]),
    st.lists(st.dates(date(1990, 1, 1), date(2040, 1, 1)), min_size=1, max_size=6),
)
def test_dates_written_by_any_locale_are_read_back(locale, form, days):
    # 1/1/00 and 2/1/00 are as likely to be two days of a month, so they stay text.
    assume(not len({(day.day, day.year) for day in days}) == 1 < len(set(days)))
    texts = [format_date(day, form, locale=locale) for day in days]
    field = field_of(texts, language=locale)
    assert [convert([field], {0: text}).get("date") for text in texts] == days

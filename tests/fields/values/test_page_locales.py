"""A saved wrapper reads each page by that page's locale, evidence and time."""

from datetime import date, datetime
from decimal import Decimal

import pytest
from scrapy import Request

from scrapy_gi import induce
from tests.fields.values.pages import page, saved_wrapper, values_of

NOON = "Tue, 12 Mar 2024 12:00:00 GMT"


def four(template):
    return [template.format(n) for n in (1, 2, 3, 4)]


@pytest.mark.parametrize(
    ("name", "sample", "later", "lang", "value"),
    [
        ("price", "£{},739.50", "{}.739 €", "de", 1739),
        ("price", "€{},739.50", "{}.739 €", "en", 1739),
        ("price", "€{},739.50", "{}.739,50 €", "en", Decimal("1739.50")),
        ("price", "${}.50", "KWD {}.250", "ar-KW", Decimal("1.250")),
        ("weight", "{}.5 kg", "{}.250 kg", "de", 1250),
        ("weight", "{}.5 kg", "{},250 kg", "de", 1.25),
        ("weight", "{}.5 kg", "{}.250 kg", "de-CH", 1.25),
        ("weight", "{}.5 kg", "{}.250 kg", "", 1.25),
        ("rating", "{}.5 stars", "{},5 Sterne", "de", 1.5),
        ("mileage", "{}2,037 km", "{}2.037 km", "en", 12037),
        ("date", "0{}/25/2024", "0{}/03/2024", "de", date(2024, 3, 1)),
        ("date", "2{}/03/2024", "0{}/03/2024", "de", date(2024, 3, 1)),
        ("date", "{} March 2024", "{}. Oktober 2024", "de", date(2024, 10, 1)),
        ("date", "{} March 2024", "{} listopada 2024", "hr", date(2024, 10, 1)),
    ],
)
def test_a_later_page_is_read_by_its_own_locale(name, sample, later, lang, value):
    wrapper = saved_wrapper(page(four(sample), name, "en"))
    assert values_of(wrapper, page(four(later), name, lang), name)[0] == value


def test_a_page_that_shows_another_separator_or_order_is_read_by_it():
    wrapper = saved_wrapper(page(four("{}.5 kg"), "weight", "en"))
    assert values_of(wrapper, page(["1.250 kg", "2,5 kg", "3 kg"], "weight", "en"), "weight") == [1250, 2.5, 3]
    wrapper = saved_wrapper(page(["01/02/2024", "03/04/2024", "05/06/2024"], "date", "en-US"))
    later = page(["11/03/2024", "12/03/2024", "13/03/2024"], "date", "en-US")
    assert values_of(wrapper, later, "date") == [date(2024, 3, day) for day in (11, 12, 13)]


def test_an_order_that_rests_on_en_us_alone_is_doubted_where_only_the_first_number_changes():
    wrapper = saved_wrapper(page(["01/02/2024", "03/04/2024", "05/06/2024"], "date", "en-US"))
    later = page(four("0{}/06/2024"), "date", "en-US")
    assert values_of(wrapper, later, "date") == [None] * 4
    assert values_of(wrapper, later, "date_text") == four("0{}/06/2024")


def test_a_sample_in_two_languages_reads_each_by_its_own():
    english = page(four("0{0}/1{0}/2024")[:2] * 2, "date", "en-US", "https://example.com/en")
    german = page(four("2{}/03/2024"), "date", "de", "https://example.com/de")
    wrapper = saved_wrapper(english, german)
    assert values_of(wrapper, english, "date")[0] == date(2024, 1, 11)
    assert values_of(wrapper, german, "date")[0] == date(2024, 3, 21)


def stating(currency):
    return f'<script type="application/ld+json">{{"@type": "Offer", "priceCurrency": "{currency}"}}</script>'


@pytest.mark.parametrize(
    ("sample", "later", "prices", "currency"),
    [
        ({"lang": "en-US"}, {"lang": "en-CA"}, "${}.50", "CAD"),
        ({"lang": "en-US"}, {"lang": "de-DE"}, "${}.50", "$"),
        ({"lang": "sv"}, {"lang": "da"}, "{}9 kr", "DKK"),
        ({"head": stating("USD")}, {"head": stating("NZD")}, "${}.50", "NZD"),
        ({"head": stating("USD")}, {}, "${}.50", "USD"),
        ({"lang": "de-DE", "head": stating("EUR")}, {"lang": "fr-FR"}, "{},50", "EUR"),
        ({"lang": "de-DE", "head": stating("EUR")}, {"lang": "de-CH"}, "{},50", None),
    ],
)
def test_a_later_page_has_its_own_currency(sample, later, prices, currency):
    wrapper = saved_wrapper(page(four(prices), "price", **sample))
    assert values_of(wrapper, page(four(prices), "price", **later), "currency") == [currency] * 4


@pytest.mark.parametrize(
    ("lang", "dates"),
    [
        ("en", {"3 days ago": (3, 9), "Yesterday": (3, 11), "an hour ago": (3, 12), "2 weeks ago": (2, 27)}),
        ("en", {"Posted 5 mins ago": (3, 12), "Posted 2d ago": (3, 10), "Posted 30+ days ago": None}),
        ("de", {"vor 3 Tagen": (3, 9), "vorgestern": (3, 10), "vor einer Woche": (3, 5), "in 2 Tagen": (3, 14)}),
        ("", {"il y a 3 jours": (3, 9), "il y a un jour": (3, 11), "aujourd'hui": (3, 12)}),
        ("sv", {"3 dagar sedan": (3, 9), "Igår": (3, 11), "5 mars": (3, 5)}),
        ("ru", {"5 дней назад": (3, 7), "вчера": (3, 11), "2 марта": (3, 2)}),
        ("ja", {"3日前": (3, 9), "昨日": (3, 11), "2月28日": (2, 28)}),
        ("en", {"1 day 3 hours ago": None, "4 days ago": (3, 8), "5 days ago": (3, 7)}),
    ],
)
def test_relative_dates_count_from_the_responses_time(lang, dates):
    response = page(dates, "date", lang, served=NOON)
    wrapper = saved_wrapper(response)
    assert values_of(wrapper, response, "date") == [day and date(2024, *day) for day in dates.values()]
    assert values_of(wrapper, response, "date_text") == list(dates)


@pytest.mark.parametrize(
    ("dates", "years"),
    [
        (["10 Mar", "2 Jan", "29 Aug", "20 Apr"], [2024, 2024, 2023, 2023]),
        (["14 Mar", "2 May", "29 Aug", "20 Dec"], [2024] * 4),
        (["1 Mar", "11 Mar", "20 Mar", "30 Mar"], [2024] * 4),
        (["Tue 29 Aug", "Thu 29 Aug", "Fri 29 Aug", "Mon 29 Aug"], [2023, 2024, 2025, None]),
    ],
)
def test_a_date_without_a_year_takes_the_one_that_fits_its_list_or_weekday(dates, years):
    response = page(dates, "date", "en", served=NOON)
    assert [day and day.year for day in values_of(induce([response]), response, "date")] == years


def test_today_is_the_sites_own_day():
    dates, url = ["Today 09:30", "Yesterday 21:15", "2 days ago"], "https://example.co.nz/"
    response = page(dates, "date", "en", url, served=NOON)
    assert values_of(induce([response]), response, "date")[0] == datetime(2024, 3, 13, 9, 30)


def test_a_page_with_no_time_keeps_the_text_alone():
    ages = four("{} days ago")
    saved, wrapper = page(ages, "date"), saved_wrapper(page(ages, "date", served=NOON))
    assert (values_of(wrapper, saved, "date"), values_of(wrapper, saved, "date_text")) == ([None] * 4, ages)
    assert values_of(induce([saved]), saved, "date") == ages
    downloaded = saved.replace(request=Request(saved.url, meta={"download_latency": 0.1}))
    assert 0 <= (date.today() - values_of(wrapper, downloaded, "date")[0]).days <= 2


def test_ids_stay_as_dates_age():
    def unlinked(first, served):
        response = page([f"{first + n} days ago" for n in range(4)], "date", served=served)
        return response.replace(body=response.text.replace("href", "data-x"))

    wrapper = saved_wrapper(today := unlinked(2, NOON))
    later = unlinked(5, "Fri, 15 Mar 2024 23:00:00 GMT")
    assert values_of(wrapper, today, "record_id") == values_of(wrapper, later, "record_id")

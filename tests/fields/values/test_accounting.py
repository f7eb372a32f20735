"""A value is typed only if all that stands in it is understood."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import pytest
from babel.dates import format_datetime
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_gi.fields import Field, Format, settle
from scrapy_gi.fields.values.types import infer_type
from tests.fields.columns import column, convert, field_of, sample


def typed(type, text, samples, language="", url="https://example.com/"):
    """The item for one text, in a column whose format is settled from the samples."""
    format = settle(type, samples, sample(column(samples), language=language, url=url))
    return convert([Field("value", type, (0,), format)], {0: text})


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("3 options from £349.34", "349.34"),
        ("2 for £5", None),
        ("3 x £10", None),
        ("50 - £2.00 100 - £2.75 400 - £4.50", None),
        ("6 bottles £30", None),
        ("100 - 200 €", "100"),
        (",89 €", "0.89"),
        ("€ ,89", "0.89"),
        ("−£5", "-5"),
        ("− 5 €", "-5"),
        ("‐5 €", "-5"),
        ("－5 €", "-5"),
        ("- £5", None),
        ("5.00-", None),
        ("£5.00-", None),
        ("5,00 €-", None),
        ("△500円", None),
        ("£5²", None),
        ("£1 1/2", None),
        ("5 zillion €", None),
    ],
)
def test_a_count_or_sign_is_understood_or_leaves_the_price_as_text(text, amount):
    item = typed("money", text, ["£1.50", "£20"])
    assert item.get("value") == (amount and Decimal(amount))
    assert amount or item["value_text"] == text


@pytest.mark.parametrize(
    ("text", "language", "amount"),
    [("1,2 mil. Kč", "cs", 1200000), ("12 mil €", "es", 12000), ("R$ 1,5 mi", "pt", 1500000), ("5 B ₺", "tr", 5000)],
)
def test_a_magnitude_is_read_in_the_pages_language(text, language, amount):
    assert typed("money", text, [text], language)["value"] == amount


@pytest.mark.parametrize(
    ("samples", "language", "url", "amount"),
    [
        (["£1.350 each", "£2.355 each"], "en-GB", "https://example.co.uk/", "1.350"),
        (["$1.359", "$2.455"], "en-US", "https://example.com/", "1.359"),
        (["$255.000", "$310.500"], "en-US", "https://example.com/", "255000"),
        (["€1.350", "€2.355"], "en-GB", "https://example.co.uk/", "1350"),
        (["1.350 €", "2.355 €"], "en", "https://example.de/", "1350"),
    ],
)
def test_a_price_has_thousandths_where_a_point_never_groups(samples, language, url, amount):
    assert typed("money", samples[0], samples, language, url)["value"] == Decimal(amount)


@pytest.mark.parametrize(
    ("text", "lower", "upper"),
    [
        ("£100 - £200", 100, 200),
        ("£30k to £40k a year", 30000, 40000),
        ("£900-1.2k", 900, 1200),
        ("£1.2-1.5m", 1200000, 1500000),
        ("1.000 bis 1.500 €", 1000, 1500),
        ("£60 + £12", 60, None),
    ],
)
def test_a_range_gives_both_its_ends(text, lower, upper):
    item = typed("money", text, ["£1", "£20"])
    assert (item["value"], item.get("value_max"), item["value_text"]) == (lower, upper, text)


def test_a_dash_that_stands_apart_is_no_certain_minus():
    assert typed("number", "- 12%", ["5%"]) == {"value": 12, "value_unit": "%", "value_text": "- 12%"}
    assert typed("number", "- 5 °C", ["5 °C"]) == {"value_text": "- 5 °C"}


def test_a_period_gives_its_last_day():
    texts = ["12 March 2024 - 15 March 2024", "1 May 2024 to 2 June 2024"]
    assert typed("date", texts[1], texts)["value_max"] == date(2024, 6, 2)


@pytest.mark.parametrize(
    ("text", "language", "value"),
    [
        ("2016年9月11日 晚上8:10", "zh", datetime(2016, 9, 11, 20, 10)),
        ("2016年9月11日 凌晨12:10", "zh", datetime(2016, 9, 11, 0, 10)),
        ("2016年9月11日晚8:10", "zh", date(2016, 9, 11)),
        ("2016年9月11日晚20:10", "zh", datetime(2016, 9, 11, 20, 10)),
        ("2016年9月11日 下午8:10", "", datetime(2016, 9, 11, 20, 10)),
        ("2016. 9. 11. 오후 8:10", "ko", datetime(2016, 9, 11, 20, 10)),
        ("11/09/2016 8:10 CH", "vi", datetime(2016, 9, 11, 20, 10)),
        ("11/9/2016 8:10 μ.μ.", "el", datetime(2016, 9, 11, 20, 10)),
        ("11 sep 2016, 8:10 p. m.", "es", datetime(2016, 9, 11, 20, 10)),
        ("11.09.2016 8:10 abends", "de", datetime(2016, 9, 11, 20, 10)),
        ("11.09.2016 8:10 Uhr abends", "de", datetime(2016, 9, 11, 20, 10)),
        ("8:10 am 11.09.2016", "de", datetime(2016, 9, 11, 8, 10)),
        ("11 Sep 2016 8:10 in the evening", "en", datetime(2016, 9, 11, 20, 10)),
        ("11 Sep 2016 8:10 tonight", "en", date(2016, 9, 11)),
        ("11 Sep 2016 20:10 GMT+1", "en", datetime(2016, 9, 11, 20, 10, tzinfo=timezone(timedelta(hours=1)))),
        ("١١/٩/٢٠١٦ ٨:١٠ م", "ar", datetime(2016, 9, 11, 20, 10)),
        ("13 มี.ค. 2567", "th", date(2024, 3, 13)),
        ("13/03/2567", "th", date(2024, 3, 13)),
        ("13/03/2567", "en", None),
        ("13/03/67", "th", None),
        ("2081-03-13", "ne", None),
        ("R6.03.13", "ja", None),
        ("令和06/03/13", "ja", None),
        ("民國113年3月13日", "zh-TW", None),
        ("13 March 1550 BC", "en", None),
        ("13. März 1550 v. Chr.", "de", None),
    ],
)
def test_a_day_period_or_era_is_understood_or_left_as_text(text, language, value):
    item = typed("date", text, [text], language)
    assert item.get("value") == value
    assert isinstance(value, datetime) or value == date(2024, 3, 13) or item["value_text"] == text


@pytest.mark.parametrize(
    ("text", "language", "url", "value"),
    [
        ("11. listopada 2024.", "", "https://example.hr/", date(2024, 10, 11)),
        ("11 listopada 2024", "", "https://example.pl/", date(2024, 11, 11)),
        ("03/01/2024", "fil", "https://example.ph/", date(2024, 3, 1)),
        ("03/01/2024", "es-PR", "https://example.com/", date(2024, 3, 1)),
        ("03/01/2024", "es", "https://example.com.mx/", date(2024, 1, 3)),
        ("03/01/2024", "en", "https://example.de/", date(2024, 1, 3)),
        ("03/01/2024", "en-ZA", "https://example.com/", date(2024, 1, 3)),
    ],
)
def test_dates_follow_the_full_locale(text, language, url, value):
    assert typed("date", text, [text], language, url)["value"] == value


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.sampled_from(
        ["en_US", "en_AU", "de", "es_MX", "zh", "zh_TW", "ja", "ko", "el", "vi", "ar_EG", "hi", "tr", "ru"]
    ),
    st.sampled_from(["h:mm a", "a h:mm", "h:mm B", "HH:mm"]),
    st.datetimes(datetime(2000, 1, 1), datetime(2040, 1, 1)),
)
def test_a_time_with_any_day_period_is_read_back(locale, pattern, moment):
    moment = moment.replace(second=0, microsecond=0)
    text = f"{moment:%Y-%m-%d}, {format_datetime(moment, pattern, locale=locale)}"
    assert typed("date", text, [text], locale)["value"] == moment


def test_numbers_that_a_program_wrote_are_never_read_by_locale():
    prices = column(["1.250", "12.345", "1e-05"], path="span.price", machine=True)
    format = settle("money", prices.values, sample(prices, language="de"))
    assert convert([Field("price", "money", (0,), format)], {0: "1.250"})["price"] == 1250
    field = Field("price", "money", (0,), replace(format, machine=True, decimal="."))
    assert [convert([field], {0: text})["price"] for text in prices.values] == list(map(Decimal, prices.values))


def test_an_epoch_is_a_date_only_under_the_name_of_one():
    times = ["1710253800", "1710340200000"]
    types = {
        key: infer_type(times, Format(caption=key)) for key in ("created_at", "lastModified", "ts", "timeId", "sku")
    }
    assert [key for key, type in types.items() if type == "date"] == ["created_at", "lastModified", "ts"]
    assert typed("date", times[0], times)["value"] == datetime(2024, 3, 12, 14, 30, tzinfo=UTC)
    assert typed("date", times[1], times)["value"] == datetime(2024, 3, 13, 14, 30, tzinfo=UTC)


def test_a_long_number_is_an_identifier():
    assert field_of(["1234567890123456789", "987"], label="Views:").type == "text"

from dataclasses import replace
from decimal import Decimal

import pytest
from babel.numbers import format_currency, format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_gi.fields import Field, filler, read
from tests.fields.columns import convert, field_of


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("Rs.25691", "25691", "Rs."),
        ("Rs. 25,691/-", "25691", "Rs."),
        ("1.250 €", "1250", "EUR"),
        ("£1,250", "1250", "GBP"),
        ("1 250,50 zł", "1250.50", "PLN"),
        ("1\u00a0250,50\u00a0zł", "1250.50", "PLN"),
        ("1\u202f250,50 zł", "1250.50", "PLN"),
        ("CHF 1’250.–", "1250", "CHF"),
        ("CHF 1'250.50", "1250.50", "CHF"),
        ("€ 495,--", "495", "EUR"),
        ("₹12,50,000", "1250000", "INR"),
        ("₹ 1.2 Cr", "12000000", "INR"),
        ("₹45 Lakh", "4500000", "INR"),
        ("$1.2M", "1200000", "$"),
        ("£1.25m", "1250000", "GBP"),
        ("£450k", "450000", "GBP"),
        ("1,5 Mio. €", "1500000", "EUR"),
        ("350万円", "3500000", "JPY"),
        ("1億2000万円", "120000000", "JPY"),
        ("3万5000円", "35000", "JPY"),
        ("１，２００円", "1200", "JPY"),
        ("-$5.00", "-5.00", "$"),
        ("$-5.00", "-5.00", "$"),
        ("−5,00 €", "-5.00", "EUR"),
        ("$26 99", "26.99", "$"),
        ("26 99 zł", "26.99", "PLN"),
        ("$ 32 59", "32.59", "$"),
        ("$ 1,032 59", "1032.59", "$"),
        ("$32. 59", "32.59", "$"),
        ("26€99", "26.99", "EUR"),
        ("1 299 99 zł", "1299.99", "PLN"),
        ("$.99", "0.99", "$"),
        ("US$ 20", "20", "USD"),
        ("CAD $20", "20", "CAD"),
        ("$20 AUD", "20", "AUD"),
        ("R$ 1.234,56", "1234.56", "BRL"),
        ("Rp 1.500.000", "1500000", "IDR"),
        ("43 990 руб.", "43990", "руб."),
        ("€ 250.000 k.k.", "250000", "EUR"),
        ("99¢", "99", "¢"),
        ("KWD 1.250", "1.250", "KWD"),
        ("٣٥٠ د.إ", "350", "AED"),
    ],
)
def test_prices(text, amount, currency):
    field = field_of([text])
    assert convert([field], {0: text}) == {"price": Decimal(amount), "currency": currency}


def test_prices_in_several_currencies_are_each_read_their_own_way():
    prices = {"1.250 €": 1250, "$5.00": 5, "£1,250": 1250, "1,50 zł": Decimal("1.5"), "$1.250M": 1250000}
    field = field_of(prices)
    assert {text: convert([field], {0: text})["price"] for text in prices} == prices


def test_a_magnitude_needs_no_currency():
    field = field_of(["350万", "98.5万"], path="span.price")
    assert convert([field], {0: "98.5万"}) == {"price": 985000}


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("£900 pcm", "pcm"),
        ("£900pw", "pw"),
        ("£900 per week", "per week"),
        ("£900 per calendar month", "per calendar month"),
        ("£900/month", "/month"),
        ("900 €/m²", "/m²"),
        ("£900 / sq ft", "/ sq ft"),
        ("£900 a year", "a year"),
        ("£900 m²", "m²"),
        ("900元/月", "/月"),
    ],
)
def test_each_price_keeps_its_own_unit(text, unit):
    item = convert([field_of(["£100", "£2,000"])], {0: text})
    assert (item["price"], item["price_unit"], item.get("price_text")) == (900, unit, None)


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("POA", None),
        ("Price on request", None),
        ("Call 020 7946 0000", None),
        ("Save £20", None),
        ("20% off", None),
        ("3 beds", None),
        ("80 m²", None),
        ("£20 £15", None),
        ("£1,23,4", None),
        ("12/03/2024", None),
        ("£100 - £200", 100),
        ("£100–200", 100),
        ("£1.2-1.5m", 1200000),
        ("£900-1.2k", 900),
        ("£30k to £40k", 30000),
        ("From £100", 100),
        ("Offers over £100", 100),
        ("£100+", 100),
        ("£100 (£23 pw)", 100),
        ("Was £20 Now £15", 15),
    ],
)
def test_what_is_more_or_less_than_a_price_keeps_its_text(text, amount):
    item = convert([field_of(["£100", "£2,000"])], {0: text})
    assert (item.get("price"), item["price_text"]) == (amount, text)


@pytest.mark.parametrize(
    ("details", "text", "currency"),
    [
        ({}, "$5", "$"),
        ({"language": "en"}, "$5", "$"),
        ({"language": "en-US"}, "$5", "USD"),
        ({"language": "en-US", "url": "https://shop.example.ca/"}, "$5", "CAD"),
        ({"url": "https://example.com.ar/"}, "$5", "ARS"),
        ({"url": "https://example.co/"}, "$5", "$"),
        ({"linked_data": [{"offers": [{"priceCurrency": "NZD"}]}]}, "$5", "NZD"),
        ({"linked_data": [{"priceCurrency": "EUR"}]}, "$5", "$"),
        ({"language": "sv"}, "5 kr", "SEK"),
        ({"language": "ja"}, "¥5", "JPY"),
        ({"language": "zh-CN"}, "¥5", "CNY"),
        ({"language": "zh-TW"}, "5元", "TWD"),
        ({"url": "https://example.in/"}, "Rs.5", "INR"),
    ],
)
def test_a_shared_symbol_is_settled_by_the_site_or_kept(details, text, currency):
    assert convert([field_of([text], **details)], {0: text})["currency"] == currency


@pytest.mark.parametrize(
    ("values", "language", "number"),
    [
        (["1.250 kg", "2,5 kg"], "en", 1250),
        (["1.250 kg", "2.5 kg"], "de", 1.25),
        (["1.250 kg", "0.750 kg"], "de", 1.25),
        (["1.250 kg", "1.000.000 kg"], "en", 1250),
        (["1.250 kg", "990 kg"], "en", 1250),
        (["1.250 kg", "2.125 kg"], "de", 1250),
        (["1.250 kg", "2.125 kg"], "en", 1.25),
        (["1,799 €/l", "1,659 €/l"], "de", Decimal("1.799")),
        (["1.250 kg", *(f"{n}.000 kg" for n in range(2, 900)), "0.5 kg"], "de", 1.25),
    ],
)
def test_separators_are_settled_by_all_values_and_then_the_language(values, language, number):
    field = field_of(values, language=language)
    assert convert([field], {0: values[0]})[field.name] == number


@pytest.mark.parametrize(
    "values",
    [
        ["007", "012", "123"],
        ["10115", "80331", "20095"],
        ["10115 Berlin", "10117 Berlin"],
        ["020 7946 0000", "020 7946 0001"],
        ["555 123 456", "555 987 654"],
        ["+44 20 7946 0000", "+44 20 7946 0001"],
        ["555-123-4567", "555-987-6543"],
        ["9781234567897", "9789876543217"],
        ["21-476", "22-506"],
        ["A12", "A7"],
        ["Model 3", "Model 12"],
        ["12 Mill Lane", "7 High Street", "9 Park Road"],
        ["1 Mill Lane, Leeds", "2 Mill Lane, Leeds"],
        ["1.2.10", "1.3.0", "2.0.1"],
        ["ref-169-zq", "ref-170-zq"],
        ["169-zq", "170-zq"],
        ["AB_7", "AB_12"],
        ["10:30", "11:45"],
        ["600 U.S. 570", "598 U.S. 12"],
    ],
)
def test_codes_stay_text(values):
    assert field_of(values).type == "text"


def test_a_label_tells_a_code_from_a_count():
    assert field_of(["8001", "3011"], label="Postcode:").type == "text"
    assert field_of(["80011", "30110"], label="Mileage:").type == "number"


@pytest.mark.parametrize(
    ("text", "item"),
    [
        ("1 bedroom", {"bedrooms": 1}),
        ("12", {"bedrooms": 12}),
        ("2½ bedrooms", {"bedrooms": 2.5}),
        ("2-3 bedrooms", {"bedrooms": 2, "bedrooms_max": 3, "bedrooms_text": "2-3 bedrooms"}),
        ("Studio", {"bedrooms_text": "Studio"}),
        ("2 garages", {"bedrooms_text": "2 garages"}),
        ("80 m²", {"bedrooms_text": "80 m²"}),
        ("£3", {"bedrooms_text": "£3"}),
        ("007", {"bedrooms_text": "007"}),
    ],
)
def test_a_count_takes_only_its_own_kind(text, item):
    assert convert([field_of(["3 bedrooms", "4 bedrooms"])], {0: text}) == item


def test_a_retyped_or_renamed_field_converts():
    field = replace(field_of(["10115", "80331"]), name="zone", type="number")
    assert convert([field], {0: "20095"}) == {"zone": 20095}
    assert convert([replace(field_of(["£5", "£6"]), type="text")], {0: "£7"}) == {"price": "£7"}
    assert convert([replace(field_of(["£5", "£6"]), type="number")], {0: "£7"})["price"] == 7
    assert convert([replace(field_of(["a, b", "c, d"]), name="x", type="list")], {0: "e, f"}) == {"x": ["e", "f"]}


def test_read_gives_one_value():
    assert (read("money", "£120,000"), read("number", "3.5"), read("boolean", "No")) == (120000, 3.5, False)
    assert read("number", "none") is None


LOCALES = ["en_US", "en_IN", "de_DE", "de_CH", "fr_FR", "pl_PL", "pt_BR", "sv_SE", "ru_RU", "nl_NL", "tr_TR", "cs_CZ"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from(LOCALES), st.lists(st.integers(1, 10**10), min_size=1, max_size=8), st.booleans())
def test_numbers_written_by_any_locale_are_read_back(locale, cents, money):
    amounts = [Decimal(number) / 100 for number in cents]
    texts = [
        format_currency(a, "EUR", locale=locale) if money else format_decimal(a, locale=locale) + " kg" for a in amounts
    ]
    field = field_of(texts, language=locale)
    assert [Decimal(str(convert([field], {0: text})[field.name])) for text in texts] == amounts


PIECES = [
    "0",
    "1",
    "25",
    "250",
    "007",
    ".",
    ",",
    " ",
    "-",
    "£",
    "€",
    "k",
    " m2",
    " m3",
    "/",
    " to ",
    "(",
    "万",
    "\ud800",
    "²",
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.sampled_from(["money", "number", "date"]),
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=7).map("".join),
    st.permutations("0123456789").map("".join),
)
def test_no_value_is_lost_or_changed_by_the_values_before_it(type, text, digits):
    field = Field("value", type, (0,), samples=("£1,250.50", "3 m2"))
    fresh, practised, fill = {}, {}, filler(field)
    filler(field)(text, fresh)
    fill(text.translate(str.maketrans("0123456789", digits)), {})
    fill(text, practised)
    assert practised == fresh
    assert "value" in fresh or fresh["value_text"] == text
    assert set(fresh) <= set(field.outputs)


@pytest.mark.parametrize(
    ("text", "number", "unit"),
    [
        ("1 hour 10 mins", 70, "mins"),
        ("2h 5m", 125, "min"),
        ("1 Std. 20 Min.", 80, "Min."),
        ("1小时30分", 90, "分"),
        ("P0DT0H15M", 15, "min"),
        ("PT4M13S", 253, "sec"),
        ("10mn", 10, "mn"),
    ],
)
def test_a_duration_is_one_number_in_its_smallest_unit(text, number, unit):
    field = field_of(["45 min", "20 min", text], label="Duration:")
    assert convert([field], {0: text}) == {"duration": number, "duration_unit": unit}


@pytest.mark.parametrize("text", ["1/4 cup", "3/4 inch", "20h30"])
def test_a_fraction_or_a_time_of_day_is_not_its_first_number(text):
    field = field_of(["2 cups", "3 cups", "5 cups"], label="Amount of flour:")
    assert convert([field], {0: text}) == {f"{field.name}_text": text}


def test_a_scale_is_no_unit():
    field = field_of(["4/5 stars", "3/5 stars", "5/5 stars"], label="Rating:")
    assert convert([field], {0: "4/5 stars"}) == {"rating": 4}


def test_headlines_are_text_though_one_has_an_amount():
    headlines = ["Leaders of the region meet on Friday", "A storm closes the northern harbour", "Bank pays $4 billion"]
    assert field_of(headlines, path="h1").type == "text"

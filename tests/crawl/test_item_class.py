import dataclasses
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated

import attrs
import pydantic
import pytest
import scrapy
from itemadapter import ItemAdapter
from scrapy.settings import Settings

from scrapy_gi.crawl.feeds.item_class import converter
from scrapy_gi.crawl.feeds.item_class_match import match_fields
from scrapy_gi.errors import GIError
from scrapy_gi.wrapper.items import item_class

SCHEMA = {"title": "text", "url": "url", "price": "money", "bedrooms": "number", "date": "date", "page_url": "url"}
Learned = item_class(SCHEMA)
RECORD = Learned(title="Barn", url="http://a/1", price=Decimal("9.50"), bedrooms=3, date=date(2024, 3, 12))


class AsItem(scrapy.Item):
    name = scrapy.Field()
    link = scrapy.Field()
    asking: Decimal = scrapy.Field()
    beds: int = scrapy.Field()


@dataclasses.dataclass(slots=True)
class AsDataclass:
    name: str
    link: str
    asking: Decimal
    beds: int | None = None


@attrs.frozen
class AsAttrs:
    name: str
    link: str
    asking: Decimal
    beds: int | None = None


class AsPydantic(pydantic.BaseModel):
    name: str = pydantic.Field(alias="Name")
    link: str
    asking: Annotated[Decimal, pydantic.Field(gt=0)]
    beds: int | None = None


CLASSES = [AsItem, AsDataclass, AsAttrs, AsPydantic]


def convert(cls, record=RECORD):
    return converter(Settings({"GI_ITEM_CLASS": cls}))(record)


@pytest.mark.parametrize("cls", CLASSES)
def test_names_and_annotations_choose_the_values(cls):
    item = convert(f"{__name__}.{cls.__name__}")
    assert type(item) is cls
    assert dict(ItemAdapter(item)) == {"name": "Barn", "link": "http://a/1", "asking": Decimal("9.50"), "beds": 3}


def test_without_a_class_or_with_dict_nothing_is_left_out():
    assert convert(None) is RECORD
    assert (type(convert(dict)), convert(dict)) == (dict, dict(RECORD))


@pytest.mark.parametrize(
    ("wanted", "source"),
    [
        ({"productName": None}, "title"),
        ({"num_bedrooms": "number"}, "bedrooms"),
        ({"listed": "date"}, "date"),
        ({"old_price": "money"}, None),
        ({"price_per_m2": "money"}, None),
        ({"end_date": "date"}, None),
        ({"floors": "number"}, None),
        ({"rent": "money", "deposit": "money"}, None),
        ({"colour": "text"}, None),
    ],
)
def test_a_field_is_filled_only_on_evidence(wanted, source):
    assert list(match_fields(wanted, SCHEMA).values()) == ([source] if source else [])


@pytest.mark.parametrize(
    ("name", "annotation", "expected"),
    [
        ("price", float, 9.5),
        ("price", int, Decimal("9.50")),
        ("bedrooms", Decimal | None, Decimal(3)),
        ("date", datetime, datetime(2024, 3, 12)),
        ("date", str, "2024-03-12"),
        ("url", list[str], ["http://a/1"]),
    ],
)
def test_values_take_the_annotated_type_but_are_never_rounded(name, annotation, expected):
    value = getattr(convert(dataclasses.make_dataclass("One", [(name, annotation)])), name)
    assert (type(value), value) == (type(expected), expected)


def test_a_missing_value_is_the_default_or_none():
    assert convert(AsDataclass, Learned(title="Barn")) == AsDataclass("Barn", None, None)


def test_a_record_that_the_class_refuses_is_not_lost(caplog):
    record = Learned(title="Barn", url="http://a/1")
    assert convert(AsPydantic, record) is record
    assert "AsPydantic refused a record" in caplog.text


@pytest.mark.parametrize("path", ["nowhere.Item", "decimal.Decimal", "Item", "decimal.Nothing"])
def test_a_bad_class_is_refused(path):
    with pytest.raises(GIError, match=path):
        convert(path)

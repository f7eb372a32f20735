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

from scrapy_gi.crawl.feeds.columns import Columns
from scrapy_gi.crawl.options import DEFAULTS, Options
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


def converter(cls):
    settings = Settings({**DEFAULTS, "GI_ITEM_CLASS": cls})
    columns = Columns(settings, Options(settings))
    return lambda record: columns.item(record, "a")


def convert(cls, record=RECORD):
    return converter(cls)(record)


@pytest.mark.parametrize("cls", CLASSES)
def test_names_and_annotations_choose_the_values(cls):
    item = convert(f"{__name__}.{cls.__name__}")
    assert type(item) is cls
    assert dict(ItemAdapter(item)) == {"name": "Barn", "link": "http://a/1", "asking": Decimal("9.50"), "beds": 3}


def test_without_a_class_or_with_dict_nothing_is_left_out():
    assert convert(None) is RECORD
    assert (type(convert(dict)), convert(dict)) == (dict, dict(RECORD))


Measured = item_class({"price": "money", "price_unit": "text", "area": "number", "area_unit": "text"})
MEASURED = [
    Measured(price=Decimal(300), price_unit="pw", area=850, area_unit="sq. ft."),
    Measured(price=Decimal(1200), price_unit="per month", area=61.5, area_unit="m²"),
    Measured(price=Decimal(90), price_unit="/night"),
    Measured(price=Decimal(250000)),
]


def test_a_class_with_no_place_for_units_gets_one_unit_or_nothing(caplog):
    cls = dataclasses.make_dataclass("Home", [("rent", Decimal), ("area", float)])
    homes = [dataclasses.astuple(home) for home in map(converter(cls), MEASURED)]
    assert homes == [(1300, 78.9676), (1200, 61.5), (None, None), (250000, None)]
    assert "The unit of rent is 'month', so values in '/night' are left empty" in caplog.text


def test_a_field_can_state_its_unit_or_have_a_place_for_it():
    area = ("area", int, dataclasses.field(metadata={"unit": "sq ft"}))
    cls = dataclasses.make_dataclass("Home", [("price", Decimal), ("price_unit", str), area])
    homes = [dataclasses.astuple(home) for home in map(converter(cls), MEASURED[:2])]
    assert homes == [(300, "pw", 850), (1200, "per month", 662)]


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

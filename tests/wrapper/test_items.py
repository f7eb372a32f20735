import copy
import io
import json
import pickle
import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal

import pytest
import scrapy
from itemadapter import ItemAdapter
from scrapy.exporters import CsvItemExporter, JsonLinesItemExporter

from scrapy_gi.wrapper.items import Record, item_class, plain

SCHEMA = {"title": "text", "price": "money", "date": "date", "formats": "group", "image": "url", "tags": "list"}
Book = item_class(SCHEMA)


class Reviewed(Record):
    stars = scrapy.Field()


def book():
    formats = [{"price": Decimal("7.00"), "due": datetime(2024, 3, 12, 9, 30)}]
    return Book(title="Emma", price=Decimal("12.50"), date=date(2024, 3, 12), formats=formats)


def exported(item, exporter_class=JsonLinesItemExporter):
    file = io.BytesIO()
    exporter = exporter_class(file)
    exporter.export_item(item)
    exporter.finish_exporting()
    return file.getvalue().decode()


def test_fields_declare_their_types_in_order():
    assert [(name, field["type"]) for name, field in Book.fields.items()] == list(SCHEMA.items())
    assert Book.__annotations__["price"] is Decimal
    assert issubclass(Book, Record)
    assert item_class(dict(SCHEMA)) is Book
    assert not Record.fields


def test_scrapys_own_exporter_writes_numbers_and_iso_dates():
    assert json.loads(exported(book())) == {
        "title": "Emma",
        "price": 12.5,
        "date": "2024-03-12",
        "formats": [{"price": 7, "due": "2024-03-12T09:30:00"}],
    }


@pytest.mark.parametrize(("money", "text"), [("1.2E+6", "1200000"), ("-0.99", "-0.99"), ("NaN", "null")])
def test_money_is_a_json_number(money, text):
    assert json.dumps(plain(Decimal(money))) == text


def test_a_field_may_be_named_like_a_method():
    record = item_class({"items": "number", "keys": "text", "fields": "text", "价格": "money"})(items=3, keys="brass")
    assert dict(record.items()) == json.loads(exported(record)) == {"items": 3, "keys": "brass"}


@pytest.mark.parametrize("cls", [Book, Record, Reviewed])
def test_an_added_field_belongs_to_that_record_alone(cls):
    declared = list(cls.fields)
    changed = cls()
    ItemAdapter(changed)["seen"] = True
    assert json.loads(exported(changed)) == {"seen": True}
    assert exported(changed, CsvItemExporter).splitlines()[0].endswith("seen")
    assert list(ItemAdapter(cls()).field_names()) == declared


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, Record.copy, lambda r: pickle.loads(pickle.dumps(r))])
@pytest.mark.parametrize("make", [book, Record, lambda: Reviewed(stars=4)])
def test_copies_are_equal_and_independent(clone, make):
    record = make()
    record["seen"] = True
    twin = clone(record)
    assert (type(twin), twin, list(twin.fields)) == (type(record), record, list(record.fields))
    twin["other"] = 1
    assert "other" not in record
    assert "other" not in record.fields


def test_another_process_unpickles_a_record():
    code = "import pickle, sys; r = pickle.load(sys.stdin.buffer); print(repr(r['price']), r.fields['price']['type'])"
    done = subprocess.run([sys.executable, "-c", code], input=pickle.dumps(book()), capture_output=True, check=True)
    assert done.stdout.split() == [b"Decimal('12.50')", b"money"]


def test_image_urls_is_offered_but_not_exported():
    record = Book(image="https://shop.example/a.png")
    assert ItemAdapter(record).get("image_urls") == ["https://shop.example/a.png"]
    assert list(json.loads(exported(record))) == ["image"]
    assert ItemAdapter(Book()).get("image_urls", []) == []

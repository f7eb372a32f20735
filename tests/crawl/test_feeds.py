import csv
import io
import json
import tempfile
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy import exporters as stock

from scrapy_gi.crawl.feeds.csv_exporter import CsvExporter
from scrapy_gi.crawl.feeds.exporters import JsonExporter, JsonLinesExporter, XmlExporter
from scrapy_gi.wrapper.items import Record, item_class

TAIL = {"record_id": "text", "page_url": "url"}
Flat = item_class({"title": "text", "price": "money", "price_text": "text", "tags": "list", **TAIL})
Job = item_class({"title": "text", "date": "date", "shifts": "group", **TAIL})
FLAT = Flat(title="Loft £", price=Decimal("1250.50"), tags=["a, b", 'the "c"'], record_id="f", page_url="http://a/")
SHIFTS = [{"pay": Decimal("9.00"), "start": datetime(2024, 3, 12, 9)}]
JOB = Job(title="厨师", date=date(2024, 3, 12), shifts=SHIFTS, record_id="j", page_url="http://b/")
OTHERS = [{"sum": "=1+1", "cost": Decimal("1.50"), "parts": ["a", "b"], "none": None}, {"sum": "x", "late": 1}]


def export(exporter_class, items, file, **options):
    exporter = exporter_class(file, **{"encoding": "utf-8", **options})
    exporter.start_exporting()
    for item in items:
        exporter.export_item(item)
    exporter.finish_exporting()


def in_memory(exporter_class, items, **options):
    file = io.BytesIO()
    export(exporter_class, items, file, **options)
    return file.getvalue()


def appended(path, exporter_class, items, **options):
    with path.open("ab") as file:
        export(exporter_class, items, file, **options)
    return path.read_bytes()


def table(data, **dialect):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), **dialect))


def filled(data):
    header, *rows = table(data)
    return [{name: cell for name, cell in zip(header, row, strict=True) if cell} for row in rows]


@pytest.fixture(params=["file", "stream"])
def write(request, tmp_path):
    """A CSV is rewritten in place where it can be, and spooled where it can't."""
    if request.param == "stream":
        return lambda items, **options: in_memory(CsvExporter, items, **options)
    return lambda items, **options: appended(tmp_path / "out.csv", CsvExporter, items, **options)


def test_json_has_numbers_and_iso_dates_in_field_order():
    record = Job(page_url="http://b/", shifts=SHIFTS, title="x", bonus=Decimal("2.5"))
    expected = {"title": "x", "shifts": [{"pay": 9, "start": "2024-03-12T09:00:00"}], "page_url": "http://b/"}
    assert list(json.loads(in_memory(JsonLinesExporter, [record])).items()) == [*expected.items(), ("bonus", 2.5)]
    assert json.loads(in_memory(JsonExporter, [record, {"a": 1}], indent=2)) == [{**expected, "bonus": 2.5}, {"a": 1}]


@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_a_json_feed_leaves_the_record_as_it_is_for_other_feeds(encoding):
    record = Flat(title="Loft", price=Decimal("9.50"))
    assert in_memory(JsonLinesExporter, [record], encoding=encoding) == b'{"title": "Loft", "price": 9.5}\n'
    assert repr(record["price"]) == "Decimal('9.50')"


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-8-sig", "cp1252"])
def test_json_keeps_any_text_in_any_encoding(encoding):
    data = in_memory(JsonLinesExporter, [Flat(title="厨\ud800£")] * 2, encoding=encoding)
    assert [json.loads(line) for line in data.decode().splitlines()] == [{"title": "厨\ud800£"}] * 2


def test_csv_is_one_table_with_no_empty_column(write):
    header, flat, job = table(write([FLAT, JOB]))
    assert header == ["title", "price", "tags", "date", "shifts", "record_id", "page_url"]
    assert flat[:2] == ["Loft £", "1250.5"]
    assert json.loads(flat[2]) == FLAT["tags"]
    assert job == ["厨师", "", "", "2024-03-12", '[{"pay": 9, "start": "2024-03-12T09:00:00"}]', "j", "http://b/"]


def test_an_item_that_a_pipeline_nests_keeps_its_structure(write):
    record = Record(like=Flat(price=Decimal(5)), codes={"a"})
    assert filled(write([record])) == [{"like": '{"price": 5}', "codes": '["a"]'}]
    assert b"<like><price>5</price></like><codes><value>a</value></codes>" in in_memory(XmlExporter, [record])


def test_csv_keeps_zero_and_false(write):
    assert filled(write([Record(price=Decimal(0), garden=False)])) == [{"price": "0", "garden": "False"}]


@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "\uff1d1"])
def test_formulas_stay_text(write, text):
    assert filled(write([Record({text: text, "loss": Decimal(-5)})])) == [{f"'{text}": f"'{text}", "loss": "-5"}]


def test_csv_options(write):
    record = Flat(title="=a;b", tags=["x", "y"])
    data = write([record, JOB], delimiter=";", join_multivalued="|", escape_formulas=False)
    assert table(data, delimiter=";")[1][:2] == ["=a;b", "x|y"]


def test_csv_for_excel_has_one_byte_order_mark(write):
    data = write([FLAT, JOB], encoding="utf-8-sig")
    assert data.startswith(b"\xef\xbb\xbftitle,")
    assert data.count(b"\xef\xbb\xbf") == 1


def test_chosen_fields_are_exactly_the_columns(write):
    chosen = {"price": "Price", "absent": "Absent", "title": "Name"}
    data = write([Flat(title="=x\ud800", price=Decimal(3)), {"title": "=y"}], fields_to_export=chosen)
    assert table(data) == [["Price", "Absent", "Name"], ["3", "", "'=x\\ud800"], ["", "", "=y"]]
    assert json.loads(in_memory(JsonLinesExporter, [JOB], fields_to_export=chosen)) == {"Name": "厨师"}
    assert b"<item><Name>" in in_memory(XmlExporter, [JOB], fields_to_export=chosen)


def test_without_a_header_columns_keep_their_places(write):
    flat, job = table(write([FLAT, JOB], include_headers_line=False))
    assert (flat[4], job[4], job[6]) == ("f", "j", "2024-03-12")


@pytest.mark.parametrize("again", [{}, {"include_headers_line": False}])
def test_appending_continues_the_table(tmp_path, again):
    first = appended(tmp_path / "out.csv", CsvExporter, [FLAT], encoding="utf-8-sig")
    both = appended(tmp_path / "out.csv", CsvExporter, [JOB, FLAT], **again)
    assert table(both)[0] == [*table(first)[0], "date", "shifts"]
    assert filled(both) == filled(in_memory(CsvExporter, [FLAT, JOB, FLAT]))
    assert both.startswith(b"\xef\xbb\xbf")
    assert [path.name for path in tmp_path.iterdir()] == ["out.csv"]


def test_appending_chosen_fields_writes_no_second_header(tmp_path):
    for record in (FLAT, JOB):
        data = appended(tmp_path / "out.csv", CsvExporter, [record], fields_to_export=["record_id", "absent"])
    assert table(data) == [["record_id", "absent"], ["f", ""], ["j", ""]]


def test_appending_to_what_a_killed_crawl_left(tmp_path):
    (tmp_path / "out.csv").write_bytes(b'title,page_url\r\nA,u,late\r\n"cut sho')
    rows = filled(appended(tmp_path / "out.csv", CsvExporter, [Flat(title="B")]))
    assert rows == [{"title": "A", "page_url": "u", "column_3": "late"}, {"title": "cut sho"}, {"title": "B"}]


def test_rows_reach_a_local_file_during_the_crawl(tmp_path):
    with (tmp_path / "out.csv").open("wb") as file:
        exporter = CsvExporter(file)
        for record in [FLAT] * 10 + [JOB] * 500:
            exporter.export_item(record)
        rows = list(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text("utf-8", "ignore"))))
        exporter.finish_exporting()
    assert rows[300]["date"] == "2024-03-12"


def test_a_very_long_cell_survives_rewriting(write):
    assert write([Flat(title="x" * 200_000), JOB]).count(b"x" * 200_000) == 1


def test_appending_gives_one_json_or_xml_document(tmp_path):
    for records in ([FLAT], [], [JOB]):
        as_json = appended(tmp_path / "out.json", JsonExporter, records, indent=0)
        as_xml = appended(tmp_path / "out.xml", XmlExporter, records, indent=0)
    assert [item["record_id"] for item in json.loads(as_json)] == ["f", "j"]
    assert [item.findtext("record_id") for item in ElementTree.fromstring(as_xml)] == ["f", "j"]


@pytest.mark.parametrize("indent", [None, 0, 2])
def test_xml_is_laid_out_as_scrapy_does_it(indent):
    ours, scrapys = (in_memory(cls, [FLAT, JOB], indent=indent) for cls in (XmlExporter, stock.XmlItemExporter))
    assert ours == scrapys


def test_xml_names_and_values():
    record = Job(JOB, **{"2nd m²": "a\0<b>", "a:b": None, "价格": Decimal("1E+3")})
    (item,) = ElementTree.fromstring(in_memory(XmlExporter, [record]))
    assert item.findtext("shifts/value/start") == "2024-03-12T09:00:00"
    assert [(part.tag, part.text) for part in item][-2:] == [("_2nd_x0020_m_x00B2_", "a\ufffd<b>"), ("价格", "1000")]


@pytest.mark.parametrize(
    ("ours", "scrapys"),
    [
        (CsvExporter, stock.CsvItemExporter),
        (JsonExporter, stock.JsonItemExporter),
        (JsonLinesExporter, stock.JsonLinesItemExporter),
        (XmlExporter, stock.XmlItemExporter),
    ],
)
@pytest.mark.parametrize("options", [{}, {"fields_to_export": ["late", "sum"]}, {"encoding": "utf-8-sig"}])
def test_other_items_export_byte_for_byte_as_before(tmp_path, ours, scrapys, options):
    assert in_memory(ours, OTHERS, **options) == in_memory(scrapys, OTHERS, **options)
    for _ in range(2):
        assert appended(tmp_path / "a", ours, OTHERS, **options) == appended(tmp_path / "b", scrapys, OTHERS, **options)


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2)])
def test_records_share_a_table_with_other_items(write, order):
    items = [OTHERS[0], Flat(title="=x"), OTHERS[1]]
    rows = [{"sum": "=1+1", "cost": "1.50", "parts": "a,b"}, {"title": "'=x"}, {"sum": "x", "late": "1"}]
    assert filled(write([items[i] for i in order], mixed=True)) == [rows[i] for i in order]


def test_records_after_a_header_that_has_gone_out_form_a_second_table(caplog):
    assert table(in_memory(CsvExporter, [{"a": 1}, Flat(title="x")])) == [["a"], ["1"], ["title"], ["x"]]
    assert "second table" in caplog.text


TEXT = st.text(min_size=1, max_size=6)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.dictionaries(st.sampled_from("abc") | TEXT, TEXT, min_size=1, max_size=4), min_size=1, max_size=8))
def test_any_records_come_back_from_every_format(values):
    records = [item_class(dict.fromkeys(each, "text"))(each) for each in values]
    with tempfile.TemporaryDirectory() as folder:
        for part in (records[:3], records[3:]):
            data = appended(Path(folder, "out.csv"), CsvExporter, part, escape_formulas=False)
    assert filled(data) == values
    assert json.loads(in_memory(JsonExporter, records)) == values
    assert [len(item) for item in ElementTree.fromstring(in_memory(XmlExporter, records))] == list(map(len, values))


@pytest.mark.parametrize(("encoding", "name"), [("iso-8859-1", "é_x0446_"), ("cp1251", "_x00E9_ц"), ("utf-16", "éц")])
def test_an_xml_name_uses_only_characters_that_the_encoding_has(encoding, name):
    (item,) = ElementTree.fromstring(in_memory(XmlExporter, [Flat({"éц": "цвет"})], encoding=encoding))
    assert [(child.tag, child.text) for child in item] == [(name, "цвет")]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(st.sampled_from('\\xUu"\n a0é£厨😀\u2028')))
def test_an_ascii_json_feed_is_escaped_as_the_standard_library_does(title):
    written = in_memory(JsonLinesExporter, [Job(title=title)], encoding=None)
    assert written == json.dumps({"title": title}).encode() + b"\n"

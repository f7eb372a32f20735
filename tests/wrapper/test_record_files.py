import pytest

from scrapy_gi.errors import GIError
from scrapy_gi.wrapper.record_files import read_records

RECORDS = [{"title": "Loft, top floor", "price": "£9"}, {"title": "-Mews"}]


@pytest.mark.parametrize(
    "text",
    [
        'title,price\n"Loft, top floor",£9\n\'-Mews,\n',
        '\ufefftitle, price\r\n"Loft, top floor", £9\r\n\r\n-Mews\r\n,\r\n',
        "```csv\ntitle|price\nLoft, top floor|£9\n-Mews|\n```\n",
        "sep=;\ntitle;price\nLoft, top floor;£9\n-Mews;\n",
        "Flats to let\t\n\t\ntitle\tprice\nLoft, top floor\t£9\ntitle\tprice\n-Mews\t\n",
        '\ufeff[{"title": "Loft, top floor", "price": "£9"}, {"title": "-Mews"}]',
        '[{"title": "Loft, top floor", "price": "£9"}][{"title": "-Mews"}]',
        '{"title": "Loft, top floor", "price": "£9"}\r\n\r\n{"title": "-Mews"}\r\n',
    ],
)
def test_files_as_people_save_them(text, tmp_path):
    (tmp_path / "records").write_bytes(text.encode())
    assert read_records(tmp_path / "records") == RECORDS


def test_one_column_and_a_long_cell(tmp_path):
    (tmp_path / "a.csv").write_text(f'title\n"a, b"\n{"x" * 200_000}\n')
    assert read_records(tmp_path / "a.csv") == [{"title": "a, b"}, {"title": "x" * 200_000}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"a": 1}\n{"a": ', "not valid JSON.*line 2"),
        (b"[" * 100_000, "not valid JSON"),
        (b'{"a": 1}\n[1, 2]', "line 2: a record must be a JSON object"),
        (b"a,b\n1,2\n1,2,3\n", "line 3: the row has more cells"),
        (b"a,a\n1,2\n", "two columns called 'a'"),
        (b"price\n\xa39\n", "not UTF-8"),
        (b"<items/>", "holds XML"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(content, cause, tmp_path):
    (tmp_path / "records").write_bytes(content)
    with pytest.raises(GIError, match=f"records.*{cause}"):
        read_records(tmp_path / "records")

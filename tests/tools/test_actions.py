import json
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_gi import Wrapper
from scrapy_gi.tools.cli import terminal
from tests.tools.cli import card, gi, offline, page, saved, shop, title

BASE = ("--base-url", "https://shop.example/shop/")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """`pages`, and `wrapper.json` learned from them, in the working folder."""
    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "pages", shop(1), shop(2))
    assert offline("learn", "pages", *BASE).status == 0
    return tmp_path


def test_show_prints_fields_grammar_and_an_option_that_chooses_another_list(folder):
    shown = offline("show", "wrapper.json")
    assert shown.status == 0
    assert ["price", "money", "100%", "£1,000.50"] in [line.split()[:4] for line in shown.out.splitlines()]
    assert "T -> T T |" in shown.out
    option = shlex.split(shown.out.partition("All our kettles")[2].splitlines()[1])
    assert offline("learn", "pages", *BASE, *option, "-O", "menu.json").status == 0
    assert offline("extract", "menu.json", "pages/page1.html", *BASE).items[1]["title"] == "All our lamps"


def test_show_sends_no_control_code(folder):
    shown = offline("show", saved(folder / "odd", shop(1, extra="\x1b[2J\x9b").replace("All our", "\x1b]0;x\x07")))
    assert title(0) in shown.out
    assert shown.out.replace("\n", "").isprintable()


def test_learning_again_keeps_the_users_edits(folder):
    path = folder / "wrapper.json"
    content = json.loads(path.read_bytes())
    next(field for field in content["fields"] if field["name"] == "price")["name"] = "cost"
    path.write_text(json.dumps(content))
    assert offline("learn", "pages").status == 2
    redesigned = saved(folder / "new", *(shop(n).replace('"price"', '"amount"') for n in (1, 2)))
    assert offline("learn", "wrapper.json", redesigned, *BASE, "-O", "wrapper.json").status == 0
    assert offline("extract", "wrapper.json", redesigned, *BASE).items[0]["cost"] == 1000.5


@pytest.mark.parametrize(
    ("html", "options", "status", "said"),
    [
        (shop(9), (), 0, "8 records"),
        (page(card(70)), (), 0, "1 record"),
        (shop(9).replace('"product"', '"tile"').replace('"results"', '"grid"'), (), 1, "no longer found"),
        (shop(9).replace('<span class="price">', "<i>").replace("</span>", "</i>"), (), 1, "price went empty"),
        (shop(9).replace('<ul class="tags', '<b>Ships today</b><ul class="tags'), (), 0, "Ships today"),
        (shop(9).replace('<ul class="tags', '<b>Ships today</b><ul class="tags'), ("--strict",), 1, "Ships today"),
    ],
    ids=["same", "short", "redesigned", "field gone", "new text", "new text, strict"],
)
def test_check(folder, html, options, status, said):
    done = offline("check", "wrapper.json", saved(folder / "fresh", shop(8), html), *BASE, *options)
    assert done.status == status
    assert said in done.out.splitlines()[1]


def test_check_notices_an_optional_field_that_no_page_has_any_more(folder):
    def pages(name):
        stock = [f'<b class="{name}">{3 + n} in stock</b></div>' if name and n % 4 else "</div>" for n in range(24)]
        return saved(folder / "stock", page("".join(card(n).replace("</div>", stock[n]) for n in range(24))))

    offline("learn", pages("stock"), *BASE, "-O", "stock.json")
    done = offline("check", "stock.json", pages(""), *BASE)
    assert (done.status, "no record has" in done.out) == (1, True)


def test_learn_and_check_fetch_a_sample_of_a_url(serve, tmp_path):
    server = serve({f"/shop?page={number}": shop(number, 9) for number in range(1, 10)})
    assert gi("learn", server.url("/shop?page=1"), cwd=tmp_path).status == 0
    assert server.paths == ["/robots.txt", *(f"/shop?page={number}" for number in range(1, 6))]
    assert "price" in [field.name for field in Wrapper.load(tmp_path / "wrapper.json").fields]
    del server.pages["/shop?page=9"]
    done = gi("check", "wrapper.json", server.url("/shop?page=7"), cwd=tmp_path)
    assert (done.status, done.out.splitlines()[-1]) == (1, "2 of 2 pages fit wrapper.json")
    assert "page=9: it answered with HTTP status 404" in done.err


def test_explore_writes_the_explorer(folder):
    offline("extract", "wrapper.json", "pages", *BASE, "-O", "shop.csv")
    assert offline("explore", "shop.csv").err == "Wrote explorer.html, with 16 records\n"
    assert title(15) in (folder / "explorer.html").read_text("utf-8")


def test_a_page_past_the_limit_is_refused_and_the_others_are_read(folder):
    with (folder / "pages/huge.html").open("wb") as file:
        file.truncate(200_000_000)
    done = offline("extract", "wrapper.json", "pages", *BASE)
    assert (done.status, len(done.items)) == (1, 16)
    assert "huge.html has 200,000,000 bytes, and the limit is" in done.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("extract", "required: SOURCE"),
        ("extract pages --depth 3", "unrecognized argument '--depth'"),
        ("extract pages --max-pages 0", "1 or more"),
        ("extract missing.html", "missing.html: no such file"),
        ("extract shop.example/list", "write https://shop.example/list"),
        ("extract ftp://shop.example/", "not an http"),
        ("extract pages --base-url shop", "--base-url shop is not"),
        ("extract pages --encoding klingon", "not a known encoding"),
        ("extract pages -O out.xlsx", "must end in one of .csv"),
        ("extract pages --scope div[", "div["),
        ("extract pages --selector price", "NAME=SELECTOR"),
        ("extract wrapper.json pages --scope div", "saved wrapper"),
        ("extract wrapper.json pages -O wrapper.json", "would be overwritten"),
        ("report pages -O pages/page1.html", "would be overwritten"),
        ("report pages -O pages", "is a folder"),
        ("export wrapper.json", "name the pages"),
        ("check pages", "name the wrapper"),
        ("show -w pages/page1.html pages", "not a valid wrapper file"),
        ("show missing.json", "missing.json: No such file"),
        ("explore missing.csv", "missing.csv"),
    ],
)
def test_bad_input_gets_one_line(folder, arguments, cause):
    done = offline(*arguments.split())
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err


@pytest.mark.parametrize("command", ["extract", "learn", "show", "check", "report", "explore", "export"])
def test_help_has_an_example(command):
    done = offline(command, "--help")
    assert (done.status, f"Example: scrapy gi {command} " in done.out) == (0, True)
    assert command in offline().out


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.text(max_size=150)] * 3), max_size=5))
def test_a_table_fits_the_screen_whatever_its_text(rows):
    for line in terminal.table(["one", "two", "three"], rows):
        assert terminal.width(line) <= terminal.screen_width()
        assert not terminal.CONTROLS.search(line)

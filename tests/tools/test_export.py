import ast
import json
import subprocess
import sys
from dataclasses import replace
from datetime import date
from decimal import Decimal
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from example_project.demo_sites import Agency, Register, generate_homes
from scrapy_gi import induce
from scrapy_gi.tools.export import paging_differences, record_differences, run_spider, spider_source
from scrapy_gi.tools.export.python_source import laid_out, literal
from tests.tools.cli import ENVIRONMENT, NOUNS, card, offline, page, responses, saved, shop, title

HOMES = generate_homes(80)
MONTHS = ["Januar", "März", "Mai", "Oktober", "Dezember"]


def pages_of(record, around="{}"):
    return [page(around.format("".join(map(record, range(start, start + 12))))) for start in (0, 12, 24)]


def link(n):
    return f'<a href="item?id={n}&amp;utm_source=list">{title(n)}</a>'


def facts(n):
    known = [("Width", f"{20 + n} cm"), ("Maker", title(3 * n)), ("Made", f"{1 + n % 28}. {MONTHS[n % 5]} 2021")]
    return [fact for number, fact in enumerate(known) if (n + number) % 4]


def icons(n):
    found = [("bed", 1 + n % 5), ("bath", 1 + n % 3), ("car", n % 7)]
    return "".join(
        f'<li><i class="icon-{name}"></i>{count}</li>' for k, (name, count) in enumerate(found) if (n + k) % 4
    )


def editions(n):
    rows = (
        f'<li><b class="format">{NOUNS[k + n % 3]}</b> <span class="price">${9 + n + k}.99</span></li>'
        for k in range(4)
    )
    return "".join(list(rows)[: 1 + n % 4])


LAYOUTS = {
    "cards": [Agency(HOMES).list_page(number) for number in (1, 2, 3)],
    "two rows a record": [Register([home for home in HOMES if home.price]).list_page(start) for start in (0, 25, 50)],
    "detail pages": [Agency(HOMES).detail_page(number) for number in range(3)],
    "facts among tags": pages_of(
        lambda n: (
            f"<div><h2>{link(n)}</h2><ul><li>{n + 30} m²<li>{n % 4 + 2} rooms<li>"
            + "<li>".join(NOUNS[(n * k) % 11] for k in range(1, 3 + n % 4))
            + "</ul></div>"
        )
    ),
    "free text": pages_of(
        lambda n: (
            f"<div><h2>{link(n)}</h2><p>This is about the {title(n)}.</p>"
            + f"<blockquote>Number {n}</blockquote><p>It is like the {title(n + 1)}.</p>" * (n % 3)
            + f"<time>2021-03-{1 + n % 28:02}</time></div>"
        )
    ),
    "no tbody": pages_of(
        lambda n: f"<tr><td>{link(n)}<td>{n + 1}.250,50 €<td>2021-03-{1 + n % 28:02}", "<table>{}</table>"
    ),
    "rowspan": pages_of(
        lambda n: f"<tr>{f'<td rowspan=3>{NOUNS[n // 3 % 11]} aisle' * (n % 3 == 0)}<td>{link(n)}<td>£{n + 2}k",
        "<table>{}</table>",
    ),
    "colspan, sort keys and footnotes": pages_of(
        lambda n: (
            f"<tr><td>{link(n)}{'<sup>[1]</sup>' * (n % 4 == 0)}"
            + (f"<td>{n + 1}<td>{n + 30}" if n % 5 else "<td colspan=2>7")
            + f"<td><span hidden>{n:09}</span>{n + 70}"
        ),
        "<table><thead><tr><th>Name<th>Gold<th>Silver<th>Total</thead>{}</table>",
    ),
    "ruby and backgrounds": pages_of(
        lambda n: (
            f"<article><h3><a href='item\\{n}'><ruby>{title(n)}<rt>reading</rt></ruby> set</a></h3><b>£{n + 2}.50</b>"
            f"""<div style="background: url('/p/({n}).jpg')"></div></article>"""
        )
    ),
    "no wrapper": pages_of(
        lambda n: f"<b>{link(n)}</b><br>A {NOUNS[n % 11]} from {title(n * 5)}<br>Price: ${n + 5}<hr>"
    ),
    "labels": pages_of(
        lambda n: f"<article><h3>{link(n)}</h3><dl>{''.join(f'<dt>{k}<dd>{v}' for k, v in facts(n))}</dl></article>"
    ),
    "labelled lines": pages_of(lambda n: f"<p>{link(n)}{''.join(f'<br>{k}: {v}' for k, v in facts(n))}</p>"),
    "icons": pages_of(
        lambda n: f"<article><h3>{link(n)}</h3><p>Near the {title(n * 2)} shop</p><ul>{icons(n)}</ul></article>"
    ),
    "groups": pages_of(lambda n: f"<article><h3>{link(n)}</h3><ul>{editions(n)}</ul></article>"),
    "headings": pages_of(lambda n: f"<h4>{1 + n // 4} May 2024</h4>" * (n % 4 == 0) + card(n)),
    "lazy pictures": pages_of(
        lambda n: card(n).replace("<img src", '<img src="/blank.gif" data-src' if n % 3 else "<img src")
    ),
    "cut titles": pages_of(lambda n: card(n).replace(f'">{title(n)}', f'" title="{title(n)}">{title(n)[:12]}...')),
    "facts in one text": pages_of(
        lambda n: card(n).replace("<img", f"<p>{1 + n % 5} rooms · {40 + n} m² · floor {n % 7}</p><img")
    ),
    "hidden copy": pages_of(
        lambda n: card(n).replace(f'">{title(27)}', f'"><span hidden>{title(27)}</span><span>{title(27)}</span>')
    ),
    "invisible copy": pages_of(
        lambda n: card(n).replace(
            f'">{title(27)}', f'"><b>{title(27)}</b><b style="Visibility: hidden">{title(27)}</b>'
        )
    ),
    "stars": pages_of(lambda n: card(n).replace("<img", f'<p class="rating {["One", "Two", "Five"][n % 3]}"></p><img')),
    "linked data": pages_of(
        lambda n: card(n).replace(
            "<img",
            f'<script type="application/ld+json">{{"@type": "Place", "geo": {{"latitude": 51.{n}7}}}}</script><img',
        )
    ),
}


def agreed_source(pages, change=lambda wrapper: wrapper, **hints):
    """A spider made from all but the last page, which gives the wrapper's records and links on all of them."""
    everything = responses(*pages)
    wrapper = change(induce(everything[:-1], **hints))
    source = spider_source(wrapper, everything[:-1], "shop", [everything[0].url])
    outputs = run_spider(source, everything)
    assert all(outputs)
    assert [*record_differences(wrapper, everything, outputs), *paging_differences(wrapper, everything, outputs)] == []
    return source


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_spider_gives_the_wrappers_records_on_an_unseen_page_too(layout):
    agreed_source(LAYOUTS[layout])


@pytest.mark.parametrize("layout", ["cards", "no wrapper", "colspan, sort keys and footnotes"])
def test_a_spider_may_parse_with_turbohtml_in_place_of_its_own_parser(layout):
    pages = responses(*LAYOUTS[layout])
    source = spider_source(wrapper := induce(pages), pages, "shop", [pages[0].url], turbohtml=True)
    assert ("import turbohtml" in source, "class TreeNode" in source) == (True, False)
    assert list(record_differences(wrapper, pages, run_spider(source, pages))) == []


def test_records_that_first_share_a_url_after_the_sample_get_ids_of_their_own():
    last = shop(3).replace('"/item/17"', '"/item/16"')
    items = run_spider(agreed_source([shop(1), shop(2), last]), responses(last))[0][:2]
    assert items[0]["url"] == items[1]["url"]
    assert items[0]["record_id"] != items[1]["record_id"]


def test_a_text_that_gets_wrapped_after_the_sample_is_still_read():
    *sample, last = pages_of(lambda n: card(n).replace("<img", f"<h5>{title(n * 3)}<em>{n + 2} kg</em></h5><img"))
    last = last.replace("<h5>", "<h5><span>").replace("<em>", "</span><em>")
    assert title(24 * 3) in run_spider(agreed_source([*sample, last]), responses(last))[0][0].values()


SALES = {
    "struck": "<del>£90.00</del> <ins>£70.00</ins>",
    "classes": '<span class="was-price">£90.00</span><span class="sale-price">£70.00</span>',
    "words": "Was £90.00 Now £70.00",
}


@pytest.mark.parametrize("sale", SALES)
def test_a_sale_and_a_state_of_stock_that_start_after_the_sample_are_read(sale):
    def record(n):
        price = SALES[sale] if n == 25 else f"£{n + 2}.50"
        stock = ["In stock", "Low stock"][n % 2]
        stock = '<p class="gone">Sold out</p>' if n == 26 else f'<p class="availability">{stock}</p>'
        return f'<article><h3>{link(n)}</h3><div class="price">{price}</div>{stock}</article>'

    pages = pages_of(record)
    _, reduced, gone, *_ = run_spider(agreed_source(pages), responses(pages[-1]))[0]
    assert (reduced["price"], reduced["old_price"], gone["availability"]) == (70, 90, "Sold out")


def test_a_missing_fact_leaves_the_others_in_their_fields():
    def record(n):
        known = [f"AB-{1000 + 7 * n}", title(3 * n), f"2021-03-{1 + n % 28:02}"]
        return f"<article><h3>{link(n)}</h3><ul><li>{'<li>'.join(known[n == 25 :])}</ul></article>"

    pages = pages_of(record)
    whole, short, *_ = run_spider(agreed_source(pages), responses(pages[-1]))[0]
    code, maker = (next(key for key in whole if whole[key] == value) for value in ("AB-1168", title(72)))
    assert (short.get(code), short[maker], short["date"]) == (None, title(75), date(2021, 3, 26))


def test_a_user_can_add_a_field_to_the_selectors():
    source = agreed_source([shop(1), shop(2), shop(3)])
    source = source.replace("    slots = {", '    slots = {"heading": [Slot(99, (Step("h2"),), "text")],', 1)
    source = source.replace("(scrapy.Item):", "(scrapy.Item):\n    heading = scrapy.Field()", 1)
    assert run_spider(source, responses(shop(3)))[0][0]["heading"] == title(16)


def test_a_selector_that_lxml_cant_run_is_named():
    with pytest.raises(ValueError, match=r"exported spider .* .*ends-with"):
        agreed_source([shop(1), shop(2), shop(3)], selectors={"name": ".//a[not(ends-with(@href, '.pdf'))]"})


def test_hints_are_exported(tmp_path):
    rules = tmp_path / "shop.rules"
    rules.write_text("number year = made in {[0-9]+}\nboolean handmade = handmade\nmoney cost = £{[0-9]+}\n", "utf-8")
    pages = [shop(number).replace("</body>", f"<aside>{card(90)}{card(91)}</aside></body>") for number in (1, 2, 3)]
    selectors = {"name": "h2 a::text", "link": "//a/@href", "labels": ".tags li"}
    source = agreed_source(pages, scope="#results", selectors=selectors, rules=rules)
    item = run_spider(source, responses(pages[2]))[0][0]
    assert (item["name"], item["year"], item["handmade"], item["cost"]) == (title(16), 1966, True, Decimal("1592.50"))


def test_only_the_helpers_in_use_are_written():
    tree = ast.parse(agreed_source([shop(1), shop(2), shop(3)]))
    defined = {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
    assert {"text", "read_amount"} <= defined
    assert defined.isdisjoint({"read_date", "squared_rows", "decode_json", "rule_values", "linked_data", "keyed"})


def test_page_text_and_field_names_stay_text():
    odd = "\"\"\"'\\N{x}\x1b\u202e{__import__('os').abort()}"
    pages = [
        shop(number).replace("£", escape(odd) + " £").replace('class="product"', f'data-kind="{escape(odd[:6])}"')
        for number in (1, 2, 3)
    ]
    names = ["class", f"{odd}\n", "fields", "items", "ﬁle", "scrapy"]

    def rename(wrapper):
        fields = (replace(field, name=name) for field, name in zip(wrapper.fields, names, strict=False))
        return replace(wrapper, fields=tuple(fields))

    assert agreed_source(pages, rename).replace("\n", "").isprintable()


def test_the_file_crawls_a_site_where_scrapy_gi_cant_be_imported(serve, tmp_path):
    server = serve({f"/shop?page={number}": shop(number) for number in (1, 2, 3)})
    folder, start = saved(tmp_path / "pages", shop(1), shop(2)), ("--base-url", server.url("/shop?page=1"))
    done = offline("export", folder, *start, "-O", tmp_path / "shop_spider.py")
    assert (done.status, done.err.endswith("the spider gives the wrapper's 16 records.\n")) == (0, True)
    run = "import sys, scrapy.cmdline as c; sys.modules['scrapy_gi'] = sys.modules['babel'] = None; "
    run += "c.entry_points = lambda group: []; c.execute()"
    quiet = ["-s", "TELNETCONSOLE_ENABLED=0", "-s", "REMOTE_CONTROL_ENABLED=0", "--nolog"]
    command = [sys.executable, "-c", run, "runspider", "shop_spider.py", "-O", "out.json", *quiet]
    subprocess.run(command, cwd=tmp_path, env=ENVIRONMENT, timeout=60, check=True)
    items = json.loads((tmp_path / "out.json").read_bytes())
    assert [item["title"] for item in items] == [title(number) for number in range(24)]
    assert (items[23]["price"], items[23]["url"]) == (1851.5, server.url("/item/23"))


def test_it_says_where_the_spider_disagrees(tmp_path):
    # A browser takes <image> for <img>, and the spider's parser doesn't.
    pages = pages_of(lambda n: card(n).replace("<img", "<image" if n == 5 else "<img"))
    done = offline("export", saved(tmp_path, *pages), "--base-url", "https://shop.example/")
    assert done.status == 1
    assert "differs in 1 of the records: record 6 of https://shop.example/" in done.err
    assert "class ShopExampleSpider(scrapy.Spider)" in done.out


def test_wordings_that_the_sample_lacked_are_read_as_the_wrapper_reads_them():
    prices = ["£1.2M", "£900 pcm plus bills", "Save £5", "£100 - £200", "2 for £5", "1.739 €"]
    days = ["3rd March 2024, 5:30 p.m.", "until 3 Mar 2024", "31 Feb 2024", "3 days ago", "29 Aug", "2024-01-02"]

    def record(n):
        price, day = (f"£{n + 2}.50", f"{n + 1} May 2024") if n < 24 else (prices[n % 6], days[n % 6])
        return f'<article><h3>{link(n)}</h3><b class="price">{price}</b><i class="date">{day}</i></article>'

    pages = pages_of(record)
    last = responses(pages[-1])[0].replace(headers={"Date": "Tue, 10 Sep 2024 12:00:00 GMT"})
    items = run_spider(agreed_source(pages), [last])[0][:6]
    assert [item.get("price") for item in items] == [1200000, 900, None, 100, None, 1739]
    assert [item.get("date") for item in items[2:5]] == [None, date(2024, 9, 7), date(2024, 8, 29)]


def test_only_the_columns_that_were_asked_for_are_exported():
    source = agreed_source([shop(1), shop(2), shop(3)], fields=["title"])
    assert set(run_spider(source, responses(shop(3)))[0][0]) == {"title", "record_id", "page_url"}


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.dictionaries(st.text(), st.text(st.characters()) | st.lists(st.text(max_size=60)) | st.tuples(st.text())))
def test_any_text_survives_as_a_literal(value):
    source = laid_out("", literal(value), 0)
    assert ast.literal_eval(source) == value
    assert source.replace("\n", "").isprintable()

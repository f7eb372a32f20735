"""An exported spider's parser and selectors agree with turbohtml, for whose tree a plan is made."""

import random

import pytest
import turbohtml

from scrapy_gi.tools.export.building import XPath, parse_html

TAGS = "div p b i a font span ul li dl dt dd h2 h3 table tbody tr td th form button br hr img".split()
ATTRIBUTES = ["", "", " class=x", " class='x y'", ' id="z" hidden', " href=?a=1&copy=2&amp;b ALIGN=Left"]
OTHERS = ["one", " ", "two &amp; 3 < 4", "<!-- <p> -->", "<script>'</b>'</script>", "<svg><path d='M0'/></svg>"]
SELECTORS = [
    *("p", "div > *", ":scope > p, :scope b", "li + li", "b ~ i", ".x.y", "#z", "[hidden]", "[align=left]", "a:empty"),
    *("[href^='?a']", '[class*="X" i]', ":is(b, i):not(.x *)", "div:has(> p, b)", "p:has(+ .x)", "td:has(~ td b)"),
    *(":is(p, li):nth-of-type(2)", ":nth-child(2n+1)", ":nth-last-child(-n+2)", "b:only-child", ":not(:last-child)"),
    *(r".\78 ", "p:first-of-type > :not([class])", ":has(:is(b, a) > i)"),
]


def soup(seed):
    rng = random.Random(seed)

    def piece():
        tag = rng.choice(TAGS)
        return rng.choice([f"<{tag}{rng.choice(ATTRIBUTES)}>"] * 3 + [f"</{tag}>", rng.choice(OTHERS)])

    return rng.choice(["", "<!DOCTYPE html>"]) + "<title>a</title><div>" + "".join(piece() for _ in range(40))


def outline(elements):
    return [(each.tag, len(list(each.ancestors)), each.text, [*map(each.attr, each.attrs)]) for each in elements]


def test_broken_markup_gives_the_browsers_tree():
    for html in map(soup, range(300)):
        assert outline(parse_html(html).select("*")) == outline(turbohtml.parse(html).select("*")), html


def test_selectors_find_what_the_browser_finds():
    for html in map(soup, range(40)):
        mine, theirs = parse_html(html).select_one("div"), turbohtml.parse(html).select_one("div")
        for css in SELECTORS:
            assert outline(mine.select(css)) == outline(theirs.select(css)), (css, html)


def test_an_icon_is_written_as_the_browser_writes_it():
    html = """<svg viewBox='0 0 1 1' class=a><title>a &lt; b&nbsp;</title><use xlink:href="#bed" x='"'/></svg>"""
    assert parse_html(html).select_one("svg").html == turbohtml.parse(html).select_one("svg").html


def test_xpath_sees_a_change_to_the_tree():
    document = parse_html("<p @click=x>a\x01<b>b</b>c<i>d</i></p>")
    assert XPath("string(//p)")(document) == "a bcd"
    document.select_one("b").extract()
    assert (XPath("string(//p)")(document), XPath("//p/*")(document)) == ("a cd", document.select("i"))


def test_deep_nesting_loses_no_text():
    assert XPath("string-length()")(parse_html("<div>a" * 3000)) == 3000


def test_unknown_css_is_refused():
    with pytest.raises(ValueError, match=":hover"):
        parse_html("<p>").select("p:hover")

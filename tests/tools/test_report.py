import shlex
from dataclasses import replace
from html import escape

import pytest
from playwright.sync_api import expect

from example_project.demo_sites import Agency, Register, generate_homes
from scrapy_gi import induce
from scrapy_gi.tools.report import report_html
from scrapy_gi.tools.report.snapshot import inert_css
from tests.tools.cli import card, offline, page, responses, saved, shop, title
from tests.tools.reports import column, field, headings, visit, watched_tab


@pytest.fixture
def look(browser, tmp_path):
    """`look(html)` opens a report, and gives its tab and the frame with the page."""
    with watched_tab(browser) as tab:

        def open_report(html):
            (tmp_path / "report.html").write_text(html, "utf-8")
            return tab, visit(tab, (tmp_path / "report.html").as_uri())

        yield open_report


def report_of(*pages, **hints):
    sample = responses(*pages)
    return report_html(induce(sample, **hints), sample)


def style(locator, name):
    return locator.evaluate("(element, name) => getComputedStyle(element)[name]", name)


def marked(tab, frame, name):
    number = field(tab, name).locator(".chip").get_attribute("data-gi-colour")
    return frame.locator(f'[data-gi-field~="{number}"]')


def test_records_are_outlined_and_fields_coloured_beside_table_grammar_and_curve(look):
    site = Agency(generate_homes(40))
    tab, frame = look(report_of(site.list_page(1), site.list_page(2)))
    records = frame.locator("[data-gi-record]")
    assert (records.count(), style(records.first, "outlineStyle")) == (20, "solid")
    assert marked(tab, frame, "address").all_inner_texts() == [home.address for home in site.homes[:20]]
    colours = {style(marked(tab, frame, name).first, "backgroundColor") for name in ("title", "price", "address")}
    assert len(colours) == 3
    assert tab.locator("#records tbody tr").count() == 40
    assert "T T" in tab.inner_text("#grammar")
    assert tab.locator("#curve circle").count() > 3
    assert tab.problems == []


def test_a_row_leads_to_its_record_and_a_field_to_its_values(look):
    tab, frame = look(report_of(shop(1), shop(2)))
    tab.click("#records tbody tr >> nth=14 >> td")
    expect(frame.locator(".gi-current")).to_contain_text(title(14))
    expect(frame.locator(".gi-current h2")).to_be_in_viewport()
    field(tab, "price").hover()
    expect(frame.locator(".gi-pointed")).to_contain_text(["£"] * 8)
    frame.locator('[data-gi-record="2"] p').click()
    expect(tab.locator("#records tr.current")).to_contain_text(title(10))
    expect(field(tab, "description")).to_have_attribute("aria-expanded", "true")


def test_a_distant_value_comes_into_view_and_stays_pinned_after_back(look):
    tall = shop(1).replace('<p class="description">', '<div style="height:900px"></div><p class="description">')
    tab, frame = look(report_of(tall))
    field(tab, "description").hover()
    expect(frame.locator("p").first).to_be_in_viewport()
    field(tab, "description").click()
    tab.hover("h1")
    expect(frame.locator(".gi-pointed")).to_have_count(8)
    tab.goto("about:blank")
    tab.go_back()
    expect(frame.locator("p.gi-pointed").first).to_be_in_viewport()


def test_a_detail_row_leads_to_its_first_value(look):
    site = Agency(generate_homes(40))
    menu = '<body><div style="height:3000px">Menu</div>'
    tab, frame = look(report_of(*(site.detail_page(n).replace("<body>", menu) for n in range(3))))
    tab.click("#records tbody tr >> nth=1 >> td")
    expect(tab.locator("nav [aria-pressed=true]")).to_have_text("2")
    expect(frame.locator("[data-gi-colour]").first).to_be_in_viewport()


def test_values_that_the_page_does_not_show_say_where_they_are_from(look):
    data = '<script type="application/ld+json">{"@type": "Place", "geo": {"latitude": 51.%d7}}</script>'
    cards = (card(n).replace("<img", f'{data % n}<b class="brand" hidden>{title(n + 50)}</b><img') for n in range(30))
    tab, frame = look(report_of(page("".join(cards)), selectors={"brand": "b::text"}))
    field(tab, "latitude").click()
    expect(tab.locator("#detail")).to_contain_text("51.07From the JSON-LD in a script, at geo.latitude")
    expect(frame.locator(".gi-pointed")).to_have_count(30)
    tab.check("#styled")
    field(tab, "brand").click()
    expect(tab.locator("#detail")).to_contain_text("From text that the page hides")


def test_sub_records_have_named_and_marked_columns(look):
    def building(n):
        units = "".join(
            f'<tr><td class="price">£{500 + 10 * n + k}</td><td class="area">{120 + n + k} m²</td></tr>'
            for k in range(1 + n % 3)
        )
        return f'<div class="block"><h2><a href="/{n}">{title(n)}</a></h2><table class="units">{units}</table></div>'

    tab, frame = look(report_of(page("".join(map(building, range(12)))), scope=".block"))
    label = next(name for name in headings(tab).all_inner_texts() if name.endswith(".price"))
    assert column(tab, label).nth(2).inner_text() == "520\n521\n522"
    assert marked(tab, frame, label).all_inner_texts()[:3] == ["£500", "£510", "£511"]


def test_doubtful_names_come_first_with_their_evidence(look):
    sample = responses(shop(1))
    wrapper = induce(sample)
    doubt = {"confidence": 0.55, "evidence": ("it is long",), "meanings": (("description", 0.55), ("address", 0.3))}
    fields = tuple(replace(each, **doubt) if each.name == "description" else each for each in wrapper.fields)
    tab, _ = look(report_html(replace(wrapper, fields=fields), sample))
    assert "55% sure: it is long. It could be address (30%)." in tab.locator(".field").first.inner_text()


@pytest.mark.parametrize("size", [(1280, 800), (960, 600)])
def test_page_fields_and_table_are_in_view_together(look, size):
    tab, _ = look(report_of(shop(1)))
    tab.set_viewport_size({"width": size[0], "height": size[1]})
    for selector in ("iframe", "#fields", "#table", "#records tbody tr >> nth=3 >> td >> nth=0"):
        expect(tab.locator(selector)).to_be_in_viewport(ratio=0.99)
    assert tab.evaluate("document.documentElement.scrollWidth") <= size[0]


def test_the_keyboard_reaches_fields_and_rows_but_not_the_copy(look):
    tab, frame = look(report_of(shop(1).replace("<img", "<button>Save</button><img")))
    field(tab, "title").focus()
    tab.keyboard.press("Enter")
    expect(frame.locator(".gi-pointed").first).to_have_text(title(0))
    tab.focus("#styled")
    stops = []
    while "TD" not in stops:
        tab.keyboard.press("Tab")
        stops.append(tab.evaluate("document.activeElement.tagName"))
    assert set(stops) == {"BUTTON", "TD"}
    tab.keyboard.press("ArrowDown")
    expect(frame.locator(".gi-current")).to_contain_text(title(1))
    expect(tab.locator("td:focus")).to_have_text(title(1))


def test_many_pages_and_fields_and_long_values(look):
    def row(n):
        return "".join(f'<p class="f{k}">{k}-{n} {"長い文" * (150 if k == 3 else 1)}</p>' for k in range(14))

    pages = [page("".join(f"<article>{row(2 * p + n)}</article>" for n in range(2))) for p in range(30)]
    tab, frame = look(report_of(*pages, scope="article", selectors={f"f{k}": f".f{k}::text" for k in range(14)}))
    column(tab, "f3").last.click()
    expect(tab.locator("#detail")).to_contain_text("3-59 " + "長い文" * 150)
    expect(tab.locator("nav button").last).to_be_in_viewport(ratio=0.9)
    marks = frame.locator(".gi-current p").all()
    assert len({(style(each, "backgroundColor"), style(each, "textDecoration")) for each in marks}) == 14


def test_records_of_two_table_rows_stay_in_their_table(look):
    site = Register([home for home in generate_homes(40) if home.price])
    _, frame = look(report_of(site.list_page(0)))
    assert frame.locator("table tr[data-gi-record]").count() == 50
    assert frame.locator('[data-gi-record="3"]').count() == 2


def test_only_the_words_of_a_value_are_coloured(look):
    rows = (
        f'<p class="row"><a href="/{n}">{title(n)}</a><br>Weight: {7 * n + 3} kg<br>Maker: {title(n * 3)}</p>'
        for n in range(9)
    )
    tab, frame = look(report_of(page("".join(rows))))
    assert marked(tab, frame, "weight").all_inner_texts() == [f"Weight: {7 * n + 3} kg" for n in range(9)]


@pytest.mark.parametrize(
    "css",
    [
        "body{opacity:0}#results{display:none}",
        ".price,p{display:block;height:0;overflow:hidden}",
        ".menu{position:fixed;inset:0;background:white;z-index:9}",
    ],
)
def test_styles_that_hide_clip_or_cover_the_values_are_turned_off(look, css):
    tab, frame = look(report_of(shop(1).replace("<title>", f"<style>{css}</style><title>")))
    assert not tab.is_checked("#styled")
    expect(frame.locator(".price").first).to_be_in_viewport()


def test_nothing_from_the_page_runs_or_loads(look, serve):
    server = serve({})
    url = server.url("/leak")
    text = f"</iframe></td></style>\"'><img src={url} onerror=alert(1)><script>alert(2)</script>$script"
    head = (
        f'<base href="{url}/"><meta http-equiv="refresh" content="0;url={url}"><link rel="stylesheet" href="{url}">'
        f'<link rel="preconnect" href="{url}"><script src="{url}"></script><script>alert(3)</script>'
        f"<style>@import '{url}'; @font-face {{font-family: x; src: url({url})}} p {{font-family: x}}"
        f"h2 {{background: u\\72l({url})}} ul {{background: -webkit-image-set('{url}' 1x)}}</style>"
    )
    active = f"""
        <img src="{url}" srcset="{url} 2x" onerror="alert(4)"><iframe src="{url}"></iframe><embed src="{url}">
        <object data="{url}"></object><video poster="{url}"></video><input type="image" src="{url}">
        <svg onload="alert(5)"><image href="{url}"/></svg><form action="{url}"><button id="send">Send</button></form>
        <table background="{url}"><tr><td style="background:url('{url}')">cell</table>
        <a id="go" href="javascript:alert(6)" ping="{url}">Go</a>
        <noscript><p title="</noscript><img src={url} onerror=alert(7)>"></p></noscript>
        <math><mtext><table><mglyph><style><img src={url} onerror=alert(8)></style></table></math>"""
    cards = "".join(
        card(n, escape(text)).replace("<h2", f'<h2 id="{escape(text)}" onclick="alert(9)"') for n in range(8)
    )
    html = page(cards + active, head).replace("All our", escape(text))
    tab, frame = look(report_of(html, selectors={text: "h2::text, h2 a::text"}))
    for selector in ("#send", "#go", "h2 >> nth=1"):
        frame.locator(selector).click()
    expect(frame.locator(".gi-current")).to_contain_text(title(1))
    assert (server.paths, tab.problems) == ([], [])
    assert [each for each in tab.requests if not each.startswith("data:")] == [tab.url]
    assert (len(tab.frames), tab.locator("script").count(), tab.locator("img").count()) == (2, 2, 0)
    assert text in tab.locator("#records tbody tr").first.inner_text()
    assert text in tab.locator("#fields .chip").all_inner_texts()
    assert text in frame.locator("[data-gi-record]").first.inner_text()


def test_the_policy_alone_would_stop_what_got_through(look, serve):
    server = serve({})
    missed = f"<img src={server.url('/leak')}><script>parent.document.title = 'ran'</script>".replace("<", "\\u003c")
    tab, _ = look(report_of(shop(1)).replace("\\u003cmain", f"{missed}\\u003cmain"))
    assert server.paths == []
    assert "scrapy-gi report" in tab.title()
    assert len(tab.problems) >= 2


@pytest.mark.parametrize("css", ["url(/a)", "URL( '/a' )", "\\75 \\72 \\6c(/a)", 'ur\\l("/a")', "@\\69mport '/a';"])
def test_styles_lose_their_addresses(css):
    assert "/a" not in inert_css(css)


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ("<h1>Closed for winter</h1>", "Start from a page of results"),
        ('<h1>Sign in</h1><form><input type="password"></form>', "login page"),
        ("<h1>Search</h1><p>No results for “qqq”.</p>", "it has no results"),
        ('<div id="root"></div><script src="app.js"></script>', "JavaScript"),
    ],
)
def test_a_page_without_records_gets_its_cause(look, tmp_path, html, cause):
    done = offline("report", saved(tmp_path / "pages", html), "-O", tmp_path / "out.html")
    tab, _ = look((tmp_path / "out.html").read_text("utf-8"))
    assert (done.status, tab.problems) == (1, [])
    assert cause in tab.inner_text("#notice")


def test_a_wrapper_on_the_pages_of_another_site_finds_nothing(look):
    tab, _ = look(report_html(induce(responses(shop(1))), responses(Agency(generate_homes(20)).list_page(1))))
    assert "finds nothing here" in tab.inner_text("#notice")
    assert set(tab.locator(".head .number").all_inner_texts()) == {"0%"}


def test_the_offered_scopes_and_command_do_what_they_say(look, tmp_path):
    site = Agency(generate_homes(40))
    pages = saved(tmp_path / "my pages", site.list_page(1), site.list_page(2))
    offline("report", pages, "--base-url", "https://homes.example/?token=abcd1234efgh", "-O", tmp_path / "out.html")
    tab, _ = look((tmp_path / "out.html").read_text("utf-8"))
    command = ["scrapy", "gi", "edit", str(pages), "--base-url", "https://homes.example/?token=…"]
    assert shlex.split(tab.inner_text("#actions code")) == command
    tab.click("#show-lists")
    offers = tab.locator(".offer").all()
    assert offers
    for offer in offers:
        offline("learn", pages, *shlex.split(offer.locator("code").inner_text()), "-O", tmp_path / "other.json")
        assert (
            f"{len(offline('extract', tmp_path / 'other.json', pages).items)} records"
            == offer.locator("b").inner_text()
        )

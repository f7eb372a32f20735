import shlex
from dataclasses import replace
from html import escape

import pytest

from example_project.demo_sites import Agency, Register, generate_homes
from scrapy_gi import induce
from scrapy_gi.tools.report import report_html
from scrapy_gi.tools.report.snapshot import inert_css
from tests.tools.cli import card, offline, page, responses, saved, shop, title
from tests.tools.reports import column, field, headings, visit


@pytest.fixture
def look(tab, tmp_path):
    """`look(html)` opens a report, and gives its tab and the frame with the page."""

    def open_report(html):
        (tmp_path / "report.html").write_text(html, "utf-8")
        return tab, visit(tab, (tmp_path / "report.html").as_uri())

    return open_report


def report_of(*pages, **hints):
    sample = responses(*pages)
    return report_html(induce(sample, **hints), sample)


def style(elements, name):
    return elements.evaluate(f"getComputedStyle(one).{name}")


def marked(tab, frame, name):
    number = field(tab, name)(".chip").evaluate("one.dataset.giColour")
    return frame(f'[data-gi-field~="{number}"]')


def test_records_are_outlined_and_fields_coloured_beside_table_grammar_and_curve(look):
    site = Agency(generate_homes(40))
    tab, frame = look(report_of(site.list_page(1), site.list_page(2)))
    records = frame("[data-gi-record]")
    assert (records.count, style(records[0], "outlineStyle")) == (20, "solid")
    assert marked(tab, frame, "address").texts == [home.address for home in site.homes[:20]]
    colours = {style(marked(tab, frame, name)[0], "backgroundColor") for name in ("title", "price", "address")}
    assert len(colours) == 3
    assert tab("#records tbody tr").count == 40
    assert "T T" in tab("#grammar").text
    assert tab("#curve circle").count > 3


def test_a_row_leads_to_its_record_and_a_field_to_its_values(look):
    tab, frame = look(report_of(shop(1), shop(2)))
    tab("#records tbody tr")[14]("td").click()
    frame(".gi-current", title(14)).expect()
    frame(".gi-current h2").expect(is_in_view=True)
    field(tab, "price").hover()
    frame(".gi-pointed", "£").expect(count=8)
    frame('[data-gi-record="2"] p').click()
    tab("#records tr.current", title(10)).expect()
    field(tab, "description").expect(is_checked=True)


def test_a_distant_value_comes_into_view_and_stays_pinned_after_back(look):
    tall = shop(1).replace('<p class="description">', '<div style="height:900px"></div><p class="description">')
    tab, frame = look(report_of(tall))
    field(tab, "description").hover()
    frame("p")[0].expect(is_in_view=True)
    field(tab, "description").click()
    tab("h1").hover()
    frame(".gi-pointed").expect(count=8)
    tab.open("about:blank")
    tab.go(-1)
    frame("p.gi-pointed")[0].expect(is_in_view=True)


def test_a_detail_row_leads_to_its_first_value(look):
    site = Agency(generate_homes(40))
    menu = '<body><div style="height:3000px">Menu</div>'
    tab, frame = look(report_of(*(site.detail_page(n).replace("<body>", menu) for n in range(3))))
    tab("#records tbody tr")[1]("td").click()
    tab("nav [aria-pressed=true]").expect(text="2")
    frame("[data-gi-colour]")[0].expect(is_in_view=True)


def test_values_that_the_page_does_not_show_say_where_they_are_from(look):
    data = '<script type="application/ld+json">{"@type": "Place", "geo": {"latitude": 51.%d7}}</script>'
    cards = (card(n).replace("<img", f'{data % n}<b class="brand" hidden>{title(n + 50)}</b><img') for n in range(30))
    tab, frame = look(report_of(page("".join(cards)), selectors={"brand": "b::text"}))
    field(tab, "latitude").click()
    tab("#detail", "51.07From the JSON-LD in a script, at geo.latitude").expect()
    frame(".gi-pointed").expect(count=30)
    if not tab("#styled").is_checked:
        tab("#styled").click()
    field(tab, "brand").click()
    tab("#detail", "From text that the page hides").expect()


def test_sub_records_have_named_and_marked_columns(look):
    def building(n):
        units = "".join(
            f'<tr><td class="price">£{500 + 10 * n + k}</td><td class="area">{120 + n + k} m²</td></tr>'
            for k in range(1 + n % 3)
        )
        return f'<div class="block"><h2><a href="/{n}">{title(n)}</a></h2><table class="units">{units}</table></div>'

    tab, frame = look(report_of(page("".join(map(building, range(12)))), scope=".block"))
    label = next(name for name in headings(tab).texts if name.endswith(".price"))
    assert column(tab, label)[2].text == "520\n521\n522"
    assert marked(tab, frame, label).texts[:3] == ["£500", "£510", "£511"]


def test_doubtful_names_come_first_with_their_evidence(look):
    sample = responses(shop(1))
    wrapper = induce(sample)
    doubt = {"confidence": 0.55, "evidence": ("it is long",), "meanings": (("description", 0.55), ("address", 0.3))}
    fields = tuple(replace(each, **doubt) if each.name == "description" else each for each in wrapper.fields)
    tab, _ = look(report_html(replace(wrapper, fields=fields), sample))
    assert "55% sure: it is long. It could be address (30%)." in tab(".field")[0].text


@pytest.mark.parametrize("size", [(1280, 800), (960, 600)])
def test_page_fields_and_table_are_in_view_together(look, size):
    tab, _ = look(report_of(shop(1)))
    tab.resize(*size)
    tab("#records tbody tr")[3]("td").expect(is_in_view=True)
    for x, y, width, height in (tab(selector).box for selector in ("iframe", "#fields", "#table")):
        assert 0 <= x < x + 300 < x + width <= size[0]
        assert 0 <= y < y + 150 < y + height <= size[1]
    assert tab.evaluate("document.documentElement.scrollWidth") <= size[0]


def test_the_keyboard_reaches_fields_and_rows_but_not_the_copy(look):
    tab, frame = look(report_of(shop(1).replace("<img", "<button>Save</button><img")))
    field(tab, "title").focus()
    tab.press("Enter")
    frame(".gi-pointed")[0].expect(text=title(0))
    tab("#styled").focus()
    stops = []
    while "TD" not in stops:
        tab.press("Tab")
        stops.append(tab.evaluate("document.activeElement.tagName"))
    assert set(stops) == {"BUTTON", "TD"}
    tab.press("ArrowDown")
    frame(".gi-current", title(1)).expect()
    tab("td:focus").expect(text=title(1))


def test_many_pages_and_fields_and_long_values(look):
    def row(n):
        return "".join(f'<p class="f{k}">{k}-{n} {"長い文" * (150 if k == 3 else 1)}</p>' for k in range(14))

    pages = [page("".join(f"<article>{row(2 * p + n)}</article>" for n in range(2))) for p in range(30)]
    tab, frame = look(report_of(*pages, scope="article", selectors={f"f{k}": f".f{k}::text" for k in range(14)}))
    column(tab, "f3")[-1].click()
    tab("#detail", "3-59 " + "長い文" * 150).expect()
    tab("nav button")[-1].expect(is_in_view=True)
    marks = [frame(".gi-current p")[n] for n in range(14)]
    assert len({(style(each, "backgroundColor"), style(each, "textDecoration")) for each in marks}) == 14


def test_records_of_two_table_rows_stay_in_their_table(look):
    site = Register([home for home in generate_homes(40) if home.price])
    _, frame = look(report_of(site.list_page(0)))
    assert frame("table tr[data-gi-record]").count == 50
    assert frame('[data-gi-record="3"]').count == 2


def test_only_the_words_of_a_value_are_coloured(look):
    rows = (
        f'<p class="row"><a href="/{n}">{title(n)}</a><br>Weight: {7 * n + 3} kg<br>Maker: {title(n * 3)}</p>'
        for n in range(9)
    )
    tab, frame = look(report_of(page("".join(rows))))
    assert marked(tab, frame, "weight").texts == [f"Weight: {7 * n + 3} kg" for n in range(9)]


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
    assert not tab("#styled").is_checked
    frame(".price")[0].expect(is_in_view=True)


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
    for target in (frame("#send"), frame("#go"), frame("h2")[1]):
        target.click()
    frame(".gi-current", title(1)).expect()
    assert server.paths == tab.requests == []
    assert (frame("iframe").count, tab("script").count, tab("img").count) == (0, 2, 0)
    assert text in tab("#records tbody tr")[0].text
    assert text in tab("#fields .chip").texts
    assert text in frame("[data-gi-record]")[0].text


def test_the_policy_alone_would_stop_what_got_through(look, serve):
    server = serve({})
    missed = f"<img src={server.url('/leak')}><script>parent.document.title = 'ran'</script>".replace("<", "\\u003c")
    tab, frame = look(report_of(shop(1)).replace("\\u003cmain", f"{missed}\\u003cmain"))
    assert server.paths == []
    assert "scrapy-gi report" in tab.evaluate("document.title")
    assert frame("script, [src$=leak]").count == 2
    assert all("Content-Security-Policy" in problem for problem in tab.problems)
    tab.browser.events.clear()


@pytest.mark.parametrize("css", ["url(/a)", "URL( '/a' )", "\\75 \\72 \\6c(/a)", 'ur\\l("/a")', "@\\69mport '/a';"])
def test_styles_lose_their_addresses(css):
    assert "/a" not in inert_css(css)


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ("<h1>Closed for winter</h1>", "Start from a page of results"),
        ('<h1>Sign in</h1><form><input type="password"></form>', "login page"),
        (f'<title>Log in</title><p>{"Our terms apply. " * 99}</p><form><input type="password"></form>', "login page"),
        ("<h1>Search</h1><p>No results for “qqq”.</p>", "it has no results"),
        ('<div id="root"></div><script src="app.js"></script>', "JavaScript"),
    ],
)
def test_a_page_without_records_gets_its_cause(look, tmp_path, html, cause):
    done = offline("report", saved(tmp_path / "pages", html), "-O", tmp_path / "out.html")
    tab, _ = look((tmp_path / "out.html").read_text("utf-8"))
    assert done.status == 1
    assert cause in tab("#notice").text


def test_a_wrapper_on_the_pages_of_another_site_finds_nothing(look):
    other = Agency(generate_homes(20)).list_page(1).replace("<body>", '<body><div id="app"></div><script></script>')
    tab, _ = look(report_html(induce(responses(shop(1))), responses(other)))
    assert "finds nothing here" in tab("#notice").text
    assert set(tab(".head .number").texts) == {"0%"}


def test_the_offered_scopes_and_command_do_what_they_say(look, tmp_path):
    site = Agency(generate_homes(40))
    pages = saved(tmp_path / "my pages", site.list_page(1), site.list_page(2))
    offline("report", pages, "--base-url", "https://homes.example/?token=abcd1234efgh", "-O", tmp_path / "out.html")
    tab, _ = look((tmp_path / "out.html").read_text("utf-8"))
    command = ["scrapy", "gi", "edit", str(pages), "--base-url", "https://homes.example/?token=…"]
    assert shlex.split(tab("#actions code").text) == command
    tab("#show-lists").click()
    offers = [tab(".offer")[n] for n in range(tab(".offer").count)]
    assert offers
    for offer in offers:
        offline("learn", pages, *shlex.split(offer("code").text), "-O", tmp_path / "other.json")
        assert f"{len(offline('extract', tmp_path / 'other.json', pages).items)} records" == offer("b").text

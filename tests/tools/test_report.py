from html import escape

import pytest

from example_project.demo_sites import Agency, Register, generate_homes
from scrapy_gi import induce
from scrapy_gi.tools.report import report_html
from scrapy_gi.tools.report.snapshot import inert_css
from tests.tools.cli import card, offline, page, responses, saved, shop, title


@pytest.fixture
def look(browser, tmp_path):
    """`look(html)` opens a report, and gives its tab and the frame of its first page."""
    tab = browser.new_page(viewport={"width": 1400, "height": 900})
    tab.set_default_timeout(10_000)
    tab.problems, tab.requests = [], []
    tab.on("pageerror", lambda error: tab.problems.append(error.message))
    tab.on("console", lambda message: tab.problems.append(message.text))
    tab.on("dialog", lambda dialog: (tab.problems.append(dialog.message), dialog.dismiss()))
    tab.on("request", lambda request: tab.requests.append(request.url))

    def open_report(html):
        (tmp_path / "report.html").write_text(html, "utf-8")
        tab.goto((tmp_path / "report.html").as_uri())
        return tab, tab.frame_locator("iframe >> nth=0")

    yield open_report
    tab.close()


def report_of(*pages, **hints):
    sample = responses(*pages)
    return report_html(induce(sample, **hints), sample)


def style(locator, name):
    return locator.evaluate("(element, name) => getComputedStyle(element)[name]", name)


def marked(tab, frame, name):
    number = tab.locator("#fields .chip").all_inner_texts().index(name)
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
    tab, _ = look(report_of(shop(1), shop(2)))
    tab.click("#records tbody tr >> nth=14")
    second = tab.frame_locator("iframe >> nth=1")
    assert title(14) in second.locator(".gi-current").inner_text()
    assert 0 <= second.locator(".gi-current").evaluate("each => each.getBoundingClientRect().top") < 600
    tab.hover("#fields .chip >> text=price")
    assert [text[0] for text in second.locator(".gi-pointed").all_inner_texts()] == ["£"] * 8
    second.locator('[data-gi-record="2"] p').click()
    assert title(10) in tab.inner_text("#records .current")


def test_records_of_two_table_rows_stay_in_their_table(look):
    site = Register([home for home in generate_homes(40) if home.price])
    _, frame = look(report_of(site.list_page(0)))
    assert frame.locator("table tr[data-gi-record]").count() == 50
    assert frame.locator('[data-gi-record="3"]').count() == 2


def test_only_the_words_of_a_value_are_coloured(look):
    rows = (
        f'<p class="row"><a href="/{n}">{title(n)}</a><br>Size: {n + 3} cm<br>Maker: {title(n * 3)}</p>'
        for n in range(9)
    )
    tab, frame = look(report_of(page("".join(rows))))
    assert marked(tab, frame, "size").all_inner_texts() == [f"Size: {n + 3} cm" for n in range(9)]


def test_records_that_wait_for_a_script_are_shown(look):
    _, frame = look(
        report_of(shop(1).replace("<title>", "<style>body{opacity:0}#results{display:none}</style><title>"))
    )
    assert frame.locator("[data-gi-record]").first.is_visible()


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
    for selector in ("#send", "#go", "h2 >> nth=0"):
        frame.locator(selector).click()
    tab.wait_for_timeout(200)
    assert (server.paths, tab.problems) == ([], [])
    assert [each for each in tab.requests if not each.startswith("data:")] == [tab.url]
    assert (len(tab.frames), tab.locator("script").count(), tab.locator("img").count()) == (2, 1, 0)
    assert text in tab.locator("#records tbody tr").first.inner_text()
    assert text in tab.locator("#fields .chip").all_inner_texts()
    assert text in frame.locator("[data-gi-record]").first.inner_text()


def test_the_policy_alone_would_stop_what_got_through(look, serve):
    server = serve({})
    missed = escape(f'<img src="{server.url("/leak")}"><script>parent.document.title = "ran"</script>')
    tab, _ = look(report_of(shop(1)).replace("&lt;main", f"{missed}&lt;main"))
    assert server.paths == []
    assert "scrapy-gi report" in tab.title()
    assert len(tab.problems) >= 2


@pytest.mark.parametrize("css", ["url(/a)", "URL( '/a' )", "\\75 \\72 \\6c(/a)", 'ur\\l("/a")', "@\\69mport '/a';"])
def test_styles_lose_their_addresses(css):
    assert "/a" not in inert_css(css)


def test_pages_without_records_still_get_a_report(look, tmp_path):
    done = offline("report", saved(tmp_path / "pages", "<h1>Closed for winter</h1>"), "-O", tmp_path / "out.html")
    tab, frame = look((tmp_path / "out.html").read_text("utf-8"))
    assert (done.status, tab.problems) == (1, [])
    assert tab.inner_text("#summary").startswith("No records")
    assert frame.locator("h1").inner_text() == "Closed for winter"

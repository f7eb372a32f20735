"""Rules and hints from a crawl's settings."""

import pytest

from scrapy_gi.errors import GIError
from tests.wrapper.hinted import agents, homes, html, of

RULES = """\
number price     = (&pound;|&#163;|&#163;){[0-9]+}
string telephone = {[0-9]+-[0-9]+-[0-9]+}
boolean garden   = garden|yard
string address     = 1 : {.*},
string description = 3
"""
#: Hong & Clark's Table 1. The descriptions, which it cuts short, are continued here.
TABLE_1 = [
    ("New Kings Road", 120_000, True, "A quiet and secluded studio flat with a garden. Contact: 020-722-3322."),
    ("Addison Gardens", 124_000, True, "A particularly quiet and convenient flat with a yard. Contact: 020-431-1020."),
    ("Cheval Court", 120_000, True, "A refurbished first floor studio above a shared garden. Contact: 020-722-3322."),
    ("Jeffreys Road", 130_000, False, "A good sized lower ground floor flat near the tube. Contact: 020-555-0184."),
]
OTHERS = [
    ("Munster Road", 185_000, False, "A bright top floor flat with two bedrooms. Contact: 020-555-0113."),
    ("Dawes Road", 99_500, True, "A small cottage that opens on a paved yard. Contact: 020-555-0167."),
]


def figure_2(listings, following=""):
    rows = "".join(
        f"<tr><td>{'<img src=photo.jpg><br>' * (number % 2)}<b>{address}, SW{6 + number}</b><br>\n"
        f"&pound;{price:,}<br>\n{description}\n</td></tr>"
        for number, (address, price, _, description) in enumerate(listings)
    )
    return (
        "<html><head><title>Listings in Southwest London</title></head><body><h1>Southwest London</h1>"
        f"<table border=1 width=100%>{rows}</table><p>{following}<address>A-1 Realtors</address></body></html>"
    )


@pytest.mark.parametrize("more", [[], OTHERS], ids=["one page", "two pages"])
def test_pages_after_figure_2_give_table_1(serve, crawl, tmp_path, more):
    (tmp_path / "homes.rules").write_text(RULES, encoding="utf-8-sig", newline="\r\n")
    link = '<a href="/?page=2">Next</a>' if more else ""
    server = serve({"/": figure_2(TABLE_1, link), "/?page=2": figure_2(more)})
    done = crawl(server.url("/"), {"GI_RULES": str(tmp_path / "homes.rules")})
    rows = [(item["address"], item["price"], item["garden"], item["description"]) for item in done.items]
    assert rows == TABLE_1 + more
    assert done.items[0]["telephone"] == "020-722-3322"
    assert list(done.items[0])[:5] == ["price", "telephone", "garden", "address", "description"]


def site(serve, hosts=1):
    pager = '<a rel="next" href="/?page=2">Next</a></body>'
    return serve({"/": html(1).replace("</body>", pager), "/?page=2": html(2)}, hosts=hosts)


def test_each_site_has_its_own_hints(serve, crawl, tmp_path):
    server = site(serve, hosts=2)
    (tmp_path / "known.csv").write_text(f"where;cost\n{homes()[0]['street']}, Bath;120000\n", encoding="utf-8")
    sites = {
        "127.0.0.1": {"scope": "#agents", "selectors": {"tel": "i::text"}},
        "127.0.0.2": {"examples": str(tmp_path / "known.csv")},
    }
    done = crawl([server.url("/", host=0), server.url("/", host=1)], {"GI_SITES": sites})
    assert sorted(item["tel"] for item in done.items if "tel" in item) == of(agents(1) + agents(2), "phone")
    assert sorted(item["cost"] for item in done.items if "tel" not in item) == sorted(of(homes(1) + homes(2), "price"))


def test_an_example_that_is_nowhere_is_reported_and_loses_no_record(serve, crawl):
    done = crawl(site(serve).url("/"), {"GI_SITES": {"127.0.0.1": {"examples": [{"name": "9 Nowhere Lane"}]}}})
    assert len(done.items) == 16
    assert any("9 Nowhere Lane" in message for message in done.messages("WARNING"))


def test_a_bad_hint_stops_the_crawl_before_its_first_request(serve, crawl):
    server = site(serve)
    with pytest.raises(GIError, match=r"127\.0\.0\.1.*'div\['"):
        crawl(server.url("/"), {"GI_SITES": {"127.0.0.1": {"scope": "div["}}})
    assert not server.paths

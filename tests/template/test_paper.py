"""Hong & Clark's real-estate pages (Fig. 2) and their grammar (13)."""

import os
import subprocess
import sys

from scrapy.http import HtmlResponse

from scrapy_gi import induce
from tests.template.pages import things


def fig_2(count, seed):
    rows = "".join(
        f"<tr><td>{f'<img src={t.id}.jpg><br>' * (t.n % 2)}<b>{t.name} Road, SW{t.rooms}</b><br>\n"
        f"&pound;{t.area},000<br>\n{t.text} Contact: 020-722-3{t.id % 1000}.\n</td></tr>"
        for t in things(count, seed)
    )
    html = (
        "<html><head><title>Listings</title></head><body><h1>Southwest London</h1>"
        f"<table border=1 width=100%>{rows}</table><p><address>An agency</address></body></html>"
    )
    return HtmlResponse(f"https://agency.example/{seed}", body=html, encoding="utf-8")


def sample():
    return [fig_2(4, 1), fig_2(6, 2), fig_2(2, 3)]


def test_the_grammar_has_a_repeated_row_with_an_optional_picture():
    start, row, picture = str(induce(sample()).grammar).splitlines()
    assert "table tbody T /tbody /table" in start
    assert row.startswith("T -> T T | tr td U b text /b br text br text /td /tr  [")
    assert picture == "U -> e | img br  [0.5, 0.5]"


def test_the_quality_curve_falls():
    curve = induce(sample()).curve
    assert curve[0][0] == "initial"
    assert curve[-1][1] < curve[0][1]


def test_a_missing_picture_moves_nothing():
    records = induce(sample()).extract(fig_2(5, 4))
    assert [(r["price"], "image" in r) for r in records] == [(t.area * 1000, t.n % 2 == 1) for t in things(5, 4)]


def test_the_wrapper_is_the_same_whatever_the_hash_seed():
    code = (
        "from example_project.demo_sites import Agency, generate_homes; from scrapy.http import HtmlResponse;"
        "from scrapy_gi import induce; site = Agency(generate_homes(40));"
        "pages = lambda html: [HtmlResponse(f'http://a.example/{n}', body=html(n), encoding='utf-8') for n in (1, 2)];"
        "print(induce(pages(site.list_page)).to_json(), induce(pages(site.detail_page)).to_json())"
    )
    runs = [
        subprocess.Popen(
            [sys.executable, "-c", code], env={**os.environ, "PYTHONHASHSEED": seed}, stdout=subprocess.PIPE
        )
        for seed in "12"
    ]
    first, second = (run.communicate()[0] for run in runs)
    assert b"price" in first
    assert first == second

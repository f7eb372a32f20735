import pytest

from scrapy_gi.documents.html import parse
from scrapy_gi.template.records.no_results import Notice, notice_before


@pytest.mark.parametrize(
    ("before", "notice"),
    [
        ("<p>No results found.</p>", Notice.PLAIN),
        ("<p>Found <b>0</b> results</p>", Notice.PLAIN),
        ("<h1>We couldn’t find anything</h1><h2>Best sellers</h2>", Notice.WITH_OFFER),
        ("<p>Leider keine Treffer.</p><h3>Das könnte Ihnen gefallen</h3>", Notice.WITH_OFFER),
        ("<p>抱歉没有找到相关商品</p><h3>为您推荐</h3>", Notice.WITH_OFFER),
        ("<h2>Popular</h2><p>No results</p>", Notice.PLAIN),
        ("<p>10 results</p><a>Recommended</a>", Notice.NONE),
        ("<h1>Piano items</h1>", Notice.NONE),
        ('<div style="display: none"><p>No results. You may like</p></div>', Notice.NONE),
        ("<select><option>No results</option></select><script>say('no results')</script>", Notice.NONE),
        (f"<p>No results</p><p>{'A long introduction. ' * 30}</p>", Notice.NONE),
    ],
)
def test_the_notice_before_a_list(before, notice):
    assert notice_before(parse(f"{before}<ul><li>Kettle</li><li>Stool</li></ul>").select_one("li")) == notice

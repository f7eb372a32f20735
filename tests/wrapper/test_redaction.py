import pytest
from scrapy.http import HtmlResponse

from scrapy_gi import Wrapper, induce
from scrapy_gi.tools.report import report_html
from scrapy_gi.wrapper.redaction import redacted
from tests.crawl import shop

SECRET = "Zq7xK2mWp9Lr4TnB8vYc5HdE"
FORMS = [
    "https://shop.example/p/{}?sid=SECRET",
    "https://shop.example/p/{}?a=1&odd=SECRET#top",
    "https://shop.example/p/{};jsessionid=SECRET",
    "https://shop.example/p/{}#access_token=SECRET",
    "https://shop.example/(S(SECRET))/p/{}",
    "https://shop.example/feeds/SECRET/p/{}",
    "https://me:SECRET@shop.example/p/{}",
    "https://shop.example/p/{}?back=%2Flist%3Fkey%3DSECRET",
]


@pytest.mark.parametrize("form", FORMS)
def test_no_secret_reaches_a_wrapper_file_or_a_report(form):
    url = form.replace("SECRET", SECRET).format
    cards = [shop.card(n, f'<a href="{url("help")}">Help</a>', url(n)) for n in shop.numbers(1)]
    response = HtmlResponse(url("list"), body=shop.listing(1, cards=cards), encoding="utf-8")
    wrapper = induce([response])
    assert SECRET[:6] not in wrapper.to_json().decode() + report_html(wrapper, [response])
    records = Wrapper.from_json(wrapper.to_json()).extract(response)
    assert (records, len(records)) == (wrapper.extract(response), shop.PER_PAGE)


@pytest.mark.parametrize(
    "text",
    ["https://shop.example/flats/two-rooms-in-york-2024?page=2&q=big%20garden&author=ann", "Is x=1? Yes; y=2 & more"],
)
def test_plain_addresses_and_text_stay_as_they_are(text):
    assert redacted(text) == text

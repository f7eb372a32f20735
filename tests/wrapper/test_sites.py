import pytest

from scrapy_gi.wrapper.sites import site_of


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://www.example.com/flats?page=2", "example.com"),
        ("HTTP://user:secret@WWW.Example.COM.:8080/", "example.com"),
        ("http://shop.example.com", "shop.example.com"),
        ("http://www2.example.com", "www2.example.com"),
        ("http://[::1]:8000/", "::1"),
        ("http://[broken/", ""),
        ("file:///saved/page.html", ""),
    ],
)
def test_a_site_is_the_host_without_www(url, site):
    assert site_of(url) == site

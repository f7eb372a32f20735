"""Whether a response is a page, JSON or XML. Its body decides, since servers often state a wrong type."""

import re

from scrapy.http import HtmlResponse, Response, TextResponse

#: What may come before the value: a guard against other sites' scripts, and then a callback or a variable.
JSON_OPENING = re.compile(
    r"[\s\ufeff]*+(?:\)\]\}',?|while\s*\(1\);|for\s*\(;;\);|\{\}\s*&&|/\*\*/)?\s*+"
    r"(?:(?:typeof [^&]{1,200}&&\s*)?[\w$.]{1,200}\s*\(|(?:(?:var|let|const) )?[\w$.]{1,200}\s*=)?\s*(?=[\[{])"
)
#: JSON that was encoded twice, or that a browser has put into a page of its own, as scrapy-playwright gets it.
SHOWN_JSON = re.compile(r"""\s*+(?=")(?=.[\[{])|<html><head>(?:<meta [^>]*>)*</head><body><pre[^>]*>(?=[\[{])""")
_FIRST_TAG = re.compile(r"[\s\ufeff]*(<\?xml)?(?:<!--.*?(?:-->|\Z)|[^<]++|<[?!])*+<([\w:.-]+)", re.DOTALL)
FEED_TAGS = ("rss", "feed", "rdf:RDF")
_NO_DATA_TAGS = ("html", "head", "body", "svg", "urlset", "sitemapindex")


def format_of(response: TextResponse) -> str:
    """One of "json", "xml" and "html", by how the body starts."""
    start = response.text[:2000]
    if JSON_OPENING.match(start) or SHOWN_JSON.match(start):
        return "json"
    first = _FIRST_TAG.match(response.text)
    if first is None or first[2] in _NO_DATA_TAGS or (first[2] not in FEED_TAGS and "<html" in start.lower()):
        return "html"
    is_stated = b"xml" in (response.headers.get(b"Content-Type") or b"").partition(b";")[0].replace(b"xhtml+xml", b"")
    return "xml" if first[2] in FEED_TAGS or first[1] or is_stated else "html"


def is_readable(response: Response) -> bool:
    """Whether the response is a page, JSON or XML. A sitemap holds no records, and is none of these."""
    return isinstance(response, HtmlResponse) or (isinstance(response, TextResponse) and format_of(response) != "html")

"""Trying the rules, selectors and examples of the settings at start-up, where a mistake costs nothing yet."""

from scrapy.http import HtmlResponse

from scrapy_gi.crawl.options import Options
from scrapy_gi.errors import GIError
from scrapy_gi.wrapper.pagination import next_page


def check_hints(options: Options) -> None:
    places = {"GI_RULES or GI_STRATEGY": options.default} | {f"GI_SITES[{n!r}]": s for n, s in options.sites.items()}
    for where, site in places.items():
        try:
            if site.hints:
                from scrapy_gi.wrapper.induce import induce

                induce([], **site.hints)
            if site.next_link:
                next_page(HtmlResponse("http://localhost/", body=b"<p>"), selector=site.next_link)
        except (GIError, OSError, ValueError) as error:
            raise GIError(f"{where}: {error}") from error

"""Checking the settings at start-up, before anything is crawled. Code is imported only for those that are set."""

from collections.abc import Iterator

from scrapy.http import HtmlResponse
from scrapy.settings import BaseSettings
from scrapy.utils.asyncio import is_asyncio_available

from scrapy_gi.crawl.options import SETTINGS, Options, SiteOptions, suggest
from scrapy_gi.errors import GIError


def check(settings: BaseSettings, options: Options) -> None:
    if not is_asyncio_available():
        raise GIError("scrapy-gi needs asyncio. Remove the TWISTED_REACTOR setting, to use Scrapy's default.")
    if "://" in str(settings.get("GI_STORE")):
        from scrapy_gi.crawl.stores import open_store

        open_store(settings)
    _check_site("GI_RULES or GI_STRATEGY", options.default)
    for name, site in options.sites.items():
        _check_site(f"GI_SITES[{name!r}]", site)


def _check_site(where: str, site: SiteOptions) -> None:
    try:
        if site.hints.keys() - {"fields"}:  # The fields were checked when they were read.
            from scrapy_gi.wrapper.induce import induce

            induce([], **site.hints)
        if site.next_link:
            from scrapy_gi.wrapper.pagination import next_page

            next_page(HtmlResponse("http://localhost/", body=b"<p>"), selector=site.next_link)
    except (GIError, OSError, ValueError) as error:
        raise GIError(f"{where}: {error}") from error


def cautions(settings: BaseSettings, options: Options, *, is_automatic: bool) -> Iterator[str]:
    """Warnings about settings that are valid but probably a mistake."""
    for name in map(str, settings):
        if name.startswith("GI_") and name not in SETTINGS:
            yield f"{name} is not a setting of scrapy-gi, and has no effect. {suggest(name, SETTINGS)}".strip()
    if is_automatic and 0 < settings.getint("CLOSESPIDER_PAGECOUNT_NO_ITEM") <= options.sample_pages + 1:
        yield "No item comes out while a site is sampled. Set CLOSESPIDER_PAGECOUNT_NO_ITEM well above GI_SAMPLE_PAGES."

"""The one line in a project's settings: ADDONS = {"scrapy_gi.Addon": 500}."""

from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings

from scrapy_gi.crawl.extension import Extension
from scrapy_gi.crawl.feeds import exporters
from scrapy_gi.crawl.middleware import Delivery, DownloadFailures, Middleware
from scrapy_gi.crawl.options import DEFAULTS, switch

_PROCESSOR = "scrapy_gi.crawl.processor.ItemProcessor"
#: Nearer to the spider than Scrapy's own middlewares, so that our requests get a depth and a Referer.
_MIDDLEWARE_PRIORITY = 1100
#: Nearer to the engine than any other middleware, so that they all see each item.
_DELIVERY_PRIORITY = -1_000_000


class Addon:
    def update_settings(self, settings: BaseSettings) -> None:
        if switch(settings, "GI_ENABLED") is False:
            raise NotConfigured("GI_ENABLED is False")
        for name, value in DEFAULTS.items():
            settings.set(name, value, "addon")
        settings.setdefault_in_component_priority_dict("SPIDER_MIDDLEWARES", Middleware, _MIDDLEWARE_PRIORITY)
        settings.setdefault_in_component_priority_dict("SPIDER_MIDDLEWARES", Delivery, _DELIVERY_PRIORITY)
        # With the lowest number, it sees only the failures that no other middleware has dealt with.
        settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", DownloadFailures, 0)
        settings.setdefault_in_component_priority_dict("EXTENSIONS", Extension, 0)
        # There is only one item processor, so ours stands in for the project's, at whatever priority that was set.
        if settings["ITEM_PROCESSOR"] != _PROCESSOR:
            settings.set("GI_WRAPPED_ITEM_PROCESSOR", settings["ITEM_PROCESSOR"], "addon")
            settings.set("ITEM_PROCESSOR", _PROCESSOR, settings.getpriority("ITEM_PROCESSOR") or "addon")
        exporters.install(settings)
        if settings.get("GI_DATABASE") or switch(settings, "GI_CHANGES"):
            from scrapy_gi.crawl.database import pipeline as database

            database.install(settings)

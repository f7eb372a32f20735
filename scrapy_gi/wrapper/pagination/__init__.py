"""Next-page links. They are found without a wrapper, because a serial crawl must move on while it is sampling."""

from scrapy_gi.wrapper.pagination.links import next_page
from scrapy_gi.wrapper.pagination.unfinished import stops_short

__all__ = ["next_page", "stops_short"]

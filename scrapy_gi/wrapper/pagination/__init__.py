"""Getting from one page of a list to the next. No wrapper is needed, so a crawl moves on while it is sampling."""

from scrapy_gi.wrapper.pagination.pagers import next_page, pager_of, stops_short

__all__ = ["next_page", "pager_of", "stops_short"]

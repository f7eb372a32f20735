"""A wrapper as a Scrapy spider that runs without scrapy-gi."""

from scrapy_gi.tools.export.agreement import paging_differences, record_differences, run_spider
from scrapy_gi.tools.export.spider import spider_source

__all__ = ["paging_differences", "record_differences", "run_spider", "spider_source"]

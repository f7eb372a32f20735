BOT_NAME = "property_search"
SPIDER_MODULES = ["property_search.spiders"]

# The one line that scrapy-gi needs.
ADDONS = {"scrapy_gi.Addon": 500}

# Manners, for when `-a url=...` points at someone else's site.
ROBOTSTXT_OBEY = True
AUTOTHROTTLE_ENABLED = True
AUTOTHROTTLE_START_DELAY = 1
CONCURRENT_REQUESTS_PER_DOMAIN = 1
DOWNLOAD_DELAY = 1

FEED_EXPORT_ENCODING = "utf-8"
FEED_MODE = "overwrite"
LOG_LEVEL = "INFO"

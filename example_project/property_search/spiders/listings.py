import scrapy

from demo_sites import SITES, Server, a_day_later


class ListingsSpider(scrapy.Spider):
    """A spider with no selector and no callback. All it does is choose its start URLs.

    scrapy crawl listings                      the bundled estate agent's site
    scrapy crawl listings -a site=register     the bundled second site; `-a site=both` crawls the two
    scrapy crawl listings -a site=portal       the bundled JSON API
    scrapy crawl listings -a site=front        the estate agent's site, from a home page
    scrapy crawl listings -a day=2             a bundled site on the next day
    scrapy crawl listings -a url=https://...   any other site
    """

    name = "listings"
    url = None
    site = "agency"
    day = "1"

    @classmethod
    def from_crawler(cls, crawler, *args, **kwargs):
        spider = super().from_crawler(crawler, *args, **kwargs)
        if spider.url:
            spider.start_urls = [spider.url if "://" in spider.url else f"https://{spider.url}"]
            return spider
        if spider.site not in (*SITES, "both"):
            raise ValueError(f"There is no bundled site {spider.site!r}. Choose {', '.join(SITES)} or both.")
        names = ["agency", "register"] if spider.site == "both" else [spider.site]
        sites = [SITES[name]() for name in names]
        if spider.day == "2":
            sites = [type(site)(a_day_later(site.homes)) for site in sites]
        spider.servers = [Server(site) for site in sites]
        spider.start_urls = [server.url for server in spider.servers]
        # These servers are ours, so there is no one to be gentle with.
        crawler.settings.setdict({"AUTOTHROTTLE_ENABLED": False, "DOWNLOAD_DELAY": 0}, "spider")
        return spider

    def closed(self, reason):
        for server in getattr(self, "servers", ()):
            server.close()

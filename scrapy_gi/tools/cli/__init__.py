"""The `scrapy gi` command line. Every `scrapy` command imports this package, so it imports nothing itself."""

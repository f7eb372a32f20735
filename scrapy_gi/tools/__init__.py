"""The `scrapy gi` commands. Every `scrapy` command imports this package, so it imports nothing itself."""

"""Deciding which pages to hold, when to learn and which wrapper reads a page.

A page goes to its `site`, whose `library` routes it to a `page_template`. If none fits, the site holds the page, and
the `learner` turns a group of held pages into a template. Nothing here calls Scrapy's engine.
"""

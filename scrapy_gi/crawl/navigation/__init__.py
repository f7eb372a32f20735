"""The requests that a crawl makes by itself: next pages and detail pages."""

"""All that touches a running crawl."""

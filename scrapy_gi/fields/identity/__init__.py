"""A record's `record_id`: the site's own id for it, else its URL without volatile parts, else a digest of its values.

An id has to differ between records and be the same on the next crawl, so it never rests on a price or a position.
`learning` chooses how a template's ids are made, and `record_id` makes them.
"""

from scrapy_gi.fields.identity.lasting_urls import lasting_url
from scrapy_gi.fields.identity.learning import infer_identity
from scrapy_gi.fields.identity.record_id import Identity, identifier, tell_apart

__all__ = ["Identity", "identifier", "infer_identity", "lasting_url", "tell_apart"]

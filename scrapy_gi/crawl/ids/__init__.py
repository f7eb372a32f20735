"""Giving each record of a crawl an id that no other has, and that it keeps from one crawl to the next."""

"""The SQLite database that GI_DATABASE switches on, and the feed of changes that GI_CHANGES makes from it.

`schema` has the tables. `listings` and `recognition` note each record as it is extracted, and `archive` stores it after
the project's pipelines. `change_feed` stands between the two, and `coverage` says when a missing record is gone.
`tracker` calls them all as a crawl goes on, and `writer` puts their writes into batches.
"""

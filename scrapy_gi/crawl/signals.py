"""The signals that a crawl sends. docs/settings.md lists their arguments."""

wrapper_learned = object()
drift_detected = object()
wrapper_relearned = object()
site_empty = object()
stopped_short = object()

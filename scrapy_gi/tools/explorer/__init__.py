"""The dynamic-query tool of Hong & Clark's Fig. 4, as one HTML file that works offline."""

import html
from pathlib import Path

from scrapy_gi.errors import GIError
from scrapy_gi.tools.explorer.loading import read_source
from scrapy_gi.tools.explorer.views import views_of
from scrapy_gi.tools.single_page import resource, single_page

__all__ = ["write_explorer"]

_SCRIPTS = ("address", "model", "filters", "search", "axes", "plot", "table", "record", "downloads", "main")


def write_explorer(source: Path, output: Path) -> int:
    """Write the explorer for a JSON, JSON Lines or CSV feed, or a GI_DATABASE. Returns the number of records.

    Raises GIError, with one line that names the cause.
    """
    records, types = read_source(source)
    views = views_of(records, types)
    if not views[0]["columns"]:
        raise GIError(f"{source} holds no records.")
    if output.exists() and output.samefile(source):
        raise GIError(f"{output} is the file to explore, and would be overwritten. Name another output.")
    script = resource(__name__, *(f"{name}.js" for name in _SCRIPTS))
    page = single_page(__name__, script, views, title=html.escape(source.name))
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text(page, encoding="utf-8", errors="backslashreplace")
    except OSError as error:
        raise GIError(f"{output} can't be written: {error.strerror}") from None
    return len(records)

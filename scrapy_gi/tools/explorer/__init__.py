"""The dynamic-query tool of Hong & Clark's Fig. 4, as one HTML file that works offline."""

import base64
import hashlib
import html
import json
from importlib.resources import files
from pathlib import Path
from string import Template

from scrapy_gi.errors import GIError
from scrapy_gi.tools.explorer.loading import read_source
from scrapy_gi.tools.explorer.views import views_of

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
    script = "\n".join(_resource(f"{name}.js") for name in _SCRIPTS)
    # Should scraped text ever get into the markup, the browser would still run only this script and load nothing.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = Template(_resource("page.html")).substitute(
        policy=f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; base-uri 'none'",
        title=html.escape(source.name),
        style=_resource("page.css"),
        data=json.dumps(views, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
    )
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise GIError(f"{output} can't be written: {error.strerror}") from None
    return len(records)


def _resource(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")

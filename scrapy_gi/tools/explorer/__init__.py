"""The dynamic-query tool of Hong & Clark's Fig. 4, as one HTML file that works offline."""

import base64
import hashlib
import html
import json
from importlib.resources import files
from pathlib import Path
from string import Template

from scrapy_gi.errors import GIError
from scrapy_gi.tools.explorer.columns import describe
from scrapy_gi.tools.explorer.sources import read_source

__all__ = ["write_explorer"]

_SCRIPTS = ("model.js", "filters.js", "plot.js", "table.js", "main.js")


def write_explorer(source: Path, output: Path) -> int:
    """Write the explorer for a JSON, JSON Lines or CSV feed, or a GI_DATABASE. Returns the number of records.

    Raises GIError, with one line that names the cause.
    """
    scripts = [*_plotting_library(), "\n".join(map(_resource, _SCRIPTS))]
    records, types = read_source(source)
    data = describe(records, types)
    if not data["columns"]:
        raise GIError(f"{source} holds no records.")
    if output.exists() and output.samefile(source):
        raise GIError(f"{output} is the file to explore, and would be overwritten. Name another output.")
    # Should scraped text ever get into the markup, the browser would still run only these scripts and load nothing.
    allowed = " ".join(f"'sha256-{base64.b64encode(hashlib.sha256(s.encode()).digest()).decode()}'" for s in scripts)
    page = Template(_resource("page.html")).substitute(
        policy=f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data:; base-uri 'none'",
        title=html.escape(source.name),
        style=_resource("page.css"),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        scripts="\n".join(f"<script>{script}</script>" for script in scripts),
    )
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise GIError(f"{output} can't be written: {error.strerror}") from None
    return len(records)


def _resource(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")


def _plotting_library() -> list[str]:
    try:
        from bokeh.resources import Resources
    except ImportError:
        raise GIError("The explorer draws with Bokeh. Install the `explorer` extra, or: pip install bokeh") from None
    return Resources(mode="inline", components=["bokeh", "bokeh-api"], log_level="warn").js_raw

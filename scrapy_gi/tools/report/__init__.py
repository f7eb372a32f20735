"""What a wrapper has learned, as one HTML file. Nothing from the crawled pages runs or loads in it."""

import base64
import hashlib
import json
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any

from scrapy.http import HtmlResponse

from scrapy_gi.tools.report.view import view_of
from scrapy_gi.wrapper.redaction import redacted
from scrapy_gi.wrapper.wrapper import Wrapper

__all__ = ["json_of", "page_html", "report_html"]


def report_html(wrapper: Wrapper, responses: Sequence[HtmlResponse], command: str = "scrapy gi edit") -> str:
    """`command` opens the same wrapper and pages in the editor."""
    view = view_of(responses, [wrapper.read(response) for response in responses])
    return page_html("showReport();", {**view, "command": redacted(command)}, connects_to="'none'")


def page_html(main_script: str, view: Any, *, connects_to: str) -> str:
    script = _resource("copy.js") + _resource("page.js") + main_script
    # The policy holds for the copy of the page too. It lets this one script run, and nothing be loaded.
    allowed = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Template(_resource("page.html")).substitute(
        policy=f"default-src 'none'; script-src 'sha256-{allowed}'; style-src 'unsafe-inline'; img-src data:; "
        f"connect-src {connects_to}; base-uri 'none'; form-action 'none'",
        style=_resource("page.css"),
        marks=_resource("marks.css"),
        view=json_of(view),
        script=script,
    )


def json_of(view: Any) -> str:
    """JSON that can stand inside a script element."""
    return json.dumps(view, ensure_ascii=False).replace("<", "\\u003c")


def _resource(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")

"""What a wrapper has learned, as one HTML file. Nothing from the crawled pages runs or loads in it."""

from collections.abc import Sequence
from typing import Any

from scrapy.http import HtmlResponse

from scrapy_gi.tools.report.view import view_of
from scrapy_gi.tools.single_page import resource, single_page
from scrapy_gi.wrapper.redaction import redacted
from scrapy_gi.wrapper.wrapper import Wrapper

__all__ = ["page_html", "report_html"]


def report_html(wrapper: Wrapper, responses: Sequence[HtmlResponse], command: str = "scrapy gi edit") -> str:
    """`command` opens the same wrapper and pages in the editor."""
    view = view_of(responses, [wrapper.read(response) for response in responses])
    return page_html("showReport();", {**view, "command": redacted(command)})


def page_html(main_script: str, view: Any = None, allowed: str = "") -> str:
    script = resource(__name__, "copy.js", "page.js") + main_script
    return single_page(__name__, script, view, allowed=allowed, marks=resource(__name__, "marks.css"))

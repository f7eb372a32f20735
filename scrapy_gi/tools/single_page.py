"""A web page in one file, which runs its own script and loads nothing."""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template
from typing import Any


def single_page(package: str, script: str, data: Any, *, allowed: str = "", **parts: str) -> str:
    """The package's page.html and page.css, filled in. `allowed` has more directives for the page's policy."""
    # Should scraped text ever get into the markup, the browser would still run only this script and load nothing.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Template(resource(package, "page.html")).substitute(
        policy=f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; img-src data:; "
        f"base-uri 'none'; form-action 'none'; {allowed}",
        style=resource(package, "page.css"),
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        **parts,
    )


def resource(package: str, *names: str) -> str:
    return "\n".join(files(package).joinpath(name).read_text("utf-8") for name in names)

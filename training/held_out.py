"""An `induce` for scorers, which gives each saved site the weights that were fitted without it.

CORPUS names the folder of saved sites, and FOLDS the one that `python -m training.fit --folds` wrote.
"""

from __future__ import annotations

import json
import os
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

from scrapy.http import TextResponse

import scrapy_gi
from scrapy_gi.fields.meaning import weights
from scrapy_gi.wrapper.wrapper import Wrapper
from training.labels import fold_of


@cache
def _sites() -> dict[str, str]:
    """Each site's id, by the address of its first page."""
    sites = (json.loads(path.read_bytes()) for path in Path(os.environ["CORPUS"]).glob("*/site.json"))
    return {TextResponse(site["pages"][0]["url"]).url: site["id"] for site in sites}


@cache
def _weights(fold: int) -> weights.Weights:
    return weights.Weights(json.loads((Path(os.environ["FOLDS"]) / f"{fold}.json").read_bytes()))


def induce(responses: list[TextResponse], **hints: Any) -> Wrapper:
    held_out = _weights(fold_of(_sites()[responses[0].url]))
    with patch.object(weights, "fitted", lambda: held_out):
        return scrapy_gi.induce(responses, **hints)

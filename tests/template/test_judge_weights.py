"""The judge's weights are what its training script gives."""

import pytest

from scrapy_gi.template.records.judge import DETAIL_WEIGHTS, LIST_WEIGHTS
from training.judge import fitted, saved_examples


def test_the_fit_reproduces_the_weights():
    tables = {"list": LIST_WEIGHTS, "detail": DETAIL_WEIGHTS}
    shipped = {(kind, name): weight for kind, table in tables.items() for name, weight in table.items()}
    assert fitted(saved_examples()) == pytest.approx(shipped, abs=0.11)

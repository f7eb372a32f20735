"""Wrapper files that commit c17c5f9 wrote open whole, and give the records that they gave then."""

import json
from pathlib import Path

import pytest

from scrapy_gi import Wrapper
from scrapy_gi.errors import WrapperFileError
from tests.wrapper.format_1.sites import SITES

FOLDER = Path(__file__).with_name("format_1")


def plain(records):
    return json.loads(json.dumps(list(map(dict, records)), default=str))


@pytest.mark.parametrize("site", SITES)
def test_the_records_are_the_same_even_after_saving_again(site):
    expected = list(map(json.loads, (FOLDER / f"{site.__name__}.jsonl").read_text("utf-8").splitlines()))
    wrapper = Wrapper.load(FOLDER / f"{site.__name__}.json")
    assert plain(wrapper.extract(site(4))) == expected != []
    assert plain(Wrapper.from_json(wrapper.to_json()).extract(site(4))) == expected


@pytest.mark.parametrize("site", SITES)
def test_nothing_that_the_file_says_is_lost(site):
    data = (FOLDER / f"{site.__name__}.json").read_bytes()
    written, wrapper = json.loads(data), Wrapper.from_json(Wrapper.from_json(data).to_json())
    assert wrapper.grammar.to_data() == written["productions"]
    assert list(map(list, wrapper.curve)) == written["curve"]
    assert wrapper.notes == written["notes"]
    assert [each.name for each in wrapper.fields] == [each["name"] for each in written["fields"]]
    assert [each.scope for each in wrapper.alternatives] == [each["scope"] for each in written.get("alternatives", ())]
    assert sorted(slot.id for slot in wrapper.plan.slots) == sorted(slot["id"] for slot in written["plan"]["slots"])


@pytest.mark.parametrize("plan", [7, {"slots": [3]}, {"slots": [{"id": 0}]}, {"slots": [{"id": 0, "path": "p"}]}])
def test_a_broken_plan_is_refused(plan):
    with pytest.raises(WrapperFileError, match="not a valid wrapper file"):
        Wrapper.from_json(json.dumps({"format_version": 1, "plan": plan}).encode())

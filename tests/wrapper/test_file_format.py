"""Wrapper files: what is saved comes back whole, and what is tampered with runs no code."""

import json
import random

import pytest

from scrapy_gi import Wrapper, induce
from scrapy_gi.errors import WrapperFileError
from tests.template.pages import card, listing, things


def homes(seed):
    def extra(t):
        facts = f"<li>{t.rooms} rooms</li>" * (t.n % 3 > 0) + f"<li>{t.area} m²</li>"
        tags = "".join(f"<i>{tag}</i>" for tag in t.tags)
        return f'<ul>{facts}</ul><div class="tags">{tags}</div><p>{t.name}<br>{t.day}</p>'

    return listing(card(thing, extra(thing)) for thing in things(12, seed))


@pytest.fixture(scope="module")
def wrapper():
    return induce([homes(0)])


def test_a_saved_wrapper_is_the_same(wrapper, tmp_path):
    wrapper.save(tmp_path / "w.json")
    loaded = Wrapper.load(tmp_path / "w.json")
    assert (loaded.source, str(loaded.grammar)) == (wrapper.source, str(wrapper.grammar))
    assert loaded.extract(homes(1)) == wrapper.extract(homes(1)) != []
    assert [path.name for path in tmp_path.iterdir()] == ["w.json"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(wrapper, encoding):
    data = wrapper.to_json().decode().replace("\n", "\r\n").encode(encoding)
    assert Wrapper.from_json(data).fields == wrapper.fields


def test_the_last_field_can_be_deleted_by_hand(wrapper):
    text = wrapper.to_json().decode()
    end = text.index("\n],")
    edited = text[: text.rindex("\n  {", 0, end)] + text[end:]
    assert Wrapper.from_json(edited.encode()).fields == wrapper.fields[:-1]


def first_value(data):
    return data["productions"]["record"]["children"][0]["values"][0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data.update(format_version=3), "newer scrapy-gi"),
        (lambda data: data.pop("format_version"), "no format_version"),
        (lambda data: data["fields"][1].update(name="title"), "two fields are named 'title'"),
        (lambda data: data["fields"][0].update(type="colour"), r"\$\.fields\[0\]\.type"),
        (lambda data: data["fields"][0].update(slots=[999]), "slots that the grammar has"),
        (lambda data: data["productions"].update(anchor="div >>> ["), "not a valid wrapper file"),
        (lambda data: data.update(productions={}), "slots that the grammar has"),
        (lambda data: first_value(data).update(probability=7), "a probability"),
        (lambda data: first_value(data)["slot"].update(reader="exec"), "reader"),
        (lambda data: first_value(data)["slot"].update(id="1; exit()"), "Expected `int`"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(wrapper, tmp_path, change, cause):
    data = json.loads(wrapper.to_json())
    change(data)
    (tmp_path / "w.json").write_text(json.dumps(data))
    with pytest.raises(WrapperFileError, match=f"w.json: .*{cause}"):
        Wrapper.load(tmp_path / "w.json")


def places(value):
    for key, member in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(member, dict | list) and key not in ("notes", "around", "curve", "samples"):
            yield from places(member)


def test_a_tampered_file_is_refused_or_harmless(wrapper, tmp_path):
    trap = tmp_path / "ran"
    code = f"__import__('pathlib').Path({str(trap)!r}).touch()"
    values = [f"{q}\n{code}\n{q}" for q in ("", "'", '"')] + [
        f"' + {code} + '",
        "{0.__class__}",
        "",
        -1,
        10**30,
        None,
        [],
    ]
    rng, loaded = random.Random(0), 0
    for _ in range(400):
        data = json.loads(wrapper.to_json())
        holder, key = rng.choice(list(places(data)))
        holder[key] = rng.choice(values)
        try:
            tampered = Wrapper.from_json(json.dumps(data).encode())
        except WrapperFileError:
            continue
        loaded += 1
        tampered.read(homes(1)).unmatched()
    assert loaded > 20
    assert not trap.exists()

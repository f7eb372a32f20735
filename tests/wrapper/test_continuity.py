import re
from dataclasses import replace
from decimal import Decimal
from functools import cache

import pytest

from scrapy_gi import Wrapper, induce
from scrapy_gi.wrapper.continuity import carry_over, remember
from tests.wrapper.estate import DESIGNS, cards, hashed, homes, response

REDESIGNS = [("cards", name) for name in DESIGNS if name != "cards"]
REDESIGNS += [("table", "cards"), ("table", "hashed classes"), ("hashed classes", "reworded")]
GONE = {"field removed": "address", "field replaced": "agent"}


@cache
def learned(design, page):
    return remember(induce([response(homes(number), DESIGNS[design]) for number in (page, page + 1)]))


def saved(wrapper):
    return Wrapper.from_json(wrapper.to_json())


def extract(wrapper, design):
    return [dict(record) for record in wrapper.extract(response(homes(9), DESIGNS[design]))]


def edited(wrapper, **changes):
    """The wrapper as a user might leave it: a dict changes a field, and None drops it."""
    assert changes.keys() <= {field.name for field in wrapper.fields}
    kept = [field for field in wrapper.fields if changes.get(field.name, {}) is not None]
    return saved(replace(wrapper, fields=tuple(replace(field, **changes.get(field.name, {})) for field in kept)))


def name_of(record, value):
    (name,) = (name for name in record if record[name] == value)
    return name


@pytest.mark.parametrize(("before", "after"), REDESIGNS)
def test_values_keep_their_names_and_types(before, after):
    old = saved(learned(before, 1))
    expected = extract(old, before)
    gone = name_of(expected[0], homes(9)[0][GONE[after]]) if after in GONE else None
    records = extract(carry_over(old, learned(after, 5)), after)
    assert len(expected) == 12
    assert len(expected[0]) >= 13
    for record, earlier in zip(records, expected, strict=True):
        assert {name: record.get(name) for name in earlier} == earlier | ({gone: None} if gone else {})
        assert type(record["price"]) is Decimal


@pytest.mark.parametrize("design", ["field added", "field replaced"])
def test_a_new_field_is_kept_under_a_new_name(design):
    old = learned("cards", 1)
    record = extract(carry_over(old, learned(design, 5)), design)[0]
    assert name_of(record, homes(9)[0]["tenure"]) not in old.item_class.fields


@pytest.mark.parametrize("design", ["cards", "table", "reordered and hashed"])
def test_edits_outlast_two_redesigns(design):
    wrapper = edited(
        learned("cards", 1),
        price={"name": "asking"},
        title={"name": "description"},
        description={"name": "title"},
        area={"type": "text"},
        agent=None,
    )
    expected = extract(wrapper, "cards")
    assert expected[0]["area"] == homes(9)[0]["area"]
    for step, page in ((design, 3), ("hashed classes", 5)):
        wrapper = saved(carry_over(wrapper, learned(step, page)))
        assert extract(wrapper, step) == expected


def test_a_field_that_returns_has_its_old_name_and_a_dropped_one_stays_dropped():
    old = learned("cards", 1)
    address = name_of(extract(old, "cards")[0], homes(9)[0]["address"])
    wrapper = edited(old, **{address: {"name": "where"}, "agent": None})
    expected = extract(wrapper, "cards")
    for design, page in (("field removed", 3), ("field replaced", 5), ("hashed classes", 7)):
        wrapper = saved(carry_over(wrapper, learned(design, page)))
    assert extract(wrapper, "hashed classes") == expected


@pytest.mark.parametrize("note", [None, ["{"], 7])
def test_names_carry_over_without_the_note(note):
    old = replace(edited(learned("cards", 1), price={"name": "asking"}), notes={"learned": note})
    assert extract(carry_over(old, learned("table", 5)), "table") == extract(old, "cards")


def test_records_without_a_link_keep_their_ids_through_a_rename_and_a_redesign():
    def unlinked(page, design):
        plain = response(homes(page), DESIGNS[design])
        return plain.replace(body=re.sub(r"</?a\b[^>]*>|<img[^>]*>", "", plain.text))

    def ids(wrapper, design):
        return [record["record_id"] for record in wrapper.extract(unlinked(9, design))]

    old = induce([unlinked(1, "cards")])
    renamed = remember(edited(old, title={"name": "home"}))
    new = carry_over(renamed, induce([unlinked(2, "field added")]))
    assert len(set(ids(old, "cards"))) == 12
    assert ids(old, "cards") == ids(renamed, "cards") == ids(new, "field added")


def test_the_order_of_day_and_month_is_remembered():
    def dated(page, days):
        return [home | {"date": f"{n % 12 + 1:02}/{days[n % 3]:02}/2024"} for n, home in enumerate(homes(page))]

    old = induce([response(dated(1, (14, 25, 3)))])
    redesigned = response(dated(2, (4, 5, 6)), lambda homes: cards(homes, name=hashed))
    assert carry_over(old, induce([redesigned])).extract(redesigned)[0]["date"].isoformat() == "2024-01-04"


def test_the_parts_of_a_group_keep_their_names():
    def with_rooms(page, name):
        room = '<span class="{}"><b class="{}">{} room</b><i class="{}">£{}</i></span>'
        kinds = ["Single", "Double", "Attic", "Garden"]
        listed = [
            home | {"rooms": "".join(
                room.format(name("room"), name("kind"), kinds[(n + k) % 4], name("rent"), 300 + 17 * n + k)
                for k in range(2 + n % 3)
            )}
            for n, home in enumerate(homes(page))
        ]  # fmt: skip
        return response(listed, lambda homes: cards(homes, ("address", "rooms"), name=name, tag="div"))

    old = induce([with_rooms(1, str)])
    (group,) = (field for field in old.fields if field.type == "group")
    old = edited(old, **{group.name: {"parts": tuple(replace(p, name=f"my_{p.name}") for p in group.parts)}})
    new = carry_over(old, induce([with_rooms(2, hashed)]))
    assert new.extract(with_rooms(3, hashed)) == old.extract(with_rooms(3, str))


def test_new_settings_may_name_and_type_all_that_the_user_left_alone():
    old = edited(learned("cards", 1), price={"name": "asking"}, agent=None)
    new = edited(learned("cards", 5), bedrooms={"name": "beds"}, area={"type": "text"})
    expected = edited(new, price={"name": "asking"}, agent=None)
    chosen = {"confidence": 1.0, "evidence": ("you chose it",)}
    fields = tuple(replace(each, **chosen) if each.name == "asking" else each for each in expected.fields)
    assert carry_over(old, new, edits_only=True).fields == fields

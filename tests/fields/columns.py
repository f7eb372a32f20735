"""Building samples, and running fields over them as the extractor does."""

from scrapy_gi.fields import Column, Sample, filler, infer_fields

TITLES = ["Blue lamp", "Oak table", "Wool rug", "Pine shelf", "Tall mirror", "Low stool"]


def column(values, kind="text", path="span", **evidence):
    """`path` is the element and its ancestors, outwards: "span.price div.card"."""
    steps = [step.split(".") for step in f"{path} li".split()]
    tags, names = tuple(step[0] for step in steps), tuple(tuple(step[1:]) for step in steps)
    return Column(-1, kind, list(values), tags, names, **evidence)


def sample(*columns, url="https://example.com/list", **details):
    for slot, each in enumerate(columns):
        each.slot = slot
    return Sample(list(columns), [url] * len(columns[0].values), **details)


def titles(count=6):
    return column(TITLES[:count], path="h2")


def convert(fields, raw):
    """An item from a dict of slots' values."""
    item = {}
    for field in fields:
        if value := next(filter(None, map(raw.get, field.slots)), None):
            if fill := filler(field):
                fill(value, item)
            else:
                item[field.name] = value
    return item


def extract(*columns, **details):
    fields = infer_fields(sample(*columns, **details))
    return [convert(fields, {each.slot: each.values[row] for each in columns}) for row in range(len(columns[0].values))]


def names(*columns, **details):
    return [field.name for field in infer_fields(sample(*columns, **details))]


def field_of(values, path="span", label="", **details):
    """The field that a lone column becomes."""
    return infer_fields(sample(column(values, path=path, label=label), **details))[0]

"""Free text is one value, like siblings are one list, and look-alike facts are fields of their own."""

import random

import pytest

from scrapy_gi import induce
from tests.template.pages import WORDS, card, has_column, link, listing, things

FEATURES = "Garden Garage Lift Balcony Pool Sauna Cellar Terrace Parking Furnished Fireplace Gym".split()


def learned(write, count=30):
    """What was written for each record of a page that the sample didn't have, and the records."""
    rng = random.Random(3)
    sample, later = ([write(thing, rng) for thing in things(count, seed)] for seed in (1, 2))
    wrapper = induce([listing(html for html, _ in sample)])
    return [data for _, data in later], [dict(each) for each in wrapper.extract(listing(html for html, _ in later))]


def sentence(rng, most=16):
    return " ".join(rng.choices(WORDS, k=rng.randint(most // 3, most))).capitalize() + "."


BLOCKS = [
    *["<p{c}>{0}</p>"] * 5,
    '<p{c}>{0} <a href="/elsewhere">{1}</a> <b>{2}</b></p>',
    "<h3{c}>{0}</h3>",
    "<ul{c}><li>{0}</li><li>{1}</li><li>{2}</li></ul>",
    "<blockquote><p>{0}</p></blockquote>",
    '<pre class="code"><span class="k">{0}</span> <span class="n">{1}</span></pre>',
    '<figure class="wide"><img src="/a.png"><figcaption>{0}</figcaption></figure>',
]


@pytest.mark.parametrize("around", ['<div class="content">{}</div>', "{}"], ids=["wrapped", "unwrapped"])
@pytest.mark.parametrize(("classes", "most"), [("", 16), (' class="block"', 16), ("", 6)])
def test_a_rich_body_is_one_value(around, classes, most):
    def post(thing, rng):
        blocks = [BLOCKS[0], *rng.choices(BLOCKS, k=rng.randint(0, 5)), BLOCKS[0]]
        texts = [[sentence(rng, most) for _ in range(block.count("{") - block.count("{c}"))] for block in blocks]
        body = "".join(block.format(*each, c=classes) for block, each in zip(blocks, texts, strict=True))
        html = f'<article><h3>{link(thing)}</h3>{around.format(body)}<p class="date">{thing.day}</p></article>'
        return html, " ".join(text for each in texts for text in each)

    bodies, records = learned(post)
    assert has_column(records, bodies)
    assert len({name for record in records for name in record} - {"record_id", "page_url"}) == 4


@pytest.mark.parametrize("step", ["<li>{}</li>", "<p>{}</p>"])
def test_as_many_steps_in_each_record_are_one_value(step):
    def recipe(thing, rng):
        steps = [sentence(rng, 30) for _ in range(4)]
        return f"<article><h3>{link(thing)}</h3><ol>{''.join(map(step.format, steps))}</ol></article>", steps

    steps, records = learned(recipe)
    assert has_column(records, steps) or has_column(records, list(map(" ".join, steps)))


def test_bare_lines_after_a_paragraph_stay_fields():
    def write(thing, rng):
        owner = thing.name if thing.n % 3 else None
        lines = [thing.text, owner, thing.day, *[sentence(rng)] * (thing.n % 2)]
        return f"<article><h3>{link(thing)}</h3>{''.join(f'<p>{line}</p>' for line in lines if line)}</article>", owner

    owners, records = learned(write)
    assert has_column(records, owners)


@pytest.mark.parametrize(
    ("chip", "lengths"),
    [
        ('<span class="badge">{0}</span>', (3, 3)),
        ("<span>{0}</span>", (1, 2)),
        ('<span class="badge badge-{0}">{0}</span>', (1, 5)),
        ('<span class="badge {1}">{0}</span>', (1, 4)),
        ('<a href="/tag/{0}">{0}</a>', (4, 4)),
    ],
)
def test_like_siblings_are_one_list(chip, lengths):
    def write(thing, rng):
        chosen = rng.sample(FEATURES, rng.randint(*lengths))
        chips = "".join(chip.format(each, rng.choice(["red", "green", "blue"])) for each in chosen)
        return card(thing, f"<div>{chips}</div>"), chosen

    chosen, records = learned(write)
    assert has_column(records, chosen)


def test_the_teams_of_a_match_are_two_fields():
    def write(thing, rng):
        teams = rng.sample(FEATURES[:5], 2)
        return card(thing, "<div><span>{}</span><span>{}</span></div>".format(*teams)), teams

    teams, records = learned(write)
    assert has_column(records, [home for home, _ in teams])


def with_chips(thing, texts):
    return card(thing, "<div>" + "".join(f'<span class="chip">{text}</span>' for text in texts if text) + "</div>")


def test_facts_among_tags_are_fields_beside_the_list():
    def write(thing, rng):
        tags = rng.sample(FEATURES, rng.randint(3, 7))
        return with_chips(thing, [f"{thing.area} m²", f"{thing.rooms} Zimmer", *tags]), (thing.area, thing.rooms, tags)

    rows, records = learned(write)
    assert all(has_column(records, list(column)) for column in zip(*rows, strict=True))


def test_facts_in_a_fixed_order_are_fields_though_some_are_left_out():
    def write(thing, rng):
        facts = [
            rng.choice(each) for each in (["Diesel", "Petrol"], ["Manual", "Automatic"], ["Van", "Saloon", "Estate"])
        ]
        facts = [fact if rng.random() < 0.8 else None for fact in facts]
        return with_chips(thing, [f"{thing.price},000 km", *facts]), facts

    rows, records = learned(write)
    assert all(has_column(records, list(column)) for column in zip(*rows, strict=True))


def test_an_empty_element_does_not_cut_a_text():
    def write(thing, rng):
        words = f"{thing.text} {thing.text}".split()
        marked = [rng.choice(['<i class="soft"></i>{}', "<b>{}</b>", *["{}"] * 12]).format(word) for word in words]
        html = f'<div class="hit"><h2>{link(thing)}</h2><div class="snippet">{" ".join(marked)}</div></div>'
        return html, " ".join(words)

    texts, records = learned(write)
    assert has_column(records, texts)


def test_facts_with_classes_of_their_own_keep_their_columns():
    def write(thing, rng):
        extra = rng.choice([("interior", rng.choice(["Furnished", "Bare"])), ("garden", f"{thing.price} m²")])
        facts = [("area", f"{thing.area} m²"), ("rooms", f"{thing.rooms} rooms"), extra]
        chips = "".join(f'<li class="fact fact--{name}">{value}</li>' for name, value in facts)
        return card(thing, f"<ul>{chips}</ul>"), extra[1] if extra[0] == "interior" else None

    interiors, records = learned(write)
    assert has_column(records, interiors)


def test_a_span_of_two_units_is_one_date_and_an_author_is_no_category():
    def write(thing, rng):
        age, topic = f"{rng.randint(2, 4)} years, {rng.randint(2, 11)} months ago", rng.choice(WORDS[:4])
        filed = f' in <a href="/blog/category/{topic}/">{topic.title()}</a>' * (thing.n % 4 > 0)
        byline = f'Posted by: <a href="/blog/author/{thing.id}/">{thing.name}</a>{filed} {age}'
        return card(thing, f"<h6>{byline}</h6>"), (thing.name, age)

    written, records = learned(write)
    assert [(record["author"], record["date"]) for record in records] == written

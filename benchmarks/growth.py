"""Learning and extracting one page of 2,000 records, and one of 20,000: `python -m benchmarks.growth`."""

from benchmarks.features import Shell
from benchmarks.speed import seconds
from benchmarks.stalls import table
from example_project.demo_sites import Agency, Portal, Register, generate_homes
from scrapy_gi import induce

HOMES = [home for home in generate_homes(24_000) if home.price]
PAGES = {
    "cards": lambda count: Agency(HOMES[:count], count).list_page(1),
    "table": lambda count: table(count)[0],
    "layout table": lambda count: Register(HOMES[:count], count).list_page(0),
    "JSON": lambda count: Portal(HOMES[:count], count).list_page(1),
    "embedded": lambda count: Shell(HOMES[:count], count).list_page(1),
}


def cost(page, count):
    def learn_and_extract(responses):
        assert len(induce(responses).extract(responses[0])) == count

    return seconds(learn_and_extract, [page(count).encode()])


if __name__ == "__main__":
    for name, page in PAGES.items():
        small, large = cost(page, 2000), cost(page, 20_000)
        print(f"{name:14}{small:6.2f} s {large:6.2f} s {large / small:5.1f} times", flush=True)

"""What the grammar search adds to the reading of lines of facts: `python benchmarks/lines.py CORPUS [SITE...]`.

CORPUS is as for benchmarks/export.py. Each text field of each list site is taken as a column of lines. Its grammar is
inferred with and without the search, and each way is scored by the facts that it puts into a part.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from scrapy.http import HtmlResponse

from scrapy_gi import induce
from scrapy_gi.fields.values.lines import parse_lines, split_line, symbol_of
from scrapy_gi.fields.values.pieces import LONGEST_MEAN, infer_line
from scrapy_gi.grammar import STRATEGIES


def columns(corpus, only):
    for path in sorted(corpus.glob("*/site.json")):
        site = json.loads(path.read_bytes())
        if site["kind"] != "list" or (only and path.parent.name not in only):
            continue
        pages = [
            HtmlResponse(page["url"], body=(path.parent / page["file"]).read_bytes(), encoding=page["encoding"])
            for page in site["pages"][:3]
        ]
        wrapper = induce(pages)
        records = [record for page in pages for record in wrapper.extract(page)]
        for name in (field.name for field in wrapper.fields if field.type == "text"):
            texts = [record[name] for record in records if name in record]
            if len(texts) > 1 and sum(map(len, texts)) <= LONGEST_MEAN * len(texts):
                yield texts


def main():
    totals = Counter()
    for texts in columns(Path(sys.argv[1]), sys.argv[2:]):
        with patch.dict(STRATEGIES, {"hill-climbing": lambda grammar, random: iter(())}):
            listed = infer_line(texts)
        if not (line := (searched := infer_line(texts)) or listed):
            continue
        facts = [fact for text in texts for fact in split_line(text, line.separators)]
        totals["columns"] += 1
        totals["columns whose parts differ"] += not (searched and listed and len(searched.parts) == len(listed.parts))
        totals["facts"] += len(facts)
        totals["facts of free text"] += sum(not symbol_of(fact) for fact in facts)
        for way, each in (("with the search", searched), ("without it", listed)):
            placed = [each.parts[at] for parts in parse_lines(each, texts) for at in parts] if each else []
            totals[f"placed {way}"] += len(placed)
            totals[f"placed {way}, in free parts"] += sum(not part.symbol for part in placed)
    for name, count in totals.items():
        print(f"{name:42} {count:6}")


if __name__ == "__main__":
    main()

"""rec-import and rec-export beside Miller and jq, which must both parse and print."""

import json
from itertools import cycle, islice
from pathlib import Path

from frame import Row


def rows(bench):
    count = bench.count(300_000)
    texts = islice(cycle(bench.sst2_test()), count)
    lines = (json.dumps({"sentence": text, "label": i % 2}) + "\n" for i, text in enumerate(texts))
    Path("in.jsonl").write_text("".join(lines))
    bench.shell("mlr --ijsonl --ocsv cat in.jsonl > in.csv")
    for work, source, target, name, peer in [
        ("CSV to JSON Lines", "csv", "jsonl", "Miller", "mlr --icsv --ojsonl cat"),
        ("JSON Lines to CSV", "jsonl", "csv", "Miller", "mlr --ijsonl --ocsv cat"),
        ("JSON Lines to CSV", "jsonl", "csv", "jq", "jq -r '[.sentence, .label] | @csv'"),
    ]:
        ours = bench.command(
            f"rec-import --text sentence --label label in.{source}"
            f" | rec-export --format {target} --fields text,label > out"
        )
        theirs = bench.command(f"{peer} in.{source} > out", repeat=2)
        yield Row(f"`rec-import`, `rec-export`: {work}, {count:,} rows", ours, name, theirs)

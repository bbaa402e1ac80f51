"""rec-import and rec-export beside Miller and jq, on SNLI's sentence pairs; then the other programs
that only move records."""

import csv
import io
import json
import shutil
from pathlib import Path

from corpus import lines_of, take
from frame import MissingDataError, Row

IMPORT = "rec-import --text sentence1,sentence2 --label gold_label"
AS_CSV = "--format csv --fields text,text2,label"


def write_rows(bench, name, count):
    header, *lines = lines_of(bench, "snli/test.tsv.gz")
    Path("rows.tsv").write_text("\n".join([header, *take(lines, count), ""]), encoding="utf-8")
    for form in "csv", "jsonl":
        bench.shell(f"mlr --itsv --o{form} cat rows.tsv > {name}.{form}")


def cells(output, target, columns):
    if target == "CSV":
        records = csv.DictReader(io.StringIO(output))
    else:
        records = map(json.loads, output.splitlines())
    return [[str(record[column]) for column in columns] for record in records]


def rows(bench):
    if not shutil.which("mlr"):
        raise MissingDataError("no mlr; install the package miller")
    count = bench.count(1_000_000)
    write_rows(bench, "few", 2000)
    write_rows(bench, "rows", count)
    for source, target, options, name, peer in [
        ("csv", "JSON Lines", "", "Miller", "mlr --icsv --ojsonl cat"),
        ("csv", "CSV", AS_CSV, "Miller", "mlr --csv cat"),
        ("jsonl", "CSV", AS_CSV, "Miller", "mlr --ijsonl --ocsv cat"),
        ("jsonl", "JSON Lines", "", "jq", "jq -c ."),
    ]:
        mine = bench.shell(f"{IMPORT} few.{source} | rec-export {options}")
        theirs = bench.shell(f"{peer} few.{source}")
        yield Row(
            f"`rec-import` and `rec-export`: {count:,} rows, {source} to {target}",
            bench.command(f"{IMPORT} rows.{source} | rec-export {options} > /dev/null"),
            name,
            bench.command(f"{peer} rows.{source} > /dev/null"),
            agrees=cells(mine, target, ["text", "text2", "label"])
            == cells(theirs, target, ["sentence1", "sentence2", "gold_label"]),
        )

    bench.shell(f"{IMPORT} rows.csv -o rows.hgs; rec-select --shards 8 -o shards < rows.hgs")
    ours = bench.command("rec-select --split train --where label=neutral < rows.hgs > /dev/null")
    yield Row(f"`rec-select`: {count:,} rows, by source and label", ours)
    ours = bench.command("rec-cat --merge shards/*.hgs > /dev/null")
    yield Row(f"`rec-cat --merge`: {count:,} rows in 8 shards", ours)

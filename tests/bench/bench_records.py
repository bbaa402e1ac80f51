"""rec-import and rec-export beside Miller and jq, on SNLI's sentence pairs."""

import gzip
import shutil
from pathlib import Path

from frame import MissingDataError, Row

IMPORT = "rec-import --text sentence1,sentence2 --label gold_label"


def rows(bench):
    if not shutil.which("mlr"):
        raise MissingDataError("no mlr; install the package miller")
    with gzip.open(bench.data("snli/train.tsv.gz"), "rt", encoding="utf-8") as file:
        header, *lines = file
    count = bench.count(1_000_000)
    body = "".join(lines[i % len(lines)] for i in range(count))
    Path("rows.tsv").write_text(header + body, encoding="utf-8")
    bench.shell("mlr --itsv --ocsv cat rows.tsv >rows.csv")
    bench.shell("mlr --itsv --ojsonl cat rows.tsv >rows.jsonl")

    note = "import and export together, with id, seq and source added"
    fields = "--fields text,text2,label"
    for source, target, options, name, peer in [
        ("csv", "JSON Lines", "", "Miller", "mlr --icsv --ojsonl cat"),
        ("csv", "CSV", f"--format csv {fields}", "Miller", "mlr --csv cat"),
        ("jsonl", "CSV", f"--format csv {fields}", "Miller", "mlr --ijsonl --ocsv cat"),
        ("jsonl", "JSON Lines", "", "jq", "jq -c ."),
    ]:
        yield Row(
            f"{count:,} rows, {source} to {target}",
            bench.command(f"{IMPORT} rows.{source} | rec-export {options} >/dev/null"),
            name,
            bench.command(f"{peer} rows.{source} >/dev/null"),
            note,
        )

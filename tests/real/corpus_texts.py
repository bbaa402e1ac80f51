"""Writes every distinct text of a data folder as JSON Lines, a file for each of its files.

usage: corpus_texts.py DATA_DIR OUTPUT_DIR

A text is a table's cell, a string in JSON, or else a line. Numbers and parse trees are left out.
"""

import csv
import gzip
import json
import re
import sys
from pathlib import Path

NUMBER = re.compile(r"[-\d.]*")


def strings_in(value):
    if isinstance(value, dict):
        value = [[key, item] for key, item in value.items() if not key.endswith("_parse")]
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item)


def texts_in(name, lines):
    if name.endswith(".csv"):
        return strings_in(list(csv.reader(lines)))
    if name.endswith(".tsv"):
        quoting = csv.QUOTE_MINIMAL if name.startswith("ias-") else csv.QUOTE_NONE
        return strings_in(list(csv.reader(lines, delimiter="\t", quoting=quoting)))
    if name.endswith(".json"):
        return strings_in(json.load(lines))
    if name.endswith(".jsonl"):
        return strings_in([json.loads(line) for line in lines])
    return (line.rstrip("\r\n") for line in lines)


def corpora(folder):
    """Yields each file's name and the texts that no earlier file had."""
    seen = set()
    for path in sorted(Path(folder).rglob("*.gz")):
        name = "-".join(path.relative_to(folder).with_suffix("").parts)
        if name.startswith("wordpiece-ids"):
            continue
        with gzip.open(path, "rt", encoding="utf-8", newline="") as lines:
            distinct = dict.fromkeys(texts_in(name, lines))
        texts = [text for text in distinct if text not in seen and not NUMBER.fullmatch(text)]
        seen.update(texts)
        if texts:
            yield name, texts


if __name__ == "__main__":
    for name, texts in corpora(sys.argv[1]):
        with open(Path(sys.argv[2], name), "w") as output:
            output.writelines(f'{{"text":{json.dumps(text)}}}\n' for text in texts)

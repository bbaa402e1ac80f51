"""The benchmarks' texts, as records for rec-import. They are the last rows of held-out files,
since the programs were tuned on training files and first rows."""

import gzip
import json
from itertools import cycle, islice
from pathlib import Path


def lines_of(bench, name):
    with gzip.open(bench.data(name), "rt", encoding="utf-8", newline="\n") as lines:
        return [line.strip() for line in lines]


def all_sentences(bench):
    lines = lines_of(bench, "sst2-sentences/test.txt.gz")
    return [{"text": line[2:], "label": line[0]} for line in reversed(lines)]


def all_pairs(bench, part="test"):
    rows = (line.split("\t") for line in reversed(lines_of(bench, f"mrpc/{part}.tsv.gz")[1:]))
    return [{"text": row[3], "text2": row[4], "label": row[0]} for row in rows]


def all_reviews(bench, part="dev"):
    rows = (line.rsplit("\t", 1) for line in reversed(lines_of(bench, f"imdb/{part}.tsv.gz")[1:]))
    return [{"text": text, "label": label} for text, label in rows]


def long_reviews(bench):
    return [review for review in all_reviews(bench) if len(review["text"].split()) >= 512]


SENTENCES, PAIRS, REVIEWS = "SST-2 sentences", "MRPC pairs", "IMDb reviews of 512 tokens"
KINDS = {SENTENCES: all_sentences, PAIRS: all_pairs, REVIEWS: long_reviews}


def take(records, count):
    """They repeat once they are used up."""
    return list(islice(cycle(records), count))


def texts(bench, kind, count, least=2):
    """`count` is scaled."""
    return take(KINDS[kind](bench), bench.count(count, least))


def sentences_file(bench, count, least=2):
    """Writes data.jsonl for a pipeline, and returns the number of its rows."""
    records = texts(bench, SENTENCES, count, least)
    Path("data.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return len(records)

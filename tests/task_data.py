"""Writes a small stand-in for each task of pipelines/tasks, as DATA_DIR holds them.

    task_data.py FOLDER

The texts are the model-written reviews of examples/reviews.tsv. A label follows from the sentiment
of the last text, which the tiny models know; only a third or fourth class is noise to them.
"""

import csv
import gzip
import io
import json
import random
import sys
from pathlib import Path

REVIEWS = Path(__file__).resolve().parents[1] / "examples" / "reviews.tsv"
PARTS = {"train": slice(0, 150), "valid": slice(150, 190), "test": slice(190, 310)}
NEIGHBOURS = [
    "good fine great decent",
    "bad poor awful dreadful",
    "film movie picture",
    "book novel story",
    "dull boring slow flat",
    "warm friendly kind",
    "food meal dish",
    "room hotel place",
    "very really truly",
]


def reviews(part):
    """Rows of (number, another review, the review, 1 if it is positive)."""
    rows = [line.split("\t") for line in REVIEWS.read_text().splitlines()[1:]]
    random.Random(1).shuffle(rows)
    others = [text for text, _ in rows[310:]]
    return [
        (n, others[n % len(others)], text, int(label == "positive"))
        for n, (text, label) in list(enumerate(rows))[PARTS[part]]
    ]


def tsv(header, rows):
    lines = [header.split(",")] if header else []
    return "".join("\t".join(map(str, row)) + "\n" for row in lines + list(rows))


def quoted_csv(rows):
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(rows)
    return out.getvalue()


def inference(n, good):
    return "entailment" if good else "contradiction" if n % 4 else "neutral"


def entailment(good):
    return "entailment" if good else "not_entailment"


def agnews(rows):
    def topic(n, good):
        return 1 + good + 2 * (n % 8 == 0)

    return quoted_csv((topic(n, good), "Review", b.replace(" ", "\\", 1)) for n, _, b, good in rows)


def cola(rows):
    return tsv("", (("rv26", good, "" if good else "*", b) for _, _, b, good in rows))


def label_text(rows):
    return "".join(f"{good} {b.lower()}\n" for _, _, b, good in rows)


def mrpc(rows):
    header = "\ufeffQuality,#1 ID,#2 ID,#1 String,#2 String"
    return tsv(header, ((good, 1000 + n, 2000 + n, a, b) for n, a, b, good in rows))


def nli(rows):
    header = "sentence1,sentence2,gold_label"
    return tsv(header, ((a, b, inference(n, good)) for n, a, b, good in rows))


def ptb(rows):
    return "".join(f" {b.lower().strip('.!').replace(',', '')} \n" for _, _, b, _ in rows)


def qnli(rows):
    """Four rows share each question, so that most have an answer and a non-answer to rank."""
    return tsv(
        "index,question,sentence,label",
        ((n, rows[i - i % 4][1], b, entailment(good)) for i, (n, _, b, good) in enumerate(rows)),
    )


def qqp(rows):
    header = "id,qid1,qid2,question1,question2,is_duplicate"
    return tsv(header, ((n, 1000 + n, 2000 + n, a, b, good) for n, a, b, good in rows))


def rte(rows):
    header = "index,sentence1,sentence2,label"
    return tsv(header, ((n, a, b, entailment(good)) for n, a, b, good in rows))


def scitail(rows):
    return tsv("", ((a, b, "entails" if good else "neutral") for _, a, b, good in rows))


def sentences(rows):
    return tsv("sentence,label", ((b, good) for _, _, b, good in rows))


def stsb(rows):
    return tsv(
        "index,genre,filename,year,old_index,source1,source2,sentence1,sentence2,score",
        (
            (n, "reviews", "rv", 2026, n, "none", "none", a, b, 1 + 3 * good)
            for n, a, b, good in rows
        ),
    )


def neighbours():
    groups = [group.split() for group in NEIGHBOURS]
    return json.dumps({word: [w for w in group if w != word] for group in groups for word in group})


def local_files():
    train, valid, test = (reviews(part) for part in PARTS)
    return {
        "agnews/train.csv": agnews(train),
        "agnews/test.csv": agnews(test),
        "cola/train.tsv": cola(train),
        "cola/dev.tsv": cola(test),
        "counterfitted/counterfitted_neighbors.json": neighbours(),
        "imdb/train.tsv": sentences(train),
        "imdb/dev.tsv": sentences(test),
        "mnli/train.tsv": nli(train),
        "mnli/dev_matched.tsv": nli(test),
        "mrpc/train.tsv": mrpc(train),
        "mrpc/dev.tsv": mrpc(valid),
        "mrpc/test.tsv": mrpc(test),
        "ptb/ptb.train.txt": ptb(train),
        "ptb/ptb.valid.txt": ptb(valid),
        "ptb/ptb.test.txt": ptb(test),
        "qnli/dev.tsv": qnli(train + valid + test),
        "qqp/train.tsv": qqp(train),
        "qqp/dev.tsv": qqp(test),
        "rte/train.tsv": rte(train),
        "rte/dev.tsv": rte(test),
        "scitail/train.tsv": scitail(train),
        "scitail/dev.tsv": scitail(valid),
        "scitail/test.tsv": scitail(test),
        "snli/train.tsv": nli(train),
        "snli/dev.tsv": nli(valid),
        "snli/test.tsv": nli(test),
        "sst2-sentences/train.txt": label_text(train),
        "sst2-sentences/dev.txt": label_text(valid),
        "sst2-sentences/test.txt": label_text(test),
        "stsb/train.tsv": stsb(train),
        "stsb/dev.tsv": stsb(test),
        "yelp/train.tsv": sentences(train),
        "yelp/test.txt": label_text(test),
    }


if __name__ == "__main__":
    for name, text in local_files().items():
        path = Path(sys.argv[1], name + ".gz")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode(), mtime=0))

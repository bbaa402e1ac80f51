"""Prints what the default corrector, Hunspell and SymSpell fix and break on the same texts.

Usage: repair_accuracy.py [dev|test], with our programs and `headgate` on PATH. The corrector's
constants were chosen on the dev part. It is built afresh here, with no misspelling that occurs in
Holbrook's texts among those it learns from.
"""

import gzip
import json
import os
import re
import sys
import tempfile
from pathlib import Path

from frame import Bench
from spellers import PEERS, corrector

CODESPELL = Path("/usr/lib/python3/dist-packages/codespell_lib/data/dictionary.txt")
WORD_LIST = Path("/usr/share/dict/american-english-large")
ERROR = re.compile(r"<ERR targ=([^>]*)> (.*?) </ERR>")
WITH_TYPOS = 800  # texts of each kind; Hunspell is slow
TYPOS = "char-swap,char-delete,char-insert,char-substitute"


def lines_of(bench, name):
    with gzip.open(bench.data(name + ".gz"), "rt", encoding="utf-8-sig") as lines:
        return [line.strip() for line in lines if line.strip()]


def clean_texts(bench, part):
    def news(name):
        return [line.split("\t")[3:] for line in lines_of(bench, f"mrpc/{name}.tsv")[1:]]

    if part == "dev":
        reviews = [line[2:] for line in lines_of(bench, "sst2-sentences/train.txt")]
        return {"reviews": reviews[:2000], "news": [pair[0] for pair in news("train")[:1500]]}
    seen = {text for pair in news("train") for text in pair}
    science = {line.split("\t")[1] for line in lines_of(bench, "scitail/test.tsv")}
    return {
        "reviews": [line[2:] for line in lines_of(bench, "sst2-sentences/test.txt")],
        "news": [pair[0] for pair in news("test") if pair[0] not in seen],
        "science": sorted(science),
    }


def holbrook(bench, part):
    """The first third is the dev part. Lines with an error of unknown meaning are left out."""
    lines = lines_of(bench, "misspellings/holbrook-tagged.dat")
    lines = lines[: len(lines) // 3] if part == "dev" else lines[len(lines) // 3 :]
    lines = [line for line in lines if "targ=?" not in line]
    known = set(WORD_LIST.read_text(encoding="utf-8").lower().split())

    def if_non_word(error):
        right, wrong = error.groups()
        single = " " not in right and " " not in wrong
        return right if single and wrong.lower() not in known else wrong

    for name, meant in ("Holbrook, non-words", if_non_word), ("Holbrook, all errors", r"\1"):
        for line in lines:
            yield {"set": name, "text": ERROR.sub(r"\2", line), "original": ERROR.sub(meant, line)}


def cases(bench, part):
    for name, texts in clean_texts(bench, part).items():
        yield from ({"set": f"{name}, clean", "text": text, "original": text} for text in texts)
        bench.stream(texts[:WITH_TYPOS], "clean.hgs")
        typed = bench.shell(f"perturb --attack {TYPOS} < clean.hgs | rec-export").splitlines()
        # One kind of typo in each text, by turns.
        for record in map(json.loads, typed):
            row, variant = record["seq"]
            if (row + variant) % 4 == 0:
                yield {
                    "set": f"{name}, typos",
                    **{key: record[key] for key in ("text", "original")},
                }
    yield from holbrook(bench, part)


def build_corrector(bench):
    tagged = "\n".join(lines_of(bench, "misspellings/holbrook-tagged.dat"))
    wrong = {error[2].lower() for error in ERROR.finditer(tagged)}
    pairs = CODESPELL.read_text(encoding="utf-8").splitlines(keepends=True)
    kept = [pair for pair in pairs if pair.split("->")[0] not in wrong]
    Path("misspellings.txt").write_text("".join(kept), encoding="utf-8")
    bench.shell("headgate corrector MISSPELLINGS=misspellings.txt OUT=.")


def evaluate(bench, records, stage):
    Path("cases.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records), encoding="utf-8")
    command = f"rec-import --restore cases.jsonl {stage} | rec-eval repair --by set --format json"
    return {column["group"]: column for column in json.loads(bench.shell(command))["results"][1:]}


def corrected_by(peer, records):
    correct = corrector(peer)
    for record in records:
        text = correct(record["text"])
        yield {**record, "text": text, "corrections": [[0, record["text"], text]]}


def print_table(results):
    print("| Texts | Figure | Words |", " | ".join(results), "|")
    print("|---|---|--:|" + "--:|" * len(results))
    for name, ours in results["headgate"].items():
        wrong = ours["misspelt"]
        figures = [("fixed", wrong, 1)] if wrong else []
        if name.endswith(("clean", "all errors")):
            figures.append(("broken", ours["words"] - wrong, 3))
        for key, count, digits in figures:
            cells = (
                "{0:.{3}%} ({1:.{3}%} to {2:.{3}%})".format(
                    *(columns[name][key][end] for end in ("value", "low", "high")), digits
                )
                for columns in results.values()
            )
            print(f"| {name} | {key} | {count:,.0f} |", " | ".join(cells), "|")


def main(part="test"):
    bench = Bench(1)
    os.environ["DATA_DIR"] = str(bench.data(""))
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        records = list(cases(bench, part))
        build_corrector(bench)
        stage = "| scrnn-correct --corrector english.safetensors"
        results = {"headgate": evaluate(bench, records, stage)}
        for peer in PEERS:
            results[peer] = evaluate(bench, corrected_by(peer, records), "")
        print_table(results)


if __name__ == "__main__":
    main(*sys.argv[1:])

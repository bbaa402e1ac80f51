"""perturb beside TextAttack's own recipes: same model, texts, stop words and limits, no budget.

A search costs about the square of a sentence's length, so the sentences are the first of the test
set with at most ATTACK_WORDS words. ATTACK_SENTENCES sets their number.
"""

import gzip
import json
import os
import subprocess
from itertools import cycle, islice
from pathlib import Path
from statistics import mean

from frame import SST2_MODEL, Measure, MissingDataError, Row

RECIPES = ["deepwordbug", "pruthi", "pwws"]
MOST_WORDS = int(os.environ.get("ATTACK_WORDS", "18"))


def lines_of(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [line.strip() for line in lines]


def write(bench, name, lines):
    Path(f"{name}.txt").write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    bench.shell(f"rec-import --format label-text {name}.txt > {name}.hgs")


def write_inputs(bench):
    """Returns the numbers of sentences and of long reviews."""
    test = lines_of(bench.data("sst2-sentences/test.txt.gz"))
    count = int(os.environ.get("ATTACK_SENTENCES", bench.count(200)))
    short = [line for line in test if len(line.split()) - 1 <= MOST_WORDS][:count]
    write(bench, "short", short)
    reviews = (line.rsplit("\t", 1) for line in lines_of(bench.data("imdb/dev.tsv.gz"))[1:])
    long = [f"{label} {text}" for text, label in reviews if 180 <= len(text.split()) <= 220]
    long = long[: max(1, count // 64)]
    write(bench, "long", long)
    write(bench, "few", test[: bench.count(1000)])
    write(bench, "many", islice(cycle(test), bench.count(1_000_000)))
    return len(short), len(long)


def run_peer(bench, jobs):
    python = os.environ["TEXTATTACK_PYTHON"]
    script = Path(__file__).with_name("textattack_peer.py")
    folder = bench.shell(f"bert-fetch {SST2_MODEL}").strip()
    lines = subprocess.check_output([python, script, folder, *jobs], text=True).splitlines()
    return {job: Measure(**json.loads(line)) for job, line in zip(jobs, lines, strict=True)}


def run_ours(bench, options, name, stop_words):
    ours = bench.command(
        f"perturb --model {SST2_MODEL} --attack {options} --stop-words {stop_words}"
        f" --budget 1000000 < {name}.hgs > out.hgs",
        repeat=1,
    )
    exported = bench.shell("rec-export --fields status,queries < out.hgs").splitlines()
    ours.result = [tuple(json.loads(line).values()) for line in exported]
    return ours


def figures(measure):
    tried = [(status.lower(), n) for status, n in measure.result if status.lower() != "skipped"]
    won = sum(status.startswith("success") for status, _ in tried)
    queries = mean(n for _, n in tried) if tried else 0
    return (
        f"{won} of {len(tried)} ({won / max(len(tried), 1):.1%})",
        f"{queries:.1f}",
        f"{len(measure.result) / measure.seconds:.3g}",
    )


def compare(work, ours, peer_name, peer):
    pairs = zip(["successes", "queries", "texts/s"], figures(ours), figures(peer), strict=True)
    note = "; ".join(f"{name} {mine} against {theirs}" for name, mine, theirs in pairs)
    return Row(work, ours, peer_name, peer, note)


def per_megabyte(measure, name):
    """Of text, without the labels and line ends."""
    lines = Path(f"{name}.txt").read_bytes().splitlines()
    megabytes = sum(len(line) - 2 for line in lines) / 1e6
    return Measure(measure.seconds / megabytes, measure.peak)


def rows(bench):
    stop_words = Path(os.environ.get("NLTK_DATA", "NLTK_DATA"), "corpora/stopwords/english")
    if not stop_words.exists() or "TEXTATTACK_PYTHON" not in os.environ:
        raise MissingDataError("TextAttack needs nltk_data: install micromamba, or set NLTK_DATA")
    sentences, reviews = write_inputs(bench)
    jobs = [f"{recipe}:short.txt" for recipe in RECIPES] + ["deepwordbug:long.txt", "blind:few.txt"]
    peer = run_peer(bench, jobs)
    bench.shell(
        f"rec-select --head 1 < short.hgs | perturb --model {SST2_MODEL} --attack pwws > warm"
    )

    short = f"{sentences} sentences of up to {MOST_WORDS} words"
    long = f"{reviews} IMDb reviews of about 200 words"
    for options, recipe, name, texts in [
        *((recipe, recipe, "short", short) for recipe in RECIPES),
        ("frugal", "pwws", "short", short),
        ("deepwordbug", "deepwordbug", "long", long),
        ("deepwordbug --rank gradient", "deepwordbug", "long", long),
    ]:
        ours = run_ours(bench, options, name, stop_words)
        work = f"`perturb --attack {options}`: {texts}"
        yield compare(work, ours, f"TextAttack {recipe}", peer[f"{recipe}:{name}.txt"])

    ours = per_megabyte(bench.command("perturb --attack char-swap < many.hgs > /dev/null"), "many")
    yield Row(
        "`perturb --attack char-swap`: one blind edit a sentence, each MB",
        ours,
        "TextAttack Augmenter",
        per_megabyte(peer["blind:few.txt"], "few"),
        f"{1 / ours.seconds:.0f} MB/s",
    )

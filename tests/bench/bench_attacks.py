"""perturb beside TextAttack's own recipes: same model, texts, stop words and limits, no budget.

A search costs about the square of a text's length, so the sentences have at most ATTACK_WORDS
words, and the reviews about a hundred.
"""

import json
import os
from pathlib import Path

from corpus import all_reviews, all_sentences, take
from frame import SST2_MODEL, WITH_MODEL, Measure, MissingDataError, Row, run_quietly
from operations import Operations

MOST_WORDS = int(os.environ.get("ATTACK_WORDS", "18"))
# Our options, TextAttack's recipe, and the texts.
WORK = [
    ("deepwordbug", "deepwordbug", "short"),
    ("deepwordbug --places 1", "deepwordbug", "short"),
    ("pruthi", "pruthi", "fewer"),
    ("pwws", "pwws", "short"),
    ("frugal", "pwws", "short"),
    ("deepwordbug", "deepwordbug", "long"),
    ("deepwordbug --rank gradient", "deepwordbug", "long"),
]


def of_length(records, least, most):
    return [record for record in records if least <= len(record["text"].split()) <= most]


def write(bench, name, records):
    lines = (f"{record['label']} {record['text']}\n" for record in records)
    Path(f"{name}.txt").write_text("".join(lines), encoding="utf-8")
    bench.shell(f"rec-import --format label-text {name}.txt > {name}.hgs")


def write_inputs(bench):
    """Returns what the texts of each search are."""
    sentences = all_sentences(bench)
    short = of_length(sentences, 1, MOST_WORDS), f"sentences of up to {MOST_WORDS} words"
    long = of_length(all_reviews(bench), 90, 110), "IMDb reviews of about 100 words"
    titles = {}
    for name, (records, kind), full in (
        ("short", short, 48),
        ("fewer", short, 16),
        ("long", long, 2),
    ):
        count = bench.count(full, least=1)
        write(bench, name, take(records, count))
        titles[name] = f"{count} {kind}"
    write(bench, "few", take(sentences, bench.count(1000)))
    write(bench, "many", take(sentences, bench.count(1_000_000)))
    return titles


def run_peer(bench, jobs):
    script = Path(__file__).with_name("textattack_peer.py")
    command = [os.environ["TEXTATTACK_PYTHON"], script, bench.folder(SST2_MODEL), *jobs]
    lines = run_quietly(command).splitlines()
    return {job: Measure(**json.loads(line)) for job, line in zip(jobs, lines, strict=True)}


def run_ours(bench, options, name, stop_words):
    ours = bench.command(
        f"perturb {WITH_MODEL} --attack {options} --stop-words {stop_words}"
        f" --budget 1000000 < {name}.hgs > out.hgs"
    )
    fields = (bench.exported(field, "out.hgs") for field in ("status", "queries"))
    ours.result = list(zip(*fields, strict=True))
    return ours


def operations(bench, name, ours):
    """Each query counts as a text of the original's length."""
    bench.shell(f"tokenize {WITH_MODEL} < {name}.hgs > tokens.hgs")
    forward = Operations(bench).forward
    texts = zip(bench.exported("tokens", "tokens.hgs"), ours.result, strict=True)
    return sum(queries * forward(len(tokens)) for tokens, (_, queries) in texts)


def figures(measure):
    """Which texts were left alone since the model had them wrong; successes; mean queries."""
    skipped = [status.lower() == "skipped" for status, _ in measure.result]
    tried = [result for result, wrong in zip(measure.result, skipped, strict=True) if not wrong]
    won = sum(status.lower().startswith("success") for status, _ in tried)
    return skipped, won, sum(queries for _, queries in tried) / max(len(tried), 1)


def per_megabyte(measure, name):
    """Of text, without the labels and line ends."""
    lines = Path(f"{name}.txt").read_bytes().splitlines()
    megabytes = sum(len(line) - 2 for line in lines) / 1e6
    return Measure(measure.seconds / megabytes, measure.peak)


def rows(bench):
    stop_words = Path(os.environ.get("NLTK_DATA", "NLTK_DATA"), "corpora/stopwords/english")
    if not stop_words.exists() or "TEXTATTACK_PYTHON" not in os.environ:
        raise MissingDataError("TextAttack needs nltk_data: install micromamba, or set NLTK_DATA")
    titles = write_inputs(bench)
    jobs = dict.fromkeys(f"{recipe}:{name}.txt" for _, recipe, name in WORK)
    peers = run_peer(bench, [*jobs, "blind:few.txt"])
    bench.warm()
    bench.shell(f"perturb {WITH_MODEL} --attack pwws < warm.hgs > /dev/null")

    for options, recipe, name in WORK:
        ours, peer = run_ours(bench, options, name, stop_words), peers[f"{recipe}:{name}.txt"]
        skipped, won, queries = zip(figures(ours), figures(peer), strict=True)
        yield Row(
            f"`perturb --attack {options}`: {titles[name]}",
            ours,
            f"TextAttack {recipe}",
            peer,
            note=f"{won[0]} and {won[1]} successes of {skipped[0].count(False)};"
            f" {queries[0]:.0f} and {queries[1]:.0f} queries a text",
            agrees=skipped[0] == skipped[1],
            operations=operations(bench, name, ours),
        )

    ours = per_megabyte(bench.command("perturb --attack char-swap < many.hgs > /dev/null"), "many")
    work = "`perturb --attack char-swap`: one blind edit a sentence, each MB"
    yield Row(work, ours, "TextAttack Augmenter", per_megabyte(peers["blind:few.txt"], "few"))

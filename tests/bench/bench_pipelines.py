"""The pipelines that no other group needs, each from an empty folder, on samples and budgets far
below their defaults."""

from corpus import SENTENCES, sentences_file
from frame import SST2_MODEL, Row

HARDEN = "ROUNDS=1 BUDGET=20 TEST_BUDGET=20 UNSEEN=synonym"


def run(bench, title, count, least, prefix=""):
    count = sentences_file(bench, count, least)
    command = f"{prefix} {title.strip('`')} MODEL={SST2_MODEL} DATA=data.jsonl OUT=run"
    return Row(f"{title}: {count} {SENTENCES}", bench.command(command, fresh="run"))


def rows(bench):
    bench.warm()
    bench.shell("headgate corrector")
    yield run(bench, "`headgate attack`", 16, 2)
    yield run(bench, "`headgate features`", 32, 2)
    yield run(bench, "`headgate audit BUDGET=20 SAMPLE=all`", 16, 3)
    # A cache of its own, or the new model's packed weights would stay in the user's.
    yield run(bench, f"`headgate harden {HARDEN}`", 20, 10, "HEADGATE_CACHE=$PWD/run/cache")
    sample = f"SAMPLE={bench.count(48, least=48)}"
    ours = bench.command(f"headgate demo {sample} OUT=run", fresh="run")
    yield Row(f"`headgate demo {sample}`", ours)

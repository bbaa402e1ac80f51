"""The experiments take hours on real models. These are their smallest runs, on the tests' tiny
models, so they show what make, jq and starting the programs cost. SCALE leaves them as they are."""

import gzip
from pathlib import Path

from corpus import lines_of
from frame import ROOT, Row

MODELS = ROOT / "tests/data/models"
ROWS = {
    "sst2-sentences/train.txt.gz": 100,
    "sst2-sentences/dev.txt.gz": 200,
    "sst2-sentences/test.txt.gz": 500,
    "yelp/test.txt.gz": 20,
}


def shorten_data(bench):
    for name, count in ROWS.items():
        path = Path("short", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress("\n".join([*lines_of(bench, name)[:count], ""]).encode()))
    for name in "ias", "attack-logs", "advglue", "counterfitted", "misspellings":
        Path("short", name).symlink_to(bench.data(name))


def run(bench, title, settings):
    command = f"HEADGATE_CACHE=$PWD/cache {title.strip('`')} {settings} CORRECTOR=corrector OUT=run"
    return Row(f"{title}, tiny models", bench.command(command, fresh="run"))


def rows(bench):
    bench.shell(f"python3 '{ROOT}/tests/task_data.py' tasks")
    bench.shell(f"rec-import '{ROOT}/examples/reviews.tsv' | scrnn-train -o corrector")
    Path("models").symlink_to(MODELS)
    tiny = "ENCODER=models/bert DATA_DIR=tasks"
    yield run(bench, "`headgate reproduce ias PROFILE=smoke`", f"{tiny} TAGGER=models/bert")
    yield run(bench, "`headgate reproduce mtdnn PROFILE=smoke`", tiny)
    shorten_data(bench)
    title = "`headgate comparison BUDGET=30 SET_SIZE=40 SIXTEENTHS=2 FPR=0.05`"
    yield run(bench, title, "MODEL=models/bert TAGGER=models/bert-bare DATA_DIR=short")

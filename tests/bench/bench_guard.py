"""The default detector: building it from SST-2 sentences, and running it. Other kinds of text look
odd to it, so more of them reach its costly stages."""

from corpus import PAIRS, REVIEWS, SENTENCES, lines_of, sentences_file, texts
from frame import SST2_MODEL, WITH_MODEL, Row

PARTS = f"{WITH_MODEL} --profile built/profile.safetensors --heads built/lw.safetensors"
COUNTS = {SENTENCES: 192, PAIRS: 48, REVIEWS: 2}
FPR = 0.25  # which the fewest sentences support


def building_rows(bench):
    count, sample = sentences_file(bench, 400, least=60), bench.count(8, least=4)
    settings = f"SAMPLE={sample} BUDGET=20 FPR={FPR}"
    command = f"headgate detector MODEL={SST2_MODEL} DATA=data.jsonl {settings} OUT=built"
    work = f"`headgate detector {settings}`: {count} {SENTENCES}"
    yield Row(work, bench.command(command, fresh="built"))

    def size(name):
        return len(bench.exported("seq", f"built/{name}.hgs"))

    ours = bench.command(f"signal-train {WITH_MODEL} -o profile < built/profile.hgs")
    yield Row(f"`signal-train`: {size('profile')} {SENTENCES}", ours)
    ours = bench.command(f"signal-features {PARTS} < built/originals.hgs > /dev/null")
    yield Row(f"`signal-features`, all of the guard's: {size('originals')} {SENTENCES}", ours)
    ours = bench.command(
        f"guard-train {PARTS} --calibrate built/calibrate.hgs --fpr {FPR} -o guard"
        " < built/features.hgs"
    )
    yield Row(f"`guard-train`: {size('features')} records, {size('calibrate')} to calibrate", ours)


def running_rows(bench):
    """On other sentences than it was built from."""
    lines = lines_of(bench, "sst2-sentences/dev.txt.gz")[::-1][: bench.count(COUNTS[SENTENCES])]
    fresh = [{"text": line[2:]} for line in lines]
    for kind, count in COUNTS.items():
        records = fresh if kind == SENTENCES else texts(bench, kind, count, least=1)
        bench.stream(records, "in.hgs")
        ours = bench.command("guard-predict --detector built < in.hgs > /dev/null")
        yield Row(f"`guard-predict`: {len(records)} {kind}", ours)

    ours = bench.converse("headgate guard built", fresh)
    yield Row(f"`headgate guard`: {SENTENCES}, one at a time", ours)
    bench.stream(fresh, "in.hgs")
    ours = bench.command("headgate screen DETECTOR=built DATA=texts.jsonl OUT=run", fresh="run")
    yield Row(f"`headgate screen`: {len(fresh)} {SENTENCES}", ours)


def rows(bench):
    bench.warm()
    bench.shell("headgate corrector")
    yield from building_rows(bench)
    yield from running_rows(bench)

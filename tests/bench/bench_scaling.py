"""Ours against itself: more threads, more stages, more input, and the longest texts."""

import re
from collections import Counter
from pathlib import Path

from bench_train import make_classifier
from corpus import REVIEWS, SENTENCES, texts
from frame import SST2_MODEL, THREADS, WITH_MODEL, Check, co_process

STAGES = [
    f"tokenize {WITH_MODEL}",
    f"bert-gate-opt {WITH_MODEL}",
    f"flip-features {WITH_MODEL}",
    f"lw-features {WITH_MODEL} --heads lw.safetensors",
]


def sentences(bench, count, least=2):
    """Writes in.hgs, and returns its title."""
    records = texts(bench, SENTENCES, count, least)
    bench.stream(records, "in.hgs", SST2_MODEL)
    return f"{len(records):,} sentences"


def thread_rows(bench):
    for program, count in [
        ("bert-predict", 1024),
        ("bert-gate-opt", 64),
        ("perturb --attack char-swap", 32),
    ]:
        work = f"`{program}`, two threads' speed over one's: {sentences(bench, count)}"
        command = f"{program} {WITH_MODEL} < in.hgs > /dev/null --threads"
        one, two = (bench.command(f"{command} {threads}", least=3).seconds for threads in (1, 2))
        apart = bench.command(f"{command} 1 & {command} 1; wait $!", least=3).seconds
        note = f"{one:.2f} s, {two:.2f} s; two separate processes reach {2 * one / apart:.2f}"
        yield Check(work, one / two, "times", note=note)


def descendants(pid):
    for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        yield child
        yield from descendants(child)


def resident(pid):
    """Bytes by (Pss or Rss, the mapped file)."""
    sizes, name = Counter(), ""
    for line in Path(f"/proc/{pid}/smaps").read_text().splitlines():
        if figure := re.fullmatch(r"([PR]ss): +(\d+) kB", line):
            sizes[figure[1], name] += 1024 * int(figure[2])
        elif re.match(r"[0-9a-f]+-", line):
            name = "".join(line.split(maxsplit=5)[5:])
    return sizes


def weights_row():
    """After one record, while activations are small, so that any second copy would show."""
    pipeline = " | ".join(["rec-import --format jsonl", *STAGES, "rec-export --fields lw"])
    with co_process(pipeline) as (ask, pid):
        ask({"text": "a warm, funny and generous film"})
        stages = [resident(stage) for stage in descendants(pid)]
    together = sum(stages, Counter())
    pss, rss = (sum(n for (what, _), n in together.items() if what == k) for k in ("Pss", "Rss"))
    files = {name for _, name in together if name} - {"[heap]"}
    weights = sum(max(stage["Rss", name] for stage in stages) for name in files if is_weights(name))
    note = f"PSS {pss / 1e6:.0f} MB, RSS {rss / 1e6:.0f} MB, weights {weights / 1e6:.0f} MB"
    return Check("That pipe's PSS over its weights", pss / weights, "times", note=note)


def is_weights(path):
    return path.endswith(".safetensors") or "/blobs/" in path


def pipe_rows(bench):
    title = sentences(bench, 40, least=12)
    bench.shell(f"lw-train {WITH_MODEL} -o lw.safetensors < in.hgs; rec-import texts.jsonl > 0.hgs")
    apart = sum(
        bench.command(f"{stage} < {n}.hgs > {n + 1}.hgs").cpu for n, stage in enumerate(STAGES)
    )
    pipe = bench.command(f"< 0.hgs {' | '.join(STAGES)} > /dev/null")
    work = f"A pipe from `tokenize` to `lw-features`, CPU time over its four stages': {title}"
    note = f"{pipe.cpu:.2f} s, {apart:.2f} s; it took {pipe.seconds:.2f} s"
    yield Check(work, pipe.cpu / apart, "times", note=note)
    yield weights_row()


def growth_rows(bench):
    plain = f"perturb --attack char-swap | tokenize {WITH_MODEL} | rec-export"
    for title, command, count in [
        ("`bert-predict`", f"bert-predict {WITH_MODEL}", 256),
        ("`bert-gate-opt`", f"bert-gate-opt {WITH_MODEL}", 16),
        ("`perturb`, `tokenize` and `rec-export`", plain, 50_000),
    ]:
        work = f"{title}, ten times {sentences(bench, count)}"
        bench.shell(f"rec-cat --renumber {'in.hgs ' * 10} -o ten.hgs")
        few, many = (bench.command(f"< {x}.hgs {command} > /dev/null") for x in ("in", "ten"))
        note = f"{few.seconds:.2f} s, {many.seconds:.2f} s"
        yield Check(f"{work}: time", many.seconds / few.seconds, "times", note=note)
        note = f"{few.peak / 1e6:.0f} MB, {many.peak / 1e6:.0f} MB"
        yield Check(f"{work}: memory", many.peak / few.peak, "times", note=note)


def long_text_row(bench):
    make_classifier(bench, "base")
    records = texts(bench, REVIEWS, 3, least=1)
    bench.stream(records, "in.hgs", "./base")
    command = "HEADGATE_CACHE=$PWD/cache bert-gate-opt --model base --threads 2"
    bench.shell(f"{command} --steps 1 < two.hgs > /dev/null")
    ours = bench.command(f"{command} < in.hgs > /dev/null")
    work = f"`bert-gate-opt`, BERT-base, two threads: {len(records)} {REVIEWS}"
    return Check(work, ours.peak / 1e6, "MB", note=f"it took {ours.seconds:.1f} s")


def rows(bench):
    bench.warm()
    if THREADS > 1:
        yield from thread_rows(bench)
    yield from pipe_rows(bench)
    yield from growth_rows(bench)
    yield long_text_row(bench)

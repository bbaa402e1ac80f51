"""The detection pipeline, and those of its programs that have no peer."""

from corpus import PAIRS, REVIEWS, SENTENCES, sentences_file, texts
from frame import SST2_MODEL, WITH_MODEL, Row
from operations import Operations, total

# Gates cost twenty times what these programs do, so a few records with gates are repeated.
GATED = {SENTENCES: 16, PAIRS: 8, REVIEWS: 1}


def repeat(bench, stream, times):
    bench.shell(f"rec-cat --renumber {f'{stream} ' * times} -o many.hgs")


def feature_rows(bench):
    forward = Operations(bench).forward
    bench.stream(texts(bench, SENTENCES, 512, least=16), "in.hgs", SST2_MODEL)
    sequences = bench.exported("tokens", "in.hgs")
    ours = bench.command(f"lw-train {WITH_MODEL} -o lw.safetensors < in.hgs")
    work = f"`lw-train`: {len(sequences)} {SENTENCES}"
    yield Row(work, ours, operations=total(forward, sequences))

    for kind, count in GATED.items():
        bench.stream(texts(bench, kind, count, least=1), "in.hgs", SST2_MODEL)
        bench.shell(f"bert-gate-opt {WITH_MODEL} < in.hgs > gates.hgs")
        repeat(bench, "gates.hgs", 24 if bench.scale >= 1 else 2)
        sequences = bench.exported("tokens", "many.hgs")
        for name, rest in [
            ("`flip-features`", "< many.hgs > flipped.hgs"),
            ("`lw-features`", "--heads lw.safetensors < flipped.hgs > /dev/null"),
        ]:
            ours = bench.command(f"{name.strip('`')} {WITH_MODEL} {rest}")
            work = f"{name}: {len(sequences)} {kind}"
            yield Row(work, ours, operations=total(forward, sequences))


def report_rows(bench):
    """Every record gets a source of its own, since the bootstrap draws sources."""
    count = bench.count(10_000, least=100)
    bench.shell(
        "advnet-predict --detector run/advnet.safetensors < run/features.hgs | rec-export"
        f" | jq -cs 'range({count}) as $n | .[$n % length] | del(.seq) | .id = $n | .source = $n'"
        " | rec-import --format jsonl --restore -o scored.hgs"
    )
    for work, command in [
        (f"`rec-eval detection`: {count:,} records", "rec-eval detection --by attack"),
        (f"`rec-report`: {count:,} records", "rec-report"),
        (f"`rec-plot tsne`: {min(count, 1000):,} masks", "rec-plot tsne --by adversarial"),
    ]:
        yield Row(work, bench.command(f"{command} < scored.hgs > /dev/null"))


def rows(bench):
    bench.warm()
    yield from feature_rows(bench)
    count = sentences_file(bench, 48, least=48)
    command = f"headgate detection MODEL={SST2_MODEL} DATA=data.jsonl BUDGET=30 OUT=run"
    work = f"`headgate detection BUDGET=30`: {count} {SENTENCES}"
    yield Row(work, bench.command(command, fresh="run"))
    yield from report_rows(bench)

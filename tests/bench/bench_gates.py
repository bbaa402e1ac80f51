"""bert-gate-opt beside the same search in PyTorch: frozen weights, gates for each text."""

from dataclasses import replace

import numpy
from batching import fastest
from corpus import PAIRS, REVIEWS, SENTENCES, texts
from frame import SST2_MODEL, WITH_MODEL, Row
from operations import Operations, total

# How many records, the peer's batch sizes, and how many it takes one at a time.
WORK = {SENTENCES: (64, (8, 16), 16), PAIRS: (32, (4, 8), 8), REVIEWS: (2, (1, 2), 2)}
COMMAND = f"bert-gate-opt {WITH_MODEL} < in.hgs > out.hgs"
CO_PROCESS = (
    f"rec-import --format jsonl | tokenize {WITH_MODEL} | bert-gate-opt {WITH_MODEL}"
    " | rec-export --fields mask"
)


def search(onednn, sequences, sizes):
    from gated import subnetworks
    from torch_peer import load, tensors

    classifier = load(onednn, backward=True)

    def masks(**recipe):
        return lambda batch: subnetworks(classifier, tensors(batch), **recipe)[1].flatten(1)

    one_step = masks(steps=1, beta=0)  # enough to warm up, and to tell which size is best
    if len(sizes) > 1:
        _, (_, best) = fastest(one_step, sequences, sizes)
        sizes = [best]
    return fastest(masks(), sequences, sizes, warm_up=one_step)


def compare(work, ours, name, peer, operations):
    masks, size = peer.result
    same = numpy.equal(masks, ours.result).mean()
    note = f"batches of {size}; {same:.1%} of heads agree"
    return Row(work, ours, name, peer, note, bool(same >= 0.98), operations)


def side_by_side(bench, kind, records, sizes):
    bench.stream(records, "in.hgs", SST2_MODEL)
    sequences = bench.exported("tokens", "in.hgs")
    ours = replace(bench.command(COMMAND), result=bench.exported("mask", "out.hgs"))
    name, peer = bench.torch_peer(search, sequences, sizes)
    operations = total(Operations(bench).gates, sequences)
    return compare(f"`bert-gate-opt`: {len(records)} {kind}", ours, name, peer, operations)


def rows(bench):
    bench.warm()
    for kind, (count, sizes, singly) in WORK.items():
        records = texts(bench, kind, count, least=1)
        row = side_by_side(bench, kind, records, sizes)
        yield row
        if row.peer.result[1] > 1:
            records = records[: bench.count(singly, least=1)]
            row = side_by_side(bench, kind, records, (1,))
            yield row

        ours = bench.converse(CO_PROCESS, records)
        ours.result = [reply["mask"] for reply in ours.result]
        peer = replace(row.peer, seconds=row.peer.seconds / len(records))
        work = f"`bert-gate-opt`: {kind}, one at a time"
        yield compare(work, ours, row.peer_name, peer, row.operations / len(records))

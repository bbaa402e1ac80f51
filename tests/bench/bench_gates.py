"""bert-gate-opt beside the same search in PyTorch: frozen weights, gates per sentence."""

import numpy
from batching import exported, fastest
from frame import SST2_MODEL, Row


def search(onednn, sequences, sizes):
    from gated import subnetworks
    from torch_peer import load, tensors

    classifier = load(onednn, backward=True)

    def masks(**recipe):
        return lambda batch: subnetworks(classifier, tensors(batch), **recipe)[1].flatten(1)

    if len(sizes) > 1:  # one step is enough to tell which size is best
        _, (_, best) = fastest(masks(steps=1, beta=0), sequences, sizes)
        sizes = [best]
    return fastest(masks(), sequences, sizes)


def rows(bench):
    for count, sizes in (bench.count(96), (8, 16, 32)), (bench.count(16), (1,)):
        bench.stream(bench.sst2_test()[:count], "in.hgs", SST2_MODEL)
        ours = bench.command(f"bert-gate-opt --model {SST2_MODEL} < in.hgs > out.hgs", repeat=2)
        for name, onednn in ("PyTorch", False), ("PyTorch on oneDNN", True):
            peer = bench.peer(search, onednn, exported(bench, "tokens", "in.hgs"), sizes)
            masks, size = peer.result
            agreement = numpy.equal(masks, exported(bench, "mask", "out.hgs")).mean()
            note = f"batches of {size}; {agreement:.1%} of heads agree"
            yield Row(f"`bert-gate-opt`: {count} sentences", ours, name, peer, note)

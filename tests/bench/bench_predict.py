"""bert-predict beside PyTorch and ONNX Runtime: throughput, and one record at a time."""

import contextlib
import os
import tempfile
from importlib.metadata import version
from pathlib import Path

from batching import fastest
from corpus import PAIRS, REVIEWS, SENTENCES, texts
from frame import SST2_MODEL, THREADS, WITH_MODEL, Row, timed
from operations import Operations, total

# How many records, the peers' batch sizes, and how many of the records go one at a time.
WORK = {SENTENCES: (2048, (8, 16), 256), PAIRS: (256, (4, 16), 128), REVIEWS: (20, (1, 4), 16)}
CO_PROCESS = (
    f"rec-import --format jsonl | tokenize {WITH_MODEL} | bert-predict {WITH_MODEL}"
    " | rec-export --fields logits"
)


def export():
    from torch_peer import export_onnx

    return timed(export_onnx)


def onnx_folder(bench):
    """Exporting takes longer than any row, so the files are kept for these versions."""
    makers = "-".join(map(version, ("torch", "transformers", "onnxruntime")))
    folder = Path(os.environ["PEERS_CACHE"], f"onnx-{makers}-{bench.folder(SST2_MODEL).name}")
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=folder.parent) as work, contextlib.chdir(work):
            bench.peer(export, torch=True)
            Path("made").mkdir()
            for name in "fp32.onnx", "int8.onnx":
                Path(name).rename(f"made/{name}")
            Path("made").rename(folder)
    return folder


def with_torch(onednn, sequences, sizes):
    from torch_peer import predictor

    return fastest(predictor(onednn), sequences, sizes)


def with_onnx(path, sequences, sizes):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = onnxruntime.InferenceSession(path, options)
    types = {x.name: "int32" if "32" in x.type else "int64" for x in session.get_inputs()}

    def classes(batch):
        feed = {name: batch[name].astype(kind) for name, kind in types.items()}
        return session.run(None, feed)[0].argmax(1)

    return fastest(classes, sequences, sizes)


def beside_peers(bench, work, ours, sequences, sizes):
    """`ours.result` holds our logits. Without sizes, the times are those of one record."""
    onnx, arguments = onnx_folder(bench), (sequences, sizes or (1,))
    share = 1 if sizes else len(sequences)
    operations = total(Operations(bench).forward, sequences) / share
    for (name, peer), exact in [
        (("ONNX Runtime", bench.peer(with_onnx, onnx / "fp32.onnx", *arguments)), True),
        (bench.torch_peer(with_torch, *arguments), True),
        (("ONNX Runtime int8", bench.peer(with_onnx, onnx / "int8.onnx", *arguments)), False),
    ]:
        classes, size = peer.result
        peer.seconds /= share
        losses = [max(row) - row[top] for row, top in zip(ours.result, classes, strict=True)]
        changed = sum(loss > 0 for loss in losses)
        note = f"batches of {size}; " * bool(sizes) + f"{changed} of {len(classes)} classes differ"
        agrees = max(losses) < 0.05 if exact else changed <= 1 + len(classes) / 5
        yield Row(work, ours, name, peer, 2 if exact else None, note, agrees, operations)


def rows(bench):
    bench.warm()
    for kind, (count, sizes, singly) in WORK.items():
        records = texts(bench, kind, count)
        bench.stream(records, "in.hgs", SST2_MODEL)
        sequences = bench.exported("tokens", "in.hgs")
        ours = bench.command(f"bert-predict {WITH_MODEL} < in.hgs > out.hgs")
        ours.result = bench.exported("logits", "out.hgs")
        work = f"`bert-predict`: {len(records)} {kind}"
        yield from beside_peers(bench, work, ours, sequences, sizes)

        singly = bench.count(singly)
        ours = bench.converse(CO_PROCESS, records[:singly])
        ours.result = [reply["logits"] for reply in ours.result]
        work = f"`bert-predict`: {kind}, one at a time"
        yield from beside_peers(bench, work, ours, sequences[:singly], None)

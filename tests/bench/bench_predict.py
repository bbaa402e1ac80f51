"""bert-predict beside PyTorch and ONNX Runtime: throughput, and one record at a time."""

import json
import subprocess

from batching import exported, fastest
from frame import MEASURED, SST2_MODEL, THREADS, Measure, Row, last_peak, timed


def export():
    from torch_peer import export_onnx

    return timed(export_onnx)


def with_torch(onednn):
    from torch_peer import predictor

    return predictor(onednn)


def with_onnx(path):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = onnxruntime.InferenceSession(path, options)
    types = {x.name: "int32" if "32" in x.type else "int64" for x in session.get_inputs()}

    def classes(batch):
        feed = {name: batch[name].astype(kind) for name, kind in types.items()}
        return session.run(None, feed)[0].argmax(1)

    return classes


PEERS = {
    "PyTorch": (with_torch, False),
    "PyTorch on oneDNN": (with_torch, True),
    "ONNX Runtime": (with_onnx, "fp32.onnx"),
    "ONNX Runtime int8": (with_onnx, "int8.onnx"),
}


def predict(name, sequences, sizes):
    make, argument = PEERS[name]
    return fastest(make(argument), sequences, sizes)


def converse(texts):
    """The whole pipeline as a co-process: each text is sent once the one before is answered."""
    pipeline = (
        f"rec-import --format text | tokenize --model {SST2_MODEL}"
        f" | bert-predict --model {SST2_MODEL} | rec-export --fields pred"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*MEASURED, pipeline], **pipes) as ours:

        def ask(text):
            print(text, file=ours.stdin, flush=True)
            return json.loads(ours.stdout.readline())["pred"]

        ask("warm up")
        seconds, classes = timed(lambda: [ask(text) for text in texts])
    return Measure(seconds / len(texts), last_peak(), classes)


def differences(classes, others):
    count = sum(a != b for a, b in zip(classes, others, strict=True))
    return f"{count} of {len(classes)} classes differ"


def rows(bench):
    texts = bench.sst2_test()[: bench.count(512)]
    bench.stream(texts, "in.hgs", SST2_MODEL)
    sequences = exported(bench, "tokens", "in.hgs")
    bench.peer(export)
    ours = bench.command(f"bert-predict --model {SST2_MODEL} < in.hgs > out.hgs")
    classes = exported(bench, "pred", "out.hgs")
    for name in PEERS:
        peer = bench.peer(predict, name, sequences, (8, 16, 48))
        note = f"batches of {peer.result[1]}; {differences(classes, peer.result[0])}"
        yield Row(f"`bert-predict`: {len(texts)} sentences", ours, name, peer, note)

    count = bench.count(64)
    ours = converse(texts[:count])
    for name in PEERS:
        peer = bench.peer(predict, name, sequences[:count], (1,))
        peer.seconds /= count
        note = f"mean; ours from text to JSON; {differences(ours.result, peer.result[0])}"
        yield Row("`bert-predict`: one sentence at a time", ours, name, peer, note)

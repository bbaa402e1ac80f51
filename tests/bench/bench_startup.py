"""From starting the process to the first answer, with warm caches."""

import json
import sys
from pathlib import Path

from corpus import KINDS
from frame import SST2_MODEL, WITH_MODEL, Row

SCRIPT = f"""
import json, torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer
record = json.loads(input())
tokenizer = AutoTokenizer.from_pretrained("{SST2_MODEL}")
batch = tokenizer(record["text"], record.get("text2"), truncation=True, return_tensors="pt")
model = AutoModelForSequenceClassification.from_pretrained("{SST2_MODEL}")
with torch.inference_mode():
    print(model(batch["input_ids"]).logits[0].tolist())
"""
PYTHON = f"env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE HF_HUB_OFFLINE=1 {sys.executable}"


def rows(bench):
    bench.warm()
    Path("peer.py").write_text(SCRIPT)
    for number, (kind, records) in enumerate(KINDS.items()):
        one = f"{number}.jsonl"
        Path(one).write_text(json.dumps(records(bench)[0]) + "\n")
        ours = bench.command(
            f"rec-import {one} | tokenize {WITH_MODEL} | bert-predict {WITH_MODEL} | rec-export"
        )
        if number == 0:
            bench.shell(f"{PYTHON} peer.py < {one}")
        peer = bench.command(f"{PYTHON} peer.py < {one}")
        logits = zip(json.loads(ours.result)["logits"], json.loads(peer.result), strict=True)
        error = max(abs(a - b) for a, b in logits)
        work, note = f"Start to first answer: {kind}", f"logits differ by {error:.4f}"
        yield Row(work, ours, "Python with transformers", peer, note, agrees=error <= 0.03)

    ours = bench.command(f"HF_HUB_OFFLINE=1 bert-fetch {SST2_MODEL}")
    yield Row("`bert-fetch`: checking a cached model, offline", ours)

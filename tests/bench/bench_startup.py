"""From starting the process to the first answer, with warm caches."""

import shlex
import sys

from frame import SST2_MODEL, Row

TEXT = "a warm, funny and generous film"
SCRIPT = f"""
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer
batch = AutoTokenizer.from_pretrained("{SST2_MODEL}")("{TEXT}", return_tensors="pt")
with torch.inference_mode():
    print(AutoModelForSequenceClassification.from_pretrained("{SST2_MODEL}")(**batch).logits)
"""


def rows(bench):
    bench.shell(f"bert-fetch {SST2_MODEL}")
    ours = bench.command(
        f"echo {TEXT} | rec-import --format text | tokenize --model {SST2_MODEL}"
        f" | bert-predict --model {SST2_MODEL} | rec-export > out",
        repeat=5,
    )
    python = "env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE HF_HUB_OFFLINE=1 " + sys.executable
    peer = bench.command(f"{python} -c {shlex.quote(SCRIPT)} > out 2> log", repeat=2)
    yield Row("Start to first answer", ours, "Python with transformers", peer)

"""Writes tests/data/encoder: logits, gate gradients and masks from transformers and autograd.

    encoder.py [tiny] [sst2] [tiny-masks] [sst2-masks]

Everything is computed in float64, so the goldens' own rounding takes none of the tolerance. Those
of SST-2 need DATA_DIR, and hold numbers only, in the order of the dev file.
"""

import gzip
import os
import sys
from pathlib import Path

import torch
from gated import ROOT, GatedClassifier, numbers, subnetworks, write_golden
from tiny_models import MODELS, read_reviews
from torch.nn.functional import cross_entropy

SST2_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TINY_MODELS = ["bert", "distilbert", "bert-pairs"]
GATINGS = ["outputs", "scores"]
LONG = " ".join(["The plot drags, but the acting is superb and the music lifts every scene."] * 9)
INPUTS = [
    ("A warm, funny and generous film.", None),
    ("", None),
    ("dull", None),
    ("Müller's café was NOT worth $25 ♡", None),
    ("The battery died twice before lunch, and support never answered my messages.", None),
    (LONG, None),
    ("a dog runs", "an animal moves"),
    ("The room was clean and quiet.", "Nobody could sleep in that filthy room!"),
    ("Was it good?", LONG),
]


def sst2_dev():
    data = Path(os.environ.get("DATA_DIR", ROOT / "../shared/data"))
    with gzip.open(data / "sst2/dev.tsv.gz", "rt", encoding="utf-8") as lines:
        return [line.split("\t")[0] for line in lines][1:]


def encode(classifier, text, text2=None):
    return classifier.tokenizer(
        text, text2, truncation=True, return_token_type_ids=True, return_tensors="pt"
    )


def drawn_gates(classifier):
    """Mostly fractions, with some heads fully off and some fully on."""
    gates = (torch.rand(1, *classifier.shape, dtype=torch.float64) * 1.3 - 0.1).clamp(0, 1)
    return (gates * 64).round() / 64


def gradients(classifier, batch, with_states):
    """For each gating: the logits, the loss's gradient there, and its gradient at the gates."""
    gates = drawn_gates(classifier).requires_grad_()
    target = classifier.run(batch).logits.argmax(1)
    case = {"gates": numbers(gates)}
    for gating in GATINGS:
        output = classifier.run(batch, gates, gating, output_hidden_states=True)
        loss = cross_entropy(output.logits, target)
        dlogits, dgates = torch.autograd.grad(loss, [output.logits, gates])
        found = {"logits": output.logits, "dlogits": dlogits, "dgates": dgates}
        if with_states:
            found["first_tokens"] = torch.cat([layer[0, 0] for layer in output.hidden_states[1:]])
        case[gating] = {name: numbers(values, 6) for name, values in found.items()}
    return case


def tiny():
    for name in TINY_MODELS:
        classifier = GatedClassifier(MODELS / name, torch.float64)
        cases = []
        for text, text2 in INPUTS:
            batch = encode(classifier, text, text2)
            cases.append(
                {"text": text, "text2": text2}
                | {"tokens": batch.input_ids[0].tolist()}
                | {"segments": batch.token_type_ids[0].tolist()}
                | {"logits": numbers(classifier.run(batch).logits)}
                | gradients(classifier, batch, with_states=True)
            )
        write_golden(f"encoder/{name}.json", cases)


def sst2():
    classifier = GatedClassifier(SST2_MODEL, torch.float64)
    batches = [encode(classifier, text) for text in sst2_dev()]
    logits = [{"logits": numbers(classifier.run(batch).logits)} for batch in batches]
    write_golden("encoder/sst2-logits.json", logits)
    cases = [logits[i] | gradients(classifier, batches[i], with_states=False) for i in range(24)]
    write_golden("encoder/sst2-gradients.json", cases)


def masks(classifier, text, gatings):
    case = {}
    for gating in gatings:
        p, mask = subnetworks(classifier, encode(classifier, text), gating)
        bits = "".join(str(int(bit)) for bit in mask.flatten())
        case[gating] = {"gates": numbers(p, 4), "mask": bits}
    return case


def tiny_masks():
    texts = [text for text, _ in read_reviews()[:48]]
    for name in TINY_MODELS:
        classifier = GatedClassifier(MODELS / name, torch.float64)
        cases = [{"text": text} | masks(classifier, text, GATINGS) for text in texts]
        write_golden(f"encoder/{name}-masks.json", cases)


def sst2_masks():
    classifier = GatedClassifier(SST2_MODEL, torch.float64)
    cases = [masks(classifier, text, ["outputs"]) for text in sst2_dev()[:36]]
    write_golden("encoder/sst2-masks.json", cases)


if __name__ == "__main__":
    jobs = {"tiny": tiny, "sst2": sst2, "tiny-masks": tiny_masks, "sst2-masks": sst2_masks}
    torch.set_num_threads(1)
    for job in sys.argv[1:] or jobs:
        torch.manual_seed(1)
        jobs[job]()

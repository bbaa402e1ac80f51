"""A gate on every attention head of a stock transformers classifier, and the search for an
input's subnetwork. It shares no code with lib/, and serves as oracle and as benchmark peer."""

import json
from functools import partial
from pathlib import Path

import torch
from torch.nn.functional import cross_entropy
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

ROOT = Path(__file__).resolve().parents[2]


class GatedClassifier:
    """Frozen and without dropout. Gates are [batch, layers, heads]."""

    def __init__(self, name, dtype=torch.float32):
        logging.disable_progress_bar()
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForSequenceClassification.from_pretrained(name, dtype=dtype)
        self.model.eval().requires_grad_(False)
        self.shape = self.model.config.num_hidden_layers, self.model.config.num_attention_heads
        self.gates, self.gating = None, None
        for layer, (query, projection) in enumerate(self.attention_ends()):
            query.register_forward_hook(partial(self.after_query, layer))
            projection.register_forward_pre_hook(partial(self.before_projection, layer))

    def attention_ends(self):
        base = self.model.base_model
        if self.model.config.model_type == "distilbert":
            return [(x.attention.q_lin, x.attention.out_lin) for x in base.transformer.layer]
        return [(x.attention.self.query, x.attention.output.dense) for x in base.encoder.layer]

    def scaled(self, rows, layer):
        heads = rows.unflatten(-1, (self.shape[1], -1))
        return (heads * self.gates[:, None, layer, :, None]).flatten(-2)

    def after_query(self, layer, _module, _inputs, queries):
        """Scaling a head's queries scales its scores."""
        return self.scaled(queries, layer) if self.gating == "scores" else None

    def before_projection(self, layer, _module, inputs):
        return self.scaled(inputs[0], layer) if self.gating == "outputs" else None

    def encode(self, texts, seconds=None):
        return self.tokenizer(texts, seconds, padding=True, truncation=True, return_tensors="pt")

    def run(self, batch, gates=None, gating="outputs", **options):
        self.gates, self.gating = gates, None if gates is None else gating
        if self.model.config.model_type == "distilbert":
            batch = {name: rows for name, rows in batch.items() if name != "token_type_ids"}
        return self.model(**batch, **options)


def sharpened(p, alpha):
    return torch.sigmoid(alpha * torch.logit(p))


def optimise(classifier, batch, targets, gating, steps, rate, alpha):
    """Adam on each input's own gates. Returns the raw parameters p."""
    p = torch.full((len(targets), *classifier.shape), 0.5, dtype=classifier.model.dtype)
    optimizer = torch.optim.Adam([p.requires_grad_()], lr=rate)
    for _ in range(steps):
        optimizer.zero_grad()
        logits = classifier.run(batch, sharpened(p, alpha), gating).logits
        cross_entropy(logits.double(), targets, reduction="sum").backward()
        p.grad /= p.grad.norm(dim=(1, 2), keepdim=True).clamp(min=1)
        optimizer.step()
        p.data.clamp_(1e-6, 1 - 1e-6)
    return p.detach()


def threshold(p, alpha, beta):
    """Keeps the heads near the strongest one, and the best head of a layer left empty."""
    gates = sharpened(p, alpha)
    mask = gates >= beta * gates.amax(dim=(1, 2), keepdim=True)
    return mask.scatter(2, p.argmax(2, keepdim=True), True)


def subnetworks(classifier, batch, gating="outputs", steps=10, rate=0.01, alpha=6.0, beta=0.8):
    """Returns each input's p and mask, lowering beta until the mask keeps the prediction."""
    targets = classifier.run(batch).logits.argmax(1)
    p = optimise(classifier, batch, targets, gating, steps, rate, alpha)
    masks = torch.ones_like(p)
    unsettled = torch.arange(len(p))
    while len(unsettled) and beta > 1e-9:
        trial = threshold(p[unsettled], alpha, beta).to(p.dtype)
        rest = {name: rows[unsettled] for name, rows in batch.items()}
        kept = classifier.run(rest, trial, gating).logits.argmax(1) == targets[unsettled]
        masks[unsettled[kept]] = trial[kept]
        unsettled = unsettled[~kept]
        beta -= 0.2
    return p, masks


def numbers(tensor, digits=7):
    return [float(f"{value:.{digits}g}") for value in tensor.flatten().tolist()]


def write_golden(name, cases):
    """A JSON array with one case a line, under tests/data."""
    path = ROOT / "tests/data" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps(case, separators=(",", ":"), ensure_ascii=False) for case in cases)
    path.write_text("[\n" + ",\n".join(lines) + "\n]\n", encoding="utf-8")

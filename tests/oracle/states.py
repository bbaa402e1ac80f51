"""Writes tests/data/encoder/NAME.states: every token's final hidden state, from transformers."""

import torch
from gated import ROOT
from safetensors.torch import save_file
from transformers import AutoModel, AutoTokenizer

# A literal <pad> takes no position of its own in RoBERTa.
TEXTS = "Naïve <pad> fun, but slow!", "It drags."
MODELS = {
    "roberta-base": "FacebookAI/roberta-base",
    "roberta-small": ROOT / "tests/data/training/roberta-masked-words",
}

for name, source in MODELS.items():
    tokens = AutoTokenizer.from_pretrained(source)(*TEXTS, return_tensors="pt").input_ids
    with torch.no_grad():
        states = AutoModel.from_pretrained(source).double()(tokens).last_hidden_state
    tensors = {"tokens": tokens[0].int(), "states": states[0].float()}
    save_file(tensors, ROOT / f"tests/data/encoder/{name}.states")

"""Loads a folder from bert-train in transformers and compares its classes with bert-predict's.

... | bert-predict --model DIR | rec-export | saved_model.py DIR
"""

import json
import sys

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

folder = sys.argv[1]
tokenizer = AutoTokenizer.from_pretrained(folder)
model, report = AutoModelForSequenceClassification.from_pretrained(folder, output_loading_info=True)
if any(report.values()):
    sys.exit(f"transformers did not load it unchanged: {report}")

records = sorted(map(json.loads, sys.stdin), key=lambda record: len(record["tokens"]))
differing, largest = 0, 0.0
for first in range(0, len(records), 32):
    batch = records[first : first + 32]
    texts = [(r["text"], r["text2"]) if "text2" in r else r["text"] for r in batch]
    with torch.inference_mode():
        logits = model(
            **tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
        ).logits
    names = [model.config.id2label[top] for top in logits.argmax(1).tolist()]
    differing += sum(name != r["pred_label"] for name, r in zip(names, batch, strict=True))
    largest = max(largest, (logits - torch.tensor([r["logits"] for r in batch])).abs().max().item())
print(f"{differing} of {len(records)} classes differ; logits by at most {largest:.4f}")
sys.exit(differing > 0)

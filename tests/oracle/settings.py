"""Changes one setting at a time in a small model of each family, and compares the programs on PATH
with transformers. Prints each case that is not read alike. A refusal passes, a misreading fails.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import torch
from token_reference import ROOT
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    RobertaConfig,
    RobertaForSequenceClassification,
    logging,
)

DATA = ROOT / "tests/data"
PAIRS = [
    ("A warm, Funny film.", "Müller's café 中文 was aplot [SEP] <s>"),
    ("dull " * 150, "the end"),
]
ABSENT = object()
CONFIG = {
    "type_vocab_size": [ABSENT],
    "layer_norm_eps": [ABSENT, 0.1],
    "pad_token_id": [ABSENT, 5],
    "hidden_act": [ABSENT, "relu", "gelu_fast", "gelu_accurate", "gelu_python_tanh", "silu"],
    "activation": ["relu"],
    "num_attention_heads": [2],
    "num_hidden_layers": [1],
    "id2label": [ABSENT, {0: 1, 1: 0}, {"0": True, "1": False}],
    "num_labels": [2],
    "is_causal": [True, False],
    "is_decoder": [True],
    "is_encoder_decoder": [True],
    "sinusoidal_pos_embds": [True],
    "chunk_size_feed_forward": [1],
    "attn_implementation": ["eager"],
    "tie_word_embeddings": [False],
    "transformers_weights": ["model.safetensors"],
    "model_max_length": [int(1e30), float("inf"), 20],
    "tokenizer_class": ["DistilBertTokenizer", "PreTrainedTokenizerFast"],
}
TOKENIZER = {
    "tokenizer_class": [
        ABSENT,
        "BertTokenizerFast",
        "DistilBertTokenizerFast",
        "ElectraTokenizer",
        "MobileBertTokenizer",
        "PreTrainedTokenizerFast",
        "TokenizersBackend",
    ],
    "model_input_names": [["input_ids"], ["input_ids", "token_type_ids"]],
    "do_lower_case": [ABSENT, True],
    "strip_accents": [ABSENT, True],
    "tokenize_chinese_chars": [ABSENT, False],
    "add_prefix_space": [ABSENT, False],
    "do_basic_tokenize": [False],
    "never_split": [["aplot"]],
    "add_bos_token": [False],
    "add_eos_token": [True],
    "split_special_tokens": [True],
    "truncation_side": ["left"],
    "model_max_length": [20],
    "max_length": [20],
    "sep_token": ["a"],
    "gap_token": ["ot"],
    "extra_special_tokens": [["ot"], {"gap_token": "ot"}],
    "additional_special_tokens": [["ot"]],
}


def make_models(work):
    """With tokenizer.json, and settings there that are not their class's defaults."""
    for name in ("bert", "distilbert"):
        source = DATA / "models" / name
        AutoModelForSequenceClassification.from_pretrained(source).save_pretrained(work / name)
        AutoTokenizer.from_pretrained(source, do_lower_case=False).save_pretrained(work / name)
    tokenizer = AutoTokenizer.from_pretrained(
        DATA / "tokenizers/roberta-saved", model_max_length=64
    )
    sizes = {"hidden_size": 32, "num_attention_heads": 4, "intermediate_size": 48}
    torch.manual_seed(0)
    config = RobertaConfig(vocab_size=400, num_hidden_layers=2, initializer_range=0.3, **sizes)
    RobertaForSequenceClassification(config).save_pretrained(work / "roberta")
    tokenizer.save_pretrained(work / "roberta")
    return sorted(work.iterdir())


def theirs(folder):
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32)
    for pair in PAIRS:
        logits = model(**tokenizer(*pair, truncation=True, return_tensors="pt")).logits[0]
        yield logits.tolist(), str(model.config.id2label[int(logits.argmax())]).lower()


def ours(folder):
    pipe = """rec-import --format jsonl --text a,b | tokenize --model "$0" |
        bert-predict --model "$0" --precision fp32 | rec-export"""
    texts = "".join(json.dumps({"a": a, "b": b}) + "\n" for a, b in PAIRS)
    run = subprocess.run(["bash", "-c", pipe, folder], input=texts, text=True, capture_output=True)
    records = map(json.loads, run.stdout.splitlines())
    return [(record["logits"], record["pred_label"].lower()) for record in records]


def compare(folder):
    try:
        expected = list(theirs(folder))
    except Exception:
        return "transformers fails"
    if not (found := ours(folder)):
        return "refused"
    alike = all(
        a[1] == b[1] and torch.allclose(torch.tensor(a[0]), torch.tensor(b[0]), atol=1e-3)
        for a, b in zip(expected, found, strict=True)
    )
    return "alike" if alike else "MISREAD"


def changes():
    for file, table in (("config.json", CONFIG), ("tokenizer_config.json", TOKENIZER)):
        for key, values in table.items():
            yield from ((file, key, value) for value in values)


def main(work):
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    verdicts = Counter()
    for model in make_models(work):
        for file, key, value in changes():
            folder = shutil.copytree(model, work / "changed", dirs_exist_ok=True)
            settings = json.loads((folder / file).read_text()) | {key: value}
            kept = {name: held for name, held in settings.items() if held is not ABSENT}
            (folder / file).write_text(json.dumps(kept))
            verdict = compare(folder)
            verdicts[verdict] += 1
            if verdict != "alike":
                print(verdict, model.name, file, key, kept.get(key, "absent"), sep="\t")
            shutil.rmtree(folder)
    print(dict(verdicts))
    return verdicts["MISREAD"] > 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary, torch.no_grad():
        sys.exit(main(Path(temporary)))

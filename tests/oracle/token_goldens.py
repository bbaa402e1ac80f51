"""Writes tests/data/tokenizers: small tokenizer folders, each in a form that people have, and
beside each what transformers makes of singles.jsonl and pairs.jsonl at a limit of 24 tokens.
"""

import json
import shutil
from itertools import product
from string import ascii_lowercase

from token_reference import ROOT, encode, line
from tokenizers import AddedToken, ByteLevelBPETokenizer
from transformers import AutoTokenizer, PreTrainedTokenizerFast

FOLDER = ROOT / "tests/data/tokenizers"
LIMIT = 24
WORDS = """[PAD] [UNK] [CLS] [SEP] [MASK] <s> the in met Rose rose Müller muller Muller dvorak kyoto
    Kyōto fine awful dreadful plot rain bow costs un ##believ ##able ##ing ##5 5 $ . , ' [ ] " \\ #
    — 中 文 ##文 ᄒ ##ᅡ ##ᆫ 한 σ ς ##σ ##ς i̇ é ##é É"""
SINGLES = [
    "Dvořák in Kyōto",
    "Müller met Rose",
    "Mu\u0308ller",
    "dreadful♡ plot",
    "rain\tbow costs $5",
    "fine [SEP] awful [MASK]",
    "fine[SEP]awful [sep] [SEP <s>",
    'Unbelievable—"raining", isn\'t it\\',
    "ra\u00adin\u200b b\0ow\ufffd\x7f a\u00a0b\u2028c\x85d",
    "中文a中 한 \uf900",
    "İ ΣΣ σς É é e\u0301",
    "\u0301a\u0345\U0001d16d\U0001d165\u0334 \u0301",
    "a\u2e43b a\u2e42b \U0001f600",
    "a" * 101 + " " + "é" * 101,
    "a" * 100,
    "",
    " \t\n",
    "plot twist, PLOT  TWIST, Plot Twists",
    "a  <gap>  b<gap>c <gap><GAP> <mask>",
    "cat cats bobcat _cat (cat) écat CAT",
    "we'll  see\n\n it's 2024 'S   ",
    "the " * 22,
    "the " * 22 + "plot",
]
SIZES = (1, 10, 11, 30, 31)
PAIRS = [("a dog runs", "an animal moves"), ("Kyōto é", " é [SEP]"), ("", "a")] + [
    ("in " + "a " * (first - 1), "the " + "b " * (second - 1))
    for first, second in product(SIZES, SIZES)
]
ADDED = [
    "Plot Twist",
    "plot",
    AddedToken("<gap>", lstrip=True, rstrip=True, normalized=False),
    AddedToken("cat", single_word=True),
]


def write(name, files):
    folder = FOLDER / name
    folder.mkdir()
    for file, contents in files.items():
        text = contents if isinstance(contents, str) else json.dumps(contents, indent=2) + "\n"
        (folder / file).write_text(text, encoding="utf-8")
    return folder


def write_wordpiece_folders():
    words = WORDS.split() + [mark + letter for mark in ("", "##") for letter in ascii_lowercase]
    vocabulary = {"vocab.txt": "\n".join(words) + "\n"}
    bert = {"tokenizer_class": "BertTokenizer"}
    plain = write("uncased", {**vocabulary, "tokenizer_config.json": bert})

    older = {**bert, "strip_accents": False, "tokenize_chinese_chars": False}
    special = {"cls_token": "<s>", "additional_special_tokens": ["<gap>"]}
    added = {"Plot Twist": len(words), "<gap>": len(words) + 1}
    files = {"special_tokens_map.json": special, "added_tokens.json": added}
    write("older", {**vocabulary, "tokenizer_config.json": older, **files})

    decoder = {len(words): {"content": "cat", "single_word": True, "normalized": True}}
    listed = {**bert, "do_lower_case": False, "strip_accents": True, "split_special_tokens": True}
    listed["added_tokens_decoder"] = decoder
    write("listed", {**vocabulary, "tokenizer_config.json": listed})

    saved = AutoTokenizer.from_pretrained(plain, do_lower_case=False, truncation_side="left")
    saved.add_tokens(ADDED)
    saved.save_pretrained(FOLDER / "saved")

    backend = AutoTokenizer.from_pretrained(plain).backend_tokenizer
    backend.normalizer.clean_text = False
    backend.model.max_input_chars_per_word = 8
    backend.add_tokens(ADDED)
    generic = PreTrainedTokenizerFast(tokenizer_object=backend, do_lower_case=False)
    generic.save_pretrained(FOLDER / "generic")


def write_byte_pair_folders():
    plain = write("roberta", {"tokenizer_config.json": {"tokenizer_class": "RobertaTokenizer"}})
    trained = ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    trained.train_from_iterator(SINGLES * 2, 340, show_progress=False, special_tokens=special)
    trained.save_model(str(plain))

    mask = AddedToken("<mask>", lstrip=True, special=True)
    saved = AutoTokenizer.from_pretrained(plain, add_prefix_space=True, mask_token=mask)
    saved.add_tokens(ADDED)
    saved.save_pretrained(FOLDER / "roberta-saved")


def main():
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    write_wordpiece_folders()
    write_byte_pair_folders()
    singles = [{"text": text} for text in SINGLES]
    pairs = [{"text": first, "text2": second} for first, second in PAIRS]
    for folder in [path for path in FOLDER.iterdir() if path.is_dir()]:
        tokenizer = AutoTokenizer.from_pretrained(folder)
        whole = [len(fields["tokens"]) for fields in encode(tokenizer, singles + pairs)]
        results = zip(encode(tokenizer, singles + pairs, LIMIT), whole, strict=True)
        lines = (line({**fields, "truncated": size > LIMIT}) for fields, size in results)
        folder.with_suffix(".golden").write_text("".join(lines))
    (FOLDER / "singles.jsonl").write_text("".join(map(line, singles)))
    (FOLDER / "pairs.jsonl").write_text("".join(map(line, pairs)))


if __name__ == "__main__":
    main()

"""Writes tests/data/token-digests/MODEL.txt: for each data file, a hash of the reference's ids and
offsets for all of its texts, uncut. tests/real/tokenize.bats compares against them.

usage: token_digests.py DATA_DIR MODEL...
"""

import hashlib
import sys

from token_reference import ROOT, encode, line
from transformers import AutoTokenizer

sys.path.append(str(ROOT / "tests/real"))
from corpus_texts import corpora


def digests(data, model):
    tokenizer = AutoTokenizer.from_pretrained(model)
    for name, texts in corpora(data):
        digest = hashlib.sha256()
        for fields in encode(tokenizer, [{"text": text} for text in texts]):
            digest.update(line({key: fields[key] for key in ("tokens", "offsets")}).encode())
        yield f"{digest.hexdigest()[:16]} {len(texts)} {name}\n"


if __name__ == "__main__":
    folder = ROOT / "tests/data/token-digests"
    folder.mkdir(parents=True, exist_ok=True)
    for model in sys.argv[2:]:
        (folder / f"{model.split('/')[-1]}.txt").write_text("".join(digests(sys.argv[1], model)))

"""Compares `tokenize` with the reference on every code point and on random odd strings.

usage: token_compare.py [--code-points] [--count N] MODEL...

The programs must be on PATH. Prints the first differences, and exits with 1 if there are any.
"""

import argparse
import json
import random
import subprocess
import sys
import unicodedata
from itertools import pairwise

from token_reference import encode, line
from transformers import AutoTokenizer

POINTS = [chr(point) for point in range(0x110000) if not 0xD800 <= point < 0xE000]
FRAGMENTS = [
    *("the", "film", "un", "##ing", "'s", "'ll", "n't", "'RE", "3.14"),
    *"İßΣ中한ﬁ_",
    *" " * 8,
    *"\t\n\r\0\x0b\x1c\x7f\x85\xa0\xad\u200b\u200d\u2028\u3000\ufeff\ufffd",
    "a" * 50,
    "\u00e9" * 50,
]


def every_code_point():
    """Alone and inside a word, and between marks that a combining character would reorder."""
    assigned = [c for c in POINTS if unicodedata.category(c) not in ("Cn", "Co")]
    for points, form in ((POINTS, "a{0}1 {0}"), (assigned, "\U0001d16d{0}\u0334")):
        for at in range(0, len(points), 16):
            yield {"text": " ".join(form.format(c) for c in points[at : at + 16])}


def odd_texts(tokenizer, count):
    draw = random.Random(1)
    added = [token.content for token in tokenizer.added_tokens_decoder.values()]
    marks = [c for c in POINTS if unicodedata.category(c).startswith("M")]
    pools = [FRAGMENTS, FRAGMENTS, POINTS[32:127], POINTS[:0x3000], POINTS[:0x20000], marks]
    pools.append(added + [token.swapcase() for token in added])
    sizes = (draw.randrange(1, 30) for _ in range(count))
    return ["".join(draw.choice(draw.choice(pools)) for _ in range(size)) for size in sizes]


def differences(model, tokenizer, records, limit):
    script = """rec-import --keep-empty --format jsonl --text "$2" |
        tokenize --model "$0" --max-length "$1" | rec-export --fields tokens,segments,offsets"""
    command = ["bash", "-o", "pipefail", "-c", script, model, str(limit), ",".join(records[0])]
    ours = subprocess.check_output(command, input="".join(map(line, records)), text=True)
    expected = encode(tokenizer, records, limit)
    count = 0
    for record, wanted, got in zip(records, expected, ours.splitlines(), strict=True):
        if json.loads(got) != wanted:
            count += 1
            if count <= 3:
                print(f"{line(record)}  expected {line(wanted)}  got      {got}")
    print(f"{model}, limit {limit}: {count} of {len(records)} differ")
    return count


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("models", nargs="+")
    parser.add_argument("--code-points", action="store_true")
    parser.add_argument("--count", type=int, default=5000)
    options = parser.parse_args()
    count = 0
    for model in options.models:
        tokenizer = AutoTokenizer.from_pretrained(model)
        texts = odd_texts(tokenizer, options.count)
        singles = [{"text": text} for text in texts]
        pairs = [{"text": a, "text2": b} for a, b in pairwise(texts)]
        runs = [(singles, 512), (singles, 9), (pairs, 16), (pairs, 17)]
        if options.code_points:
            runs.append((list(every_code_point()), 512))
        count += sum(differences(model, tokenizer, *run) for run in runs)
    return count > 0


if __name__ == "__main__":
    sys.exit(main())

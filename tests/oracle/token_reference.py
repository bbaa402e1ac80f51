"""The reference tokenizer's results in the form that `tokenize | rec-export` gives them."""

import json
from itertools import accumulate
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def byte_places(text):
    """Maps the reference's character offsets to byte offsets."""
    if text.isascii():
        return range(len(text) + 1)
    return [0, *accumulate(len(character.encode()) for character in text)]


def fields_of(encoding, texts):
    places = [byte_places(text) for text in texts]
    offsets = []
    for side, (begin, end) in zip(encoding.sequence_ids, encoding.offsets, strict=True):
        offsets += (0, 0) if side is None else (places[side][begin], places[side][end])
    return {"tokens": encoding.ids, "segments": encoding.type_ids, "offsets": offsets}


def encode(tokenizer, records, limit=None):
    """Records hold `text` and perhaps `text2`. Without a limit, nothing is cut."""
    backend = tokenizer.backend_tokenizer
    backend.no_padding()
    backend.no_truncation()
    if limit:
        backend.enable_truncation(limit, direction=tokenizer.truncation_side)
    for at in range(0, len(records), 1000):
        batch = [tuple(record.values()) for record in records[at : at + 1000]]
        encodings = backend.encode_batch([texts if texts[1:] else texts[0] for texts in batch])
        yield from map(fields_of, encodings, batch)


def line(fields):
    return json.dumps(fields, separators=(",", ":")) + "\n"

"""tokenize beside Hugging Face tokenizers in batch mode. Both give ids and offsets."""

import gzip
from itertools import cycle, islice

from frame import SST2_MODEL, Row, timed


def encode(texts):
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(SST2_MODEL).backend_tokenizer
    tokenizer.enable_truncation(512)
    chunks = [texts[first : first + 1000] for first in range(0, len(texts), 1000)]
    return timed(lambda: sum(len(x) for chunk in chunks for x in tokenizer.encode_batch(chunk)))


def reviews(bench):
    with gzip.open(bench.data("imdb/dev.tsv.gz"), "rt", encoding="utf-8", newline="\n") as lines:
        return [line.split("\t")[0] for line in lines][1:]


def rows(bench):
    bench.shell(f"bert-fetch {SST2_MODEL}")
    for kind, texts, count in [
        ("sentences", bench.sst2_test(), 100_000),
        ("long reviews", reviews(bench), 8_000),
    ]:
        texts = list(islice(cycle(texts), bench.count(count)))
        bench.stream(texts, "in.hgs")
        ours = bench.command(f"tokenize --model {SST2_MODEL} < in.hgs > out.hgs 2> log")
        size = sum(len(text.encode()) for text in texts) / 1e6
        work = f"`tokenize`: {len(texts):,} {kind}, {size:.1f} MB"
        yield Row(work, ours, "Hugging Face tokenizers", bench.peer(encode, texts))

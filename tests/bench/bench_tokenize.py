"""tokenize beside Hugging Face tokenizers in batch mode. Both give ids and offsets."""

import gzip

from frame import SST2_MODEL, Row, timed

MODELS = {"WordPiece": SST2_MODEL, "byte pairs": "FacebookAI/roberta-base"}


def encode(method, folder, texts):
    from tokenizers import BertWordPieceTokenizer, Tokenizer

    if method == "WordPiece":
        tokenizer = BertWordPieceTokenizer(f"{folder}/vocab.txt", lowercase=True)
    else:
        tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    tokenizer.enable_truncation(512)
    chunks = [texts[first : first + 1000] for first in range(0, len(texts), 1000)]
    return timed(lambda: sum(len(x) for chunk in chunks for x in tokenizer.encode_batch(chunk)))


def first_column(path):
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        return [line.split("\t")[0] for line in lines][1:]


def rows(bench):
    for kind, files in [
        ("SST-2 phrases", ["sst2/train.tsv.gz"]),
        ("IMDb reviews", ["imdb/train.tsv.gz", "imdb/dev.tsv.gz"]),
    ]:
        texts = [text for file in files for text in first_column(bench.data(file))]
        texts = texts[: bench.count(len(texts))]
        bench.stream(texts, "in.hgs")
        size = sum(len(text.encode()) for text in texts) / 1e6
        for method, model in MODELS.items():
            folder = bench.shell(f"bert-fetch {model}").strip()
            ours = bench.command(f"tokenize --model {model} < in.hgs > out.hgs 2> log")
            peer = bench.peer(encode, method, folder, texts)
            work = f"`tokenize`, {method}: {len(texts):,} {kind}, {size:.1f} MB"
            yield Row(work, ours, "Hugging Face tokenizers", peer)

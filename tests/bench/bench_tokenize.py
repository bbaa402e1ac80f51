"""tokenize beside Hugging Face tokenizers in batch mode. Both give ids and offsets."""

from corpus import all_pairs, all_reviews, lines_of, take
from frame import SST2_MODEL, Row, share_equal, timed

MODELS = {"WordPiece": SST2_MODEL, "byte pairs": "FacebookAI/roberta-base"}


def encode(method, folder, texts):
    from tokenizers import BertWordPieceTokenizer, Tokenizer

    if method == "WordPiece":
        tokenizer = BertWordPieceTokenizer(f"{folder}/vocab.txt", lowercase=True)
    else:
        tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    tokenizer.enable_truncation(512)
    chunks = [texts[first : first + 1000] for first in range(0, len(texts), 1000)]

    def each(function):
        return [function(x) for chunk in chunks for x in tokenizer.encode_batch(chunk)]

    seconds = timed(each, len)[0]
    again, digests = timed(each, lambda x: hash(tuple(x.ids)))
    return min(seconds, again), digests


def rows(bench):
    """Held-out files alone would be over in the time it takes to start."""
    phrases = [line.split("\t")[0] for line in lines_of(bench, "sst2/train.tsv.gz")[1:]]
    for kind, records in [
        ("SST-2 phrases", [{"text": text} for text in phrases]),
        ("MRPC pairs", [x for part in ("test", "dev", "train") for x in all_pairs(bench, part)]),
        ("IMDb reviews", all_reviews(bench) + all_reviews(bench, "train")),
    ]:
        records = take(records, bench.count(len(records)))
        bench.stream(records, "in.hgs")
        texts = [(x["text"], x["text2"]) if "text2" in x else x["text"] for x in records]
        size = sum(len("".join(text).encode()) for text in texts) / 1e6
        for method, model in MODELS.items():
            folder = bench.folder(model)
            ours = bench.command(f"tokenize --model {model} < in.hgs > out.hgs")
            peer = bench.peer(encode, method, folder, texts)
            digests = [hash(tuple(ids)) for ids in bench.exported("tokens", "out.hgs")]
            agrees = share_equal(digests, peer.result) == 1
            work = f"`tokenize`, {method}: {len(texts):,} {kind}, {size:.1f} MB"
            yield Row(work, ours, "Hugging Face tokenizers", peer, agrees=agrees)

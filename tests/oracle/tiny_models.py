"""Makes the small Hugging Face folders in tests/data/models from examples/reviews.tsv.

Goldens depend on these weights, so regenerate them after running this.
"""

import json
import string
from collections import Counter
from itertools import pairwise
from pathlib import Path

import torch
from safetensors.torch import save_file
from tokenizers.normalizers import BertNormalizer
from tokenizers.pre_tokenizers import BertPreTokenizer
from transformers import (
    AutoTokenizer,
    BertConfig,
    BertForSequenceClassification,
    BertModel,
    DistilBertConfig,
    DistilBertForSequenceClassification,
)

ROOT = Path(__file__).resolve().parents[2]
MODELS = ROOT / "tests/data/models"
SPECIALS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
VOCABULARY = 800
POSITIONS = 128
EPOCHS = 10


def read_reviews():
    header, *lines = (ROOT / "examples/reviews.tsv").read_text(encoding="utf-8").splitlines()
    rows = [dict(zip(header.split("\t"), line.split("\t"), strict=True)) for line in lines]
    return [(row["sentence"], int(row["label"] in ("1", "positive"))) for row in rows]


def merged(pieces, pair):
    result = []
    for piece in pieces:
        if result and (result[-1], piece) == pair:
            result[-1] += piece.removeprefix("##")
        else:
            result.append(piece)
    return tuple(result)


def learn_vocabulary(texts, lower):
    """Joins the commonest neighbours, as the tokenizers library does, but with no random ties."""
    normalizer, splitter = BertNormalizer(lowercase=lower), BertPreTokenizer()
    words = Counter(
        (word[0], *("##" + letter for letter in word[1:]))
        for text in texts
        for word, _ in splitter.pre_tokenize_str(normalizer.normalize_str(text))
    )
    letters = string.digits + (string.ascii_lowercase if lower else string.ascii_letters + "éü")
    vocabulary = [*SPECIALS, *string.punctuation, *letters, *("##" + c for c in letters)]
    while len(vocabulary) < VOCABULARY:
        pairs = Counter()
        for pieces, count in words.items():
            for pair in pairwise(pieces):
                pairs[pair] += count
        best = max(pairs, key=lambda pair: (pairs[pair], pair))
        words = {merged(pieces, best): count for pieces, count in words.items()}
        if (piece := merged(best, best)[0]) not in vocabulary:
            vocabulary.append(piece)
    return vocabulary


def start_folder(name, vocabulary, lower, tokenizer_class="BertTokenizer"):
    torch.manual_seed(sum(name.encode()))
    folder = MODELS / name
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "vocab.txt").write_text("\n".join(vocabulary) + "\n", encoding="utf-8")
    settings = {
        "do_lower_case": lower,
        "model_max_length": POSITIONS,
        "tokenizer_class": tokenizer_class,
    }
    (folder / "tokenizer_config.json").write_text(json.dumps(settings, indent=2) + "\n")
    return folder


def save(model, folder, dtype, rename=str):
    model.config.architectures = [type(model).__name__]
    model.config.dtype = dtype
    model.config.save_pretrained(folder)
    tensors = {rename(name): t.to(dtype).contiguous() for name, t in model.state_dict().items()}
    save_file(tensors, folder / "model.safetensors", metadata={"format": "pt"})


@torch.no_grad()
def roughen(model, spread):
    """Moves biases and norms off 0 and 1, where leaving one out would go unnoticed."""
    for parameter in model.parameters():
        if parameter.dim() == 1:
            parameter += spread * torch.randn_like(parameter)
    return model


def train(model, folder, reviews):
    tokenizer = AutoTokenizer.from_pretrained(folder)

    def run(rows):
        texts, labels = zip(*rows, strict=True)
        batch = tokenizer(list(texts), padding=True, truncation=True, return_tensors="pt")
        return model(batch.input_ids, batch.attention_mask, labels=torch.tensor(labels))

    optimizer = torch.optim.AdamW(model.parameters(), lr=2e-3)
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(reviews)).split(16):
            optimizer.zero_grad()
            run([reviews[row] for row in rows]).loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
    model.eval()
    with torch.no_grad():
        right = run(reviews).logits.argmax(1) == torch.tensor([label for _, label in reviews])
    print(f"{folder.name}: {right.float().mean():.1%} right on its training data")
    return model


def labelled(*names):
    return {"id2label": dict(enumerate(names)), "label2id": {n: i for i, n in enumerate(names)}}


def bert_config(layers, heads, width, inner_width, **settings):
    return BertConfig(
        vocab_size=VOCABULARY,
        max_position_embeddings=POSITIONS,
        num_hidden_layers=layers,
        num_attention_heads=heads,
        hidden_size=width,
        intermediate_size=inner_width,
        **settings,
    )


def legacy_name(name):
    return name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")


def main():
    torch.set_num_threads(1)
    reviews = read_reviews()
    texts = [text for text, _ in reviews]
    uncased = learn_vocabulary(texts, lower=True)
    sentiment = {"initializer_range": 0.1, **labelled("negative", "positive")}

    folder = start_folder("bert", uncased, lower=True)
    model = roughen(BertForSequenceClassification(bert_config(4, 4, 32, 48, **sentiment)), 0.03)
    save(train(model, folder, reviews), folder, torch.float32)

    folder = start_folder("distilbert", uncased, lower=True, tokenizer_class="DistilBertTokenizer")
    shape = {"n_layers": 3, "n_heads": 4, "dim": 32, "hidden_dim": 64}
    config = DistilBertConfig(
        vocab_size=VOCABULARY, max_position_embeddings=POSITIONS, **shape, **sentiment
    )
    model = roughen(DistilBertForSequenceClassification(config), 0.03)
    save(train(model, folder, reviews), folder, torch.float16)

    folder = start_folder("bert-pairs", learn_vocabulary(texts, lower=False), lower=False)
    classes = labelled("entailment", "neutral", "contradiction")
    config = bert_config(3, 3, 30, 53, hidden_act="gelu_new", initializer_range=0.25, **classes)
    save(roughen(BertForSequenceClassification(config), 0.1), folder, torch.bfloat16, legacy_name)

    folder = start_folder("bert-bare", uncased, lower=True)
    model = BertModel(bert_config(2, 2, 32, 48, initializer_range=0.1))
    save(roughen(model, 0.03), folder, torch.float32)


if __name__ == "__main__":
    main()

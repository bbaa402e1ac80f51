"""bert-train beside PyTorch: BERT-base, AdamW, dropout on. The peer's batches are sorted by length,
which spares it the padding that ours never has."""

from pathlib import Path

from batching import padded, sorted_batches
from corpus import PAIRS, REVIEWS, SENTENCES, all_sentences, texts
from frame import THREADS, Row, timed
from operations import Operations, total

MODEL = "google-bert/bert-base-uncased"
# How many records, and how many in a batch.
WORK = {SENTENCES: (192, 32), PAIRS: (96, 32), REVIEWS: (8, 4)}


def make_classifier(bench, folder):
    """BERT-base with a head of two classes, after one step on the two records of two.hgs."""
    one_of_each = {record["label"]: record for record in all_sentences(bench)}
    bench.stream(one_of_each.values(), "two.hgs", MODEL)
    bench.shell(f"bert-train --model {MODEL} --epochs 1 -o {folder} < two.hgs")


def stepper(onednn, dropout):
    """Returns a function that takes a step on a batch and its labels, and gives the loss."""
    import torch
    from torch_peer import tensors, train_on_onednn
    from transformers import AutoModelForSequenceClassification

    torch.set_num_threads(THREADS)
    model = AutoModelForSequenceClassification.from_pretrained("start").train(dropout)
    if onednn:
        train_on_onednn(model)
    optimizer = torch.optim.AdamW(model.parameters(), lr=2e-5, fused=True)

    def step(batch, labels):
        loss = model(**tensors(batch), labels=torch.tensor(labels)).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        return loss.item()

    return step


def two_losses(onednn, sequences, labels):
    step = stepper(onednn, dropout=False)
    return timed(lambda: [step(padded(sequences), labels) for _ in range(2)])


def loss_difference(bench):
    """Dropout differs, so the two sides are compared without it: before a step, and after."""
    bench.shell("bert-train --model start --epochs 2 --warmup 0 --dropout 0 -o out < two.hgs")
    ours = [float(line.split()[-1]) for line in Path("out/losses.tsv").read_text().splitlines()[1:]]
    labels = list(map(int, bench.exported("label", "two.hgs")))
    _, peer = bench.torch_peer(two_losses, bench.exported("tokens", "two.hgs"), labels)
    return max(abs(a - b) for a, b in zip(ours, peer.result, strict=True))


def train(onednn, sequences, labels, size):
    step = stepper(onednn, dropout=True)
    step(padded([sequences[0][:8]]), labels[:1])  # allocates the optimiser's state
    batches = sorted_batches(sequences, size)
    return timed(lambda: [step(batch, [labels[row] for row in rows]) for rows, batch in batches])


def rows(bench):
    make_classifier(bench, "start")
    difference = loss_difference(bench)
    for kind, (count, size) in WORK.items():
        # Labels by turns, so that the smallest run has both classes.
        records = [x | {"label": row % 2} for row, x in enumerate(texts(bench, kind, count))]
        bench.stream(records, "in.hgs", MODEL)
        sequences = bench.exported("tokens", "in.hgs")
        # A virtual machine takes seconds to back gigabytes that have lain unused. The peer pays
        # for most of that in its untimed first step.
        command = f"bert-train --model start --epochs 1 --batch {size} -o out < in.hgs"
        ours = bench.command(command, least=2 if kind == SENTENCES else 1)
        labels = [record["label"] for record in records]
        yield Row(
            f"`bert-train`, BERT-base: {len(records)} {kind}",
            ours,
            *bench.torch_peer(train, sequences, labels, size),
            note=f"batches of {size}; without dropout, losses differ by {difference:.4f}",
            agrees=difference < 0.01,
            operations=total(Operations(bench, MODEL).training, sequences),
        )

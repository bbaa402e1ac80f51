"""bert-train beside PyTorch: BERT-base, AdamW, dropout on, SST-2 sentences in batches of 32."""

import random

from batching import exported, padded, sorted_batches
from frame import THREADS, Row, timed

MODEL = "google-bert/bert-base-uncased"
BATCH = 32


def train(sequences, by_length, onednn):
    import torch
    from torch_peer import tensors, train_on_onednn
    from transformers import AutoModelForSequenceClassification
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    torch.set_num_threads(THREADS)
    model = AutoModelForSequenceClassification.from_pretrained(MODEL).train()
    if onednn:
        train_on_onednn(model)
    optimizer = torch.optim.AdamW(model.parameters(), lr=2e-5, fused=True)
    random.Random(1).shuffle(sequences)
    if by_length:
        batches = [batch for _, batch in sorted_batches(sequences, BATCH)]
    else:
        batches = [padded(sequences[i : i + BATCH]) for i in range(0, len(sequences), BATCH)]

    def steps(batches):
        for batch in batches:
            labels = torch.arange(len(batch["input_ids"])) % 2
            model(**tensors(batch), labels=labels).loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()

    steps([padded(sequences[:2])])  # the optimiser's state is allocated outside the timing
    return timed(steps, batches)


def rows(bench):
    count = bench.count(12 * BATCH)
    data = bench.data("sst2-sentences/train.txt.gz")
    bench.shell(
        f"bert-fetch {MODEL}; rec-import --format label-text '{data}' | rec-select --sample {count}"
        f" | tokenize --model {MODEL} > in.hgs"
    )
    sequences = exported(bench, "tokens", "in.hgs")
    ours = bench.command(f"bert-train --model {MODEL} --epochs 1 -o out < in.hgs 2> log", repeat=2)
    for name, by_length, onednn in (
        ("PyTorch", False, False),
        ("PyTorch on oneDNN", False, True),
        ("PyTorch on oneDNN", True, True),
    ):
        note = "length-sorted batches" if by_length else "shuffled batches"
        peer = bench.peer(train, sequences, by_length, onednn)
        yield Row(f"`bert-train`: {count} sentences, BERT-base", ours, name, peer, note)

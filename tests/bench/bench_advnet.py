"""advnet-train beside the same network and recipe in PyTorch, and the programs around it.

Real features of this many texts would take minutes to make. These are drawn at random, in the
number that BERT-base gives, with a shift in those of the attacks.
"""

import json
from pathlib import Path

import numpy
from frame import THREADS, Row, share_equal, timed

WIDTH, BATCH, EPOCHS = 161, 32, 15


def draw(name, count, seed):
    random = numpy.random.default_rng(seed)
    attacked = numpy.arange(count) % 2
    values = (random.normal(size=(count, WIDTH)) + 0.4 * attacked[:, None]).round(4)
    with Path(f"{name}.jsonl").open("w") as file:
        for row, (vector, label) in enumerate(zip(values.tolist(), attacked.tolist(), strict=True)):
            record = {"text": f"{name} {row}", "gates": vector, "adversarial": label}
            print(json.dumps(record), file=file)
    return values, attacked


def fit(threads, train, valid):
    """Returns the verdicts on the validation records, at the epoch of their least loss."""
    import torch
    from torch import nn

    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(1)
    mean, spread = train[0].mean(0), train[0].std(0)
    (x, y), (valid_x, valid_y) = (
        (torch.tensor((values - mean) / spread).float()[:, None], torch.tensor(labels))
        for values, labels in (train, valid)
    )
    net = nn.Sequential(
        *(nn.Conv1d(1, 32, 3), nn.ReLU(), nn.Conv1d(32, 16, 3), nn.ReLU(), nn.Flatten()),
        *(nn.Linear(16 * (WIDTH - 4), 32), nn.Sigmoid(), nn.Dropout(0.1)),
        *(nn.Linear(32, 16), nn.Sigmoid(), nn.Dropout(0.1), nn.Linear(16, 2)),
    )
    optimizer = torch.optim.Adam(net.parameters(), 0.001, fused=True)
    net(x[:BATCH]).sum().backward()

    def epoch():
        net.train()
        for rows in torch.randperm(len(x)).split(BATCH):
            optimizer.zero_grad()
            nn.functional.cross_entropy(net(x[rows]), y[rows]).backward()
            optimizer.step()
        with torch.inference_mode():
            logits = torch.cat([net.eval()(part) for part in valid_x.split(128)])
        return nn.functional.cross_entropy(logits, valid_y).item(), logits.argmax(1).tolist()

    return timed(lambda: min(epoch() for _ in range(EPOCHS))[1])


def rows(bench):
    count = bench.count(2048, least=256)
    train, valid = draw("train", count, 1), draw("valid", count // 8, 2)
    bench.shell("for x in train valid; do rec-import --restore $x.jsonl -o $x.hgs; done")
    ours = bench.command(
        f"advnet-train --features gates --valid valid.hgs --epochs {EPOCHS} --patience {EPOCHS}"
        " -o advnet.safetensors < train.hgs"
    )
    runs = {n: bench.peer(fit, n, train, valid, torch=True) for n in {1, THREADS}}
    threads, peer = min(runs.items(), key=lambda run: run[1].seconds)
    bench.shell("advnet-predict --detector advnet.safetensors < valid.hgs > scored.hgs")
    same = share_equal(bench.exported("flagged", "scored.hgs"), peer.result)
    work = f"`advnet-train`: {count:,} vectors of {WIDTH}, {EPOCHS} epochs"
    note = f"ours on one thread, the peer on {threads}; {same:.0%} of verdicts agree"
    yield Row(work, ours, "PyTorch", peer, note, agrees=same >= 0.9)

    ours = bench.command("cutmix --features gates --ratio 24 < train.hgs > mixed.hgs")
    yield Row(f"`cutmix`: {24 * count:,} mixed vectors", ours)
    ours = bench.command("advnet-predict --detector advnet.safetensors < mixed.hgs > /dev/null")
    yield Row(f"`advnet-predict`: {25 * count:,} vectors", ours)

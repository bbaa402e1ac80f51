"""The default corrector beside Hunspell and SymSpell, and the paper's network beside PyTorch."""

import gzip

from batching import exported
from frame import ROOT, THREADS, Row, timed
from spellers import corrector

TYPOS = "char-swap,char-delete,char-insert,char-substitute"
LANES, WINDOW, OUTPUTS = 20, 3, 10_000


def lines_of(bench, name):
    with gzip.open(bench.data(name), "rt", encoding="utf-8") as lines:
        return [line.strip() for line in lines]


def count_words(texts):
    return sum(len(text.split()) for text in texts)


def spell(peer, texts):
    correct = corrector(peer)
    return timed(lambda: len(list(map(correct, texts))))


def correction_rows(bench):
    bench.shell(f"{ROOT}/pipelines/headgate corrector OUT=.")
    texts = bench.sst2_test() + [
        text for row in lines_of(bench, "mrpc/train.tsv.gz")[1:] for text in row.split("\t")[3:]
    ]
    bench.stream(texts, "clean.hgs")
    bench.shell(f"perturb --attack {TYPOS} < clean.hgs > typed.hgs")
    typed = exported(bench, "text", "typed.hgs")
    typed = [typed[4 * row + row % 4] for row in range(len(texts))]
    for peer, count in ("SymSpell", len(typed)), ("Hunspell", 600):
        some = typed[:: max(1, len(typed) // bench.count(count))]
        bench.stream(some, "in.hgs")
        ours = bench.command("scrnn-correct --corrector english.safetensors < in.hgs > out.hgs")
        words = count_words(some)
        note = f"{words / ours.seconds:,.0f} words a second; the peer on one thread"
        work = f"`scrnn-correct`: {words:,} words, a typo a sentence"
        yield Row(work, ours, peer, bench.peer(spell, peer, some), note)


def network(onednn):
    """Returns the LSTM and output layer in paper.safetensors, and its vocabulary."""
    import torch
    from safetensors.torch import load_file
    from torch_peer import train_on_onednn

    torch.set_num_threads(THREADS)
    torch.set_flush_denormal(True)
    saved = load_file("paper.safetensors")
    words = bytes(saved["vocabulary"].tolist()).decode().split("\n")[:-1]
    lstm, output = torch.nn.LSTM(228, 650), torch.nn.Linear(650, len(words) + 1)
    names = {"ih": "forward.input", "hh": "forward.recurrent"}
    lstm.load_state_dict(
        {key: saved[f"{names[key[-5:-3]]}.{key[:-6]}"] for key in lstm.state_dict()}
    )
    output.load_state_dict({key: saved[f"output.{key}"] for key in output.state_dict()})
    if onednn:
        train_on_onednn(output)
    return lstm, output, ["", *words], "".join(map(chr, saved["alphabet"].tolist()))


def vectors(words, alphabet):
    import torch

    encoded = torch.zeros(len(words), 3, len(alphabet)).numpy()
    for row, word in enumerate(words):
        if word == "<unk>" or any(map(str.isdigit, word)):
            encoded[row, :, -2 if word == "<unk>" else -3] = 1
            continue
        for at, letter in enumerate(word):
            if letter in alphabet[:-3]:
                encoded[
                    row, 0 if at == 0 else 1 + (at == len(word) - 1), alphabet.index(letter)
                ] += 1
    return torch.from_numpy(encoded).flatten(1)


def train(onednn, texts):
    """Seconds for an epoch at the pace of 100 steps, the word vectors given."""
    import torch

    lstm, output, vocabulary, alphabet = network(onednn)
    numbers = {word: number for number, word in enumerate(vocabulary)}
    words = " ".join(texts).split()
    steps = len(words) // (LANES * WINDOW)
    some = words[: min(steps, 103) * LANES * WINDOW]
    inputs = vectors(some, alphabet).view(LANES, -1, 228).transpose(0, 1).contiguous()
    targets = torch.tensor([numbers.get(word, 0) for word in some]).view(LANES, -1).T
    batches = list(zip(inputs.split(WINDOW), targets.split(WINDOW), strict=True))
    parameters = [*lstm.parameters(), *output.parameters()]
    optimizer = torch.optim.Adam(parameters, 0.002, betas=(0.0, 0.999), fused=True)

    def run(batches):
        state = None
        for rows, wanted in batches:
            hidden, state = lstm(rows, state)
            state = tuple(part.detach() for part in state)
            logits = output(hidden.flatten(0, 1))
            torch.nn.functional.cross_entropy(logits, wanted.flatten()).backward()
            optimizer.step()
            optimizer.zero_grad()

    run(batches[:3])
    return timed(run, batches[3:])[0] * steps / len(batches[3:]), None


def recognise(onednn, texts):
    """In batches of equal length, the word vectors given."""
    import torch

    lstm, output, vocabulary, alphabet = network(onednn)
    groups = {}
    for row, text in enumerate(texts):
        groups.setdefault(len(text.split()), []).append(row)
    batches = [
        torch.stack([vectors(texts[row].split(), alphabet) for row in rows], 1)
        for rows in groups.values()
    ]

    @torch.inference_mode()
    def run(batches):
        return [output(lstm(batch)[0]).argmax(2).T.tolist() for batch in batches]

    run(batches[:1])
    seconds, found = timed(run, batches)
    words = {}
    for rows, outputs in zip(groups.values(), found, strict=True):
        for row, numbers in zip(rows, outputs, strict=True):
            pairs = zip(numbers, texts[row].split(), strict=True)
            words[row] = [vocabulary[number] or word for number, word in pairs]
    return seconds, [word for row in range(len(texts)) for word in words[row]]


def fastest_peer(bench, function, texts):
    peers = {"PyTorch": False, "PyTorch on oneDNN": True}
    runs = ((name, bench.peer(function, onednn, texts)) for name, onednn in peers.items())
    return min(runs, key=lambda run: run[1].seconds)


def network_rows(bench):
    treebank = lines_of(bench, "ptb/ptb.train.txt.gz")
    # The vocabulary comes first, so that even a short run has the paper's shape.
    types = sorted({word for text in treebank for word in text.split()})[:OUTPUTS]
    texts = [" ".join(types[first : first + 20]) for first in range(0, len(types), 20)]
    texts += treebank[: bench.count(1500)]
    bench.stream(texts, "train.hgs")
    command = "scrnn-train --preset paper --epochs 1 -o paper.safetensors train.hgs"
    exact = bench.command(f"{command} --skip-below 0", repeat=1)
    ours = bench.command(command, repeat=1)
    name, peer = fastest_peer(bench, train, texts)
    work = f"`scrnn-train --preset paper`: {count_words(texts):,} words"
    yield Row(
        work, ours, name, peer, "ours skips improbable outputs; the peer's pace over 100 steps"
    )
    yield Row("The same with `--skip-below 0`", exact, name, peer, "the same arithmetic")

    texts = lines_of(bench, "ptb/ptb.test.txt.gz")[: bench.count(3000)]
    bench.stream(texts, "in.hgs")
    ours = bench.command("scrnn-correct --corrector paper.safetensors < in.hgs > out.hgs", repeat=2)
    name, peer = fastest_peer(bench, recognise, texts)
    words = " ".join(exported(bench, "text", "out.hgs")).split()
    agreement = sum(a == b for a, b in zip(words, peer.result, strict=True)) / len(words)
    work = f"`scrnn-correct`, the paper's network: {len(words):,} words"
    yield Row(work, ours, name, peer, f"{agreement:.1%} of words agree")


def rows(bench):
    yield from correction_rows(bench)
    yield from network_rows(bench)

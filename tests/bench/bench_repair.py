"""The default corrector beside Hunspell and SymSpell, and the paper's network beside PyTorch."""

from corpus import all_pairs, all_sentences, lines_of, take
from frame import THREADS, Row, share_equal, timed
from spellers import corrector

TYPOS = "char-swap,char-delete,char-insert,char-substitute"
LANES, WINDOW, OUTPUTS = 20, 3, 10_000


def count_words(texts):
    return sum(len(text.split()) for text in texts)


def spell(peer, texts):
    """A short run is repeated, on a new corrector since it remembers words."""
    runs = []
    while len(runs) < 3 and sum(seconds for seconds, _ in runs) < 1:
        runs.append(timed(list, map(corrector(peer), texts)))
    return min(runs)


def correction_rows(bench):
    ours = bench.command("headgate corrector OUT=built", fresh="built")
    yield Row("`headgate corrector`: `scrnn-train` on Debian's word lists", ours)

    pairs = all_pairs(bench) + all_pairs(bench, "dev")
    texts = [record["text"] for record in all_sentences(bench)]
    texts += [pair[side] for pair in pairs for side in ("text", "text2")]
    bench.stream(texts, "clean.hgs")
    bench.shell(f"perturb --attack {TYPOS} < clean.hgs > typed.hgs")
    typed = bench.exported("text", "typed.hgs")
    typed = [typed[4 * row + row % 4] for row in range(len(texts))]
    for peer_name, count in ("SymSpell", len(typed)), ("Hunspell", 600):
        count = bench.count(count, 20)
        some = take(typed[:: max(1, len(typed) // count)], count)
        bench.stream(some, "in.hgs")
        command = "scrnn-correct --corrector built/english.safetensors < in.hgs > out.hgs"
        ours, peer = bench.command(command), bench.peer(spell, peer_name, some)
        same = share_equal(bench.exported("text", "out.hgs"), peer.result)
        work = f"`scrnn-correct`: {count_words(some):,} words, a typo a sentence"
        note = f"the peer on one thread; {same:.0%} of sentences come out the same"
        yield Row(work, ours, peer_name, peer, note, agrees=same > 0.3)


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


def train_both_ways(onednn, texts):
    """An epoch of pruthi.safetensors' network. The words' vectors and targets are drawn beforehand,
    and batches are padded, which is faster than packing them."""
    import torch
    from safetensors.torch import load_file
    from torch_peer import train_on_onednn

    torch.set_num_threads(THREADS)
    torch.set_flush_denormal(True)
    saved = load_file("pruthi.safetensors")
    width, (outputs, states) = saved["forward.input.weight"].shape[1], saved["output.weight"].shape
    lstm = torch.nn.LSTM(width, states // 2, bidirectional=True)
    output = torch.nn.Linear(states, outputs)
    if onednn:
        train_on_onednn(output)
    optimizer = torch.optim.Adam([*lstm.parameters(), *output.parameters()], fused=True)
    batches = []
    for lengths in torch.tensor(sorted(len(text.split()) for text in texts)).flip(0).split(32):
        real = torch.arange(lengths[0])[:, None] < lengths
        wanted = torch.randint(outputs, (lengths.sum(),))
        batches.append((torch.rand(*real.shape, width), real, wanted))

    def run(batches):
        for rows, real, wanted in batches:
            torch.nn.functional.cross_entropy(output(lstm(rows)[0][real]), wanted).backward()
            optimizer.step()
            optimizer.zero_grad()

    run(batches[:3])
    return timed(run, batches)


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


def network_rows(bench):
    treebank = lines_of(bench, "ptb/ptb.train.txt.gz")
    # The vocabulary comes first, so that even a short run has the paper's shape.
    types = sorted({word for text in treebank for word in text.split()})[:OUTPUTS]
    texts = [" ".join(types[first : first + 20]) for first in range(0, len(types), 20)]
    texts += treebank[: bench.count(1500)]
    bench.stream(texts, "train.hgs")
    command = "scrnn-train --preset paper --epochs 1 -o paper.safetensors train.hgs"
    exact, ours = bench.command(f"{command} --skip-below 0"), bench.command(command)
    name, peer = bench.torch_peer(train, texts)
    work = f"`scrnn-train --preset paper`: {count_words(texts):,} words"
    note = "ours skips improbable outputs; the peer's pace over 100 steps"
    yield Row(work, ours, name, peer, note)
    yield Row("The same with `--skip-below 0`", exact, name, peer, "the same arithmetic")

    ours = bench.command("scrnn-train --preset pruthi --epochs 1 -o pruthi.safetensors train.hgs")
    work = f"`scrnn-train --preset pruthi`: {count_words(texts):,} words"
    yield Row(work, ours, *bench.torch_peer(train_both_ways, texts), 2)

    texts = take(lines_of(bench, "ptb/ptb.test.txt.gz")[::-1], bench.count(3000))
    bench.stream(texts, "in.hgs")
    ours = bench.command("scrnn-correct --corrector paper.safetensors < in.hgs > out.hgs")
    name, peer = bench.torch_peer(recognise, texts)
    words = " ".join(bench.exported("text", "out.hgs")).split()
    same = share_equal(words, peer.result)
    work = f"`scrnn-correct`, the paper's network: {len(words):,} words"
    yield Row(work, ours, name, peer, note=f"{same:.1%} of words agree", agrees=same >= 0.99)


def rows(bench):
    yield from correction_rows(bench)
    yield from network_rows(bench)

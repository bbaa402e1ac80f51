"""Writes tests/data/scrnn/*.safetensors: small ScRNNs with PyTorch's loss and gradients.

`sentences` is bidirectional, on a ragged batch. `lanes` reads two windows of three words, so the
second starts from carried states, and one of its lanes starts a new sentence midway.
"""

from pathlib import Path

import torch
from safetensors.torch import save_file
from torch.nn.functional import cross_entropy

FOLDER = Path(__file__).resolve().parents[1] / "data/scrnn"
ALPHABET, UNITS, WORDS = "abcde", 7, ["one", "two", "three", "four", "five"]
LENGTHS = [3, 5, 1, 4]
LANES, WINDOW = 2, 3


def layers(directions):
    torch.manual_seed(directions)
    lstm = torch.nn.LSTM(3 * len(ALPHABET), UNITS, bidirectional=directions == 2)
    return lstm, torch.nn.Linear(directions * UNITS, len(WORDS) + 1)


def examples(count):
    inputs = torch.randint(3, (count, 3 * len(ALPHABET))).float()
    return inputs, torch.randint(len(WORDS) + 1, (count,))


def save(name, lstm, output, states, inputs, targets):
    loss = cross_entropy(output(states), targets[-len(states) :])
    loss.backward()
    parameters = {f"output.{key}": value for key, value in output.named_parameters()}
    for key, value in lstm.named_parameters():
        way = "backward" if key.endswith("reverse") else "forward"
        parameters[f"{way}.{'input' if '_ih' in key else 'recurrent'}.{key.split('_')[0]}"] = value
    tensors = {
        **{key: value.detach() for key, value in parameters.items()},
        **{f"gradient.{key}": value.grad for key, value in parameters.items()},
        "alphabet": torch.tensor([ord(letter) for letter in ALPHABET], dtype=torch.int32),
        "vocabulary": torch.tensor(list("\n".join(WORDS).encode()), dtype=torch.uint8),
        "inputs": inputs,
        "targets": targets.float(),
        "loss": loss.detach().reshape(1),
    }
    save_file(tensors, FOLDER / f"{name}.safetensors")


def sentences():
    lstm, output = layers(2)
    inputs, targets = examples(sum(LENGTHS))
    states = torch.cat([lstm(sentence)[0] for sentence in inputs.split(LENGTHS)])
    save("sentences", lstm, output, states, inputs, targets)


def lanes():
    lstm, output = layers(1)
    inputs, targets = examples(2 * WINDOW * LANES)
    state, states = None, []
    for step, words in enumerate(inputs.split(LANES)):
        if step == WINDOW:
            state = tuple(part.detach() for part in state)
        if step == WINDOW + 1:
            state = tuple(part * torch.tensor([[1.0], [0.0]]) for part in state)
        hidden, state = lstm(words[None], state)
        states.append(hidden[0])
    save("lanes", lstm, output, torch.cat(states[WINDOW:]), inputs, targets)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    sentences()
    lanes()

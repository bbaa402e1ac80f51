"""Writes tests/data/detect: the paper's features, AdvNet's gradients and a logistic fit, from
transformers, autograd and scikit-learn."""

import math

import torch
from gated import ROOT, GatedClassifier, numbers, optimise, sharpened, write_golden
from safetensors.torch import save_file
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tiny_models import MODELS, read_reviews
from torch import nn

PENALTY = 0.01


def logistic(x, y):
    """With two classes, scikit-learn fits the difference of our two rows of weights."""
    inverse = (2 if len(set(y.tolist())) == 2 else 1) / (PENALTY * len(y))
    fit = LogisticRegression(C=inverse, tol=1e-10, max_iter=10000)
    return make_pipeline(StandardScaler(), fit).fit(x.numpy(), y.numpy())


def first_tokens(output):
    return [layer[:, 0] for layer in output.hidden_states[1:-1]]


def settle(classifier, batch, target, p, gating, rule):
    """From 1 down, since these small models nearly always settle at the usual 0.8."""
    strength = sharpened(p, 6) if rule == "gate" else p - 0.5
    for beta in [1, 0.8, 0.6, 0.4, 0.2, 0]:
        mask = (strength >= beta * strength.max()).double()
        for layer, heads in enumerate(mask[0]):
            if not heads.any():
                heads[p[0, layer].argmax()] = 1
        if classifier.run(batch, mask, gating).logits.argmax() == target:
            return mask, beta
    return torch.ones_like(p), 0


def features_of(classifier, heads, text, gating, rule):
    batch = classifier.encode([text])
    targets = classifier.run(batch).logits.argmax(1)
    target = int(targets)
    p = optimise(classifier, batch, targets, gating, 10, 0.02, 6)
    mask, beta = settle(classifier, batch, target, p, gating, rule)

    layers = classifier.shape[0]
    third = math.ceil(layers / 3)
    middle = slice((layers - third) // 2, (layers - third) // 2 + third)
    flipped = mask.clone()
    flipped[:, middle] = 1 - mask[:, middle]
    output = classifier.run(batch, flipped, gating, output_hidden_states=True)
    confidence, top = output.logits[0].softmax(0).max(0)
    states = zip(heads, first_tokens(output), strict=True)
    classes = [int(head.predict(state.numpy())[0]) for head, state in states]
    changes = sum(classes[i] != classes[i - 1] for i in range(1, len(classes)))
    return {
        "mask": [int(bit) for bit in mask.flatten()],
        "beta": beta,
        "flip": [int(top), target, *numbers(confidence), int(top == target)],
        "lw": [*classes, classes.count(target), changes],
    }


def features(name, gating, rule):
    """Heads learn from the first 200 reviews, and the next 40 get features."""
    classifier = GatedClassifier(MODELS / name, torch.float64)
    texts = [text for text, _ in read_reviews()]
    output = classifier.run(classifier.encode(texts[:200]), output_hidden_states=True)
    heads = [logistic(states, output.logits.argmax(1)) for states in first_tokens(output)]
    cases = [features_of(classifier, heads, text, gating, rule) for text in texts[200:240]]
    write_golden(f"detect/{name}.json", cases)


def in_our_layout(layers, pick):
    """We hold maps as [position][channel], and PyTorch as [channel][position]."""
    tensors = {}
    for name, layer in layers.items():
        weight = pick(layer.weight)
        if name == "dense1":
            weight = weight.unflatten(1, (16, -1))
        tensors[f"{name}.weight"] = weight.transpose(1, -1).flatten(1)
        tensors[f"{name}.bias"] = pick(layer.bias)
    return tensors


def advnet(width=7, count=6):
    layers = {
        "conv1": nn.Conv1d(1, 32, 3),
        "conv2": nn.Conv1d(32, 16, 3),
        "dense1": nn.Linear(16 * (width - 4), 32),
        "dense2": nn.Linear(32, 16),
        "output": nn.Linear(16, 2),
    }
    between = [[nn.ReLU()], [nn.ReLU(), nn.Flatten()], [nn.Sigmoid()], [nn.Sigmoid()], []]
    stages = zip(layers.values(), between, strict=True)
    net = nn.Sequential(*(part for layer, after in stages for part in [layer, *after])).double()
    x, labels = torch.randn(count, width).double(), torch.rand(count).double()
    mean, scale = torch.randn(width).double(), torch.rand(width).double() + 2
    logits = net(((x - mean) * scale)[:, None])
    soft, weights = torch.stack([1 - labels, labels], 1), torch.tensor([0.7, 1.9]).double()
    loss = nn.functional.cross_entropy(logits, soft, weights, reduction="sum")
    loss.backward()
    gradients = in_our_layout(layers, lambda parameter: parameter.grad)
    return (
        {"x": x, "labels": labels, "logits": logits, "loss": loss[None]}
        | {"input.mean": mean, "input.scale": scale}
        | in_our_layout(layers, lambda parameter: parameter.data)
        | {f"gradient.{name}": values for name, values in gradients.items()}
    )


def regression(rows=120, width=6):
    plain = torch.randn(rows, width)
    y = (plain @ torch.randn(width, 3) + torch.randn(rows, 3)).argmax(1)
    x = (plain * torch.logspace(-2, 1, width) + 3).double()
    chances = torch.tensor(logistic(x, y).predict_proba(x.numpy()))
    return {"logistic.x": x, "logistic.y": y, "logistic.chances": chances}


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.manual_seed(1)
    features("bert", "outputs", "gate")
    features("distilbert", "outputs", "displacement")
    features("bert-pairs", "scores", "displacement")
    tensors = advnet() | regression()
    tensors = {name: values.detach().float().contiguous() for name, values in tensors.items()}
    save_file(tensors, ROOT / "tests/data/detect/networks.safetensors")

"""Writes tests/data/detect/figures.safetensors: t-SNE from scikit-learn, and Grad-CAM by autograd
on the AdvNet that detect.py saved."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from sklearn.manifold import TSNE, _t_sne
from sklearn.metrics import pairwise_distances
from torch.nn import functional

FOLDER = Path(__file__).resolve().parents[1] / "data" / "detect"


def tsne(count=90, width=24, perplexity=12):
    """Masks around three prototypes, some of them equal, as real ones are."""
    random = np.random.default_rng(1)
    prototypes = random.random((3, width)) < 0.5
    x = (prototypes[np.arange(count) % 3] ^ (random.random((count, width)) < 0.15)).astype("f")
    x[-3:] = x[:3]
    p = _t_sne._joint_probabilities(pairwise_distances(x, squared=True), perplexity, 0)
    y = random.normal(size=2 * count).astype("f").astype("d")
    divergence, gradient = _t_sne._kl_divergence(y, p, 1, count, 2)
    runs = [
        TSNE(perplexity=perplexity, method="exact", init="random", random_state=seed).fit(x)
        for seed in range(5)
    ]
    found = {"x": x, "p": p, "y": y, "divergence": [divergence], "gradient": gradient}
    found["reached"] = [run.kl_divergence_ for run in runs]
    return {f"tsne.{name}": torch.tensor(values) for name, values in found.items()}


def grad_cam(count=40):
    saved = {name: t.double() for name, t in load_file(FOLDER / "networks.safetensors").items()}

    def convolve(name, maps):
        weight = saved[f"{name}.weight"].unflatten(1, (3, -1)).transpose(1, 2)
        return functional.conv1d(maps, weight, saved[f"{name}.bias"]).relu()

    def dense(name, values):
        return functional.linear(values, saved[f"{name}.weight"], saved[f"{name}.bias"])

    def logits_and_maps(x):
        scaled = ((x - saved["input.mean"]) * saved["input.scale"]).requires_grad_()
        maps = convolve("conv2", convolve("conv1", scaled[:, None]))
        hidden = dense("dense2", dense("dense1", maps.transpose(1, 2).flatten(1)).sigmoid())
        return dense("output", hidden.sigmoid()), maps

    torch.testing.assert_close(logits_and_maps(saved["x"])[0], saved["logits"], atol=1e-6, rtol=0)
    x = torch.randn(count, saved["x"].shape[1]).double()
    logits, maps = logits_and_maps(x)
    (gradient,) = torch.autograd.grad((logits[:, 1] - logits[:, 0]).sum(), maps)
    sums = (gradient.mean(2, keepdim=True) * maps).sum(1, keepdim=True)
    sums = functional.pad(sums, (2, 2), mode="replicate")[:, 0]
    return {"cam.x": x, "cam.adversarial": sums.relu(), "cam.authentic": (-sums).relu()}


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.manual_seed(1)
    tensors = {name: t.detach().float().contiguous() for name, t in (tsne() | grad_cam()).items()}
    save_file(tensors, FOLDER / "figures.safetensors")

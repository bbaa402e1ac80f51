"""The matrix operations that the encoder needs for a text of `n` tokens, two for each multiply-add.
Work that it skips exactly is not counted. headgate-performance(7) states the formulae."""

import json

from frame import SST2_MODEL


class Operations:
    def __init__(self, bench, model=SST2_MODEL):
        config = json.loads((bench.folder(model) / "config.json").read_text())
        self.layers = config.get("n_layers") or config["num_hidden_layers"]
        self.width = config.get("dim") or config["hidden_size"]
        self.inner = config.get("hidden_dim") or config["intermediate_size"]

    def rows(self, n):
        """The last layer makes keys and values for every token, and the rest for the first."""
        return (self.layers - 1) * n + 1

    def linear(self, n):
        d = self.width
        return 4 * d * d * self.layers * n + 4 * d * (d + self.inner) * self.rows(n)

    def attention(self, n):
        return 4 * n * self.width * self.rows(n)

    def forward(self, n):
        return self.linear(n) + self.attention(n)

    def training(self, n):
        return 3 * self.forward(n)

    def gates(self, n):
        """Twelve passes forward and ten back. The first layer's attention is computed once."""
        first_linear, first_attention = 6 * n * self.width**2, 4 * n * n * self.width
        linear, attention = self.linear(n) - first_linear, self.attention(n) - first_attention
        return self.forward(n) + 11 * (linear + attention) + 10 * (linear + 2 * attention)


def total(formula, sequences):
    return sum(formula(len(tokens)) for tokens in sequences)

"""MT-DNN's heads and every task's loss, in PyTorch. It shares no code with lib/."""

import torch
from torch import nn
from torch.nn.functional import cross_entropy, mse_loss
from transformers import BertModel

ANSWER_STEPS = 5


def attend(scores, allowed, states):
    weights = scores.masked_fill(~allowed, -torch.inf).softmax(1)
    return (weights[..., None] * states).sum(1)


class AnswerNetwork(nn.Module):
    """Liu et al. 2018, on torch's own GRU cell, whose weights are kept as two Linear layers."""

    def __init__(self, width, classes):
        super().__init__()
        self.summary = nn.Linear(width, 1, bias=False)
        self.probe = nn.Linear(width, width)
        self.from_input = nn.Linear(width, 3 * width)
        self.from_state = nn.Linear(width, 3 * width)
        self.classifier = nn.Linear(4 * width, classes)

    def forward(self, states, premise, hypothesis):
        state = attend(self.summary(states)[..., 0], hypothesis, states)
        cell = self.from_input.weight, self.from_state.weight
        cell += self.from_input.bias, self.from_state.bias
        answers = []
        for _ in range(ANSWER_STEPS):
            found = attend((states * self.probe(state)[:, None]).sum(2), premise, states)
            features = torch.cat([found, state, (found - state).abs(), found * state], 1)
            answers.append(self.classifier(features).softmax(1))
            state = torch.gru_cell(found, state, *cell)
        return torch.stack(answers).mean(0).log()


class MultiTask(nn.Module):
    """`tasks` is config.json's "headgate_tasks". Set `task` before each call."""

    def __init__(self, config, tasks):
        super().__init__()
        self.config, self.task = config, None
        self.bert = BertModel(config)
        self.tasks = nn.ModuleDict({task["name"]: self.head_for(task) for task in tasks})

    def head_for(self, task):
        width, outputs = self.config.hidden_size, len(task["labels"]) or 1
        if task["kind"] == "answer-network":
            return nn.ModuleDict({"answer": AnswerNetwork(width, outputs)})
        return nn.ModuleDict({"classifier": nn.Linear(width, outputs)})

    def get_input_embeddings(self):
        return self.bert.get_input_embeddings()

    def forward(self, **batch):
        encoded, head = self.bert(**batch), self.tasks[self.task]
        if "classifier" in head:
            return {"logits": head["classifier"](encoded.pooler_output)}
        real, second = batch["attention_mask"] == 1, batch["token_type_ids"] == 1
        return {"logits": head["answer"](encoded.last_hidden_state, real & ~second, real & second)}


def task_loss(kind, logits, targets, group_size):
    """Targets are -100 where a token has none."""
    if kind == "regression":
        return mse_loss(logits[:, 0], targets.to(logits.dtype))
    if kind == "ranking":
        chances = logits.view(-1, group_size).softmax(1) * targets.view(-1, group_size)
        return -chances.sum(1).log().mean()
    return cross_entropy(logits.flatten(0, -2), targets.flatten())

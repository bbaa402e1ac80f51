"""Writes tests/data/training: very small models with each kind of head, one batch's gradients from
autograd, and the losses of 20 steps of PyTorch's optimisers. All is computed in float64."""

import json
import random
import shutil

import torch
import transformers
from gated import ROOT, numbers, write_golden
from safetensors.torch import save_file
from task_heads import MultiTask, task_loss
from tiny_models import SPECIALS, labelled

FOLDER = ROOT / "tests/data/training"
WORDS = ["a", "the", "good", "bad", "film", "plot", "cast", "was", "is", "not", "very", "dull"]
WORDS += ["fine", "and", "but", "slow", "warm", "it"]
CLASSES, TAGS = ["maybe", "no", "yes"], ["odd", "plain"]
ROWS, GROUP, BATCH, STEPS = 40, 4, 8, 20
RATE, DECAY, WARMUP, CLIP, MASK_RATE = 0.01, 0.1, 0.1, 1.0, 0.3
FREELB = {"steps": 3, "rate": 0.3, "bound": 0.5}
COLUMNS = {"regression": "similarity", "ranking": "relevant", "tagging": "tags"}
KINDS = ["classification", "answer-network", "regression", "ranking"]
TASKS = [
    {"name": kind, "kind": kind, "labels": [] if kind in COLUMNS else CLASSES} for kind in KINDS
]
# Folder: the prefix of transformers' class names, and the kind of head.
MODELS = {
    "bert-classification": ("Bert", "classification"),
    "bert-tagging": ("Bert", "tagging"),
    "bert-masked-words": ("Bert", "masked-words"),
    "distilbert-regression": ("DistilBert", "regression"),
    "distilbert-masked-words": ("DistilBert", "masked-words"),
    "roberta-classification": ("Roberta", "classification"),
    "roberta-masked-words": ("Roberta", "masked-words"),
    "bert-tasks": ("Bert", None),
}


class Draws:
    """headgate's generator, so that both sides hide the same words."""

    def __init__(self, seed):
        self.state = seed

    def next(self):
        self.state = bits = (self.state + 0x9E3779B97F4A7C15) % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        return bits ^ bits >> 31

    def below(self, bound):
        return self.next() * bound >> 64

    def use(self, number):
        return Draws(Draws(Draws(self.state).next() ^ number).next())


def make_rows():
    draw = random.Random(1)

    def sentence():
        words = draw.choices(WORDS, k=draw.randint(2, 5))
        return " ".join(word + draw.choice(["", "", "s"]) for word in words)

    rows = []
    for row in range(ROWS):
        text, text2 = sentence(), sentence()
        tags = [TAGS[not word.endswith("s")] for word in f"{text} {text2}".split()]
        rows.append(
            {"text": text, "text2": text2, "class": draw.choice(CLASSES), "tags": " ".join(tags)}
            | {"similarity": draw.randint(0, 20) / 4, "query": row // GROUP}
            | {"relevant": int(row % GROUP == row // GROUP % GROUP or row % 9 == 0)}
        )
    return rows


def write_tokenizer(folder, family):
    shutil.rmtree(folder, ignore_errors=True)
    if family == "Roberta":
        shutil.copytree(ROOT / "tests/data/tokenizers/roberta", folder)
    else:
        folder.mkdir(parents=True)
        (folder / "vocab.txt").write_text("\n".join([*SPECIALS, *WORDS, "##s"]) + "\n")
        settings = {"tokenizer_class": f"{family}Tokenizer", "do_lower_case": True}
        (folder / "tokenizer_config.json").write_text(json.dumps(settings) + "\n")
    return getattr(transformers, f"{family}Tokenizer").from_pretrained(folder)


def make_model(folder, family, kind, tokenizer):
    shape = {"num_hidden_layers": 2, "num_attention_heads": 2, "hidden_size": 10}
    shape["hidden_dim" if family == "DistilBert" else "intermediate_size"] = 14
    if family == "Roberta":
        shape |= {"type_vocab_size": 1, "layer_norm_eps": 1e-5}
        shape["pad_token_id"] = tokenizer.pad_token_id
    names = {"regression": ["score"], "tagging": TAGS}.get(kind, CLASSES)
    config = getattr(transformers, f"{family}Config")(
        vocab_size=len(tokenizer), max_position_embeddings=64, **shape, **labelled(*names)
    )
    if kind is None:
        config.headgate_tasks = TASKS
        model = MultiTask(config, TASKS)
    else:
        heads = {"tagging": "TokenClassification", "masked-words": "MaskedLM"}
        name = f"{family}For{heads.get(kind, 'SequenceClassification')}"
        model, config.architectures = getattr(transformers, name)(config), [name]
    with torch.no_grad():
        for name, weights in model.named_parameters():
            weights.normal_(float("orm.weight" in name), 0.3)
    config.save_pretrained(folder)
    save_file(dict(model.named_parameters()), folder / "model.safetensors", {"format": "pt"})
    return model.double().eval()


def hide_words(tokenizer, tokens, targets, draws):
    special = tokenizer.all_special_ids
    places = [place for place, token in enumerate(tokens.tolist()) if token not in special]
    wanted = max(1, int(MASK_RATE * len(places) + 0.5))
    for seen, place in enumerate(places):
        if draws.below(len(places) - seen) < wanted:
            wanted -= 1
            targets[place] = tokens[place]
            if (tenth := draws.below(10)) < 8:
                tokens[place] = tokenizer.mask_token_id
            elif tenth == 8:
                tokens[place] = draws.below(len(tokenizer))


def make_batch(tokenizer, kind, rows, step):
    first = step * BATCH % ROWS
    rows = rows[first : first + BATCH]
    pairs = [row["text"] for row in rows], [row["text2"] for row in rows]
    batch = tokenizer(*pairs, padding=True, return_tensors="pt")
    labels = [row[COLUMNS.get(kind, "class")] for row in rows]
    if kind in KINDS:
        return batch, torch.tensor([CLASSES.index(x) if x in CLASSES else x for x in labels])
    targets = torch.full_like(batch.input_ids, -100)
    for i, row in enumerate(rows):
        if kind == "masked-words":
            hide_words(
                tokenizer, batch.input_ids[i], targets[i], Draws(1).use(2).use(step).use(first + i)
            )
            continue
        for place, side in enumerate(batch.sequence_ids(i)):
            if side is not None:
                word = batch.word_ids(i)[place] + side * len(row["text"].split())
                targets[i, place] = TAGS.index(labels[i].split()[word])
    return batch, targets


def learn(model, kind, batch, targets):
    model.task = kind
    loss = task_loss(kind, model(**batch)["logits"], targets, GROUP)
    loss.backward()
    return loss.item()


def learn_freelb(model, kind, batch, targets):
    others = {name: rows for name, rows in batch.items() if name != "input_ids"}
    shift, total = torch.zeros_like(model.get_input_embeddings()(batch.input_ids)), 0
    for _ in range(FREELB["steps"]):
        words = model.get_input_embeddings()(batch.input_ids) + shift.requires_grad_()
        loss = task_loss(kind, model(inputs_embeds=words, **others).logits, targets, GROUP)
        (loss / FREELB["steps"]).backward()
        total += loss.item() / FREELB["steps"]
        size = shift.grad.norm(dim=(1, 2), keepdim=True).clamp(min=1e-8)
        shift = shift.detach() + FREELB["rate"] * shift.grad / size
        shift = shift.renorm(2, 0, FREELB["bound"])
    return total


def losses(model, tokenizer, rows, kinds, rule, step_function=learn):
    """Each kind in turn gets an equal share of the steps."""
    start = {name: weights.clone() for name, weights in model.state_dict().items()}
    weights = list(model.parameters())
    optimizer = rule(weights, lr=RATE, weight_decay=0)
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, STEPS * WARMUP, STEPS)
    found = []
    for step in range(STEPS):
        kind = kinds[step * len(kinds) // STEPS]
        model.zero_grad()
        found.append(step_function(model, kind, *make_batch(tokenizer, kind, rows, step)))
        torch.nn.utils.clip_grad_norm_(weights, CLIP)
        # torch's Adamax would add the decay to the gradient; MT-DNN's is decoupled, as AdamW's.
        for matrix in (x for x in weights if x.dim() > 1 and x.grad is not None):
            matrix.data *= 1 - schedule.get_last_lr()[0] * DECAY
        optimizer.step()
        schedule.step()
    model.load_state_dict(start)
    return numbers(torch.tensor(found), 7)


def gradient_case(name, model, tokenizer, kind, rows):
    batch, targets = make_batch(tokenizer, kind, rows, 0)
    model.zero_grad()
    loss = learn(model, kind, batch, targets)
    gradients = {key: x.grad.float() for key, x in model.named_parameters() if x.grad is not None}
    save_file(gradients, FOLDER / name / f"{kind}.gradients")
    segments = batch.get("token_type_ids", torch.zeros_like(batch.input_ids))
    examples = [
        {"tokens": batch.input_ids[i, :length].tolist(), "segments": segments[i, :length].tolist()}
        | {"targets": targets[i].reshape(-1)[:length].tolist()}
        for i, length in enumerate(batch.attention_mask.sum(1))
    ]
    return {"model": name, "kind": kind, "loss": loss, "examples": examples}


def main():
    torch.manual_seed(1)
    torch.set_num_threads(1)
    rows, cases, runs = make_rows(), [], []
    for name, (family, only_kind) in MODELS.items():
        tokenizer = write_tokenizer(FOLDER / name, family)
        model = make_model(FOLDER / name, family, only_kind, tokenizer)
        kinds = [only_kind] if only_kind else KINDS
        cases += [gradient_case(name, model, tokenizer, kind, rows) for kind in kinds]
        plans = [([kind], learn) for kind in kinds]
        plans += [] if only_kind else [(KINDS, learn)]
        plans += [(kinds, learn_freelb)] if name == "bert-classification" else []
        for chosen, step_function in plans:
            for rule in torch.optim.AdamW, torch.optim.Adamax:
                runs.append(
                    {"model": name, "kind": chosen[0] if len(chosen) == 1 else "all"}
                    | {"optimizer": rule.__name__.lower(), "freelb": step_function is learn_freelb}
                    | {"losses": losses(model, tokenizer, rows, chosen, rule, step_function)}
                )
    (FOLDER / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    write_golden("training/batches.json", cases)
    write_golden("training/losses.json", runs)


if __name__ == "__main__":
    main()

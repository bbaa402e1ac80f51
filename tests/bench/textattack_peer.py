"""Runs TextAttack in its own environment: textattack_peer.py FOLDER RECIPE:FILE...

FILE holds lines of a label, a space and a text. Prints a JSON line for each job, with its time
and, for each text, its result and queries. Imports and loading go uncounted.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from frame import THREADS, free_peer, peak_memory, timed


def import_offline(cache):
    """On first import TextAttack downloads word lists, and moves the model cache."""
    import nltk
    import transformers.modeling_utils  # noqa: F401

    nltk.download = lambda *_, **__: True
    os.environ["TA_CACHE_DIR"] = cache
    Path(cache, "post_install_check_3").touch()
    import textattack

    return textattack


def best_wrapper(textattack, folder):
    """The stock wrapper pads every text to 512 tokens. This one pads to the batch's longest, and
    multiplies with oneDNN on weights packed ahead."""
    import torch
    from torch_peer import use_onednn
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    class Wrapper(textattack.models.wrappers.HuggingFaceModelWrapper):
        @torch.no_grad()
        def __call__(self, texts):
            batch = self.tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
            return self.model(**batch).logits

    torch.set_num_threads(THREADS)
    model = AutoModelForSequenceClassification.from_pretrained(folder).requires_grad_(False)
    for layer in model.modules():
        if isinstance(layer, torch.nn.Linear):
            use_onednn(layer, backward=False)
    return Wrapper(model, AutoTokenizer.from_pretrained(folder))


def attacker(textattack, wrapper, name):
    recipes = textattack.attack_recipes
    recipe = {
        "deepwordbug": recipes.DeepWordBugGao2018,
        "pruthi": recipes.Pruthi2019,
        "pwws": recipes.PWWSRen2019,
    }[name].build(wrapper)

    def attack(label, text):
        result = recipe.attack(text, int(label))
        return type(result).__name__.removesuffix("AttackResult"), result.num_queries

    return attack


def augmenter(textattack):
    swap = textattack.transformations.WordSwapNeighboringCharacterSwap()
    stop_words = textattack.constraints.pre_transformation.StopwordModification()
    one_edit = textattack.augmentation.Augmenter(swap, [stop_words], pct_words_to_swap=1e-6)
    return lambda _, text: one_edit.augment(text)


def run(textattack, step, path):
    rows = [line.split(" ", 1) for line in Path(path).read_text(encoding="utf-8").splitlines()]
    step("1", "a lovely warm-up .")
    textattack.shared.utils.set_seed(765)
    seconds, results = timed(lambda: [step(*row) for row in rows])
    print(json.dumps({"seconds": seconds, "peak": peak_memory(), "result": results}), flush=True)


def main():
    free_peer()
    with tempfile.TemporaryDirectory() as cache:
        textattack = import_offline(cache)
        wrapper = best_wrapper(textattack, sys.argv[1])
        for name, path in (job.split(":") for job in sys.argv[2:]):
            step = augmenter(textattack) if name == "blind" else attacker(textattack, wrapper, name)
            run(textattack, step, path)


if __name__ == "__main__":
    main()

"""toy_victim.py [STYLE]: a bag-of-words classifier for perturb --victim-cmd, whose best attacks
can be worked out by hand. It appends each text that it is asked about to asked.txt."""

import json
import math
import sys

WEIGHTS = {"superb": 4, "good": 2, "nice": 1, "plain": 0.5}
# "p" helps more than "x" alone, but only "x" and "z" together fool it.
WEIGHTS |= {"p": -0.3, "x": -0.1}
style = sys.argv[1] if len(sys.argv) > 1 else "list"

with open("asked.txt", "a", encoding="utf-8") as log:
    for line in sys.stdin:
        query = json.loads(line)
        print(query["text"], file=log, flush=True)
        words = f"{query['text']} {query.get('text2', '')}".split()
        margin = sum(WEIGHTS.get(word, 0) for word in set(words)) - 1.25
        margin -= 9 * ("x" in words and "z" in words)
        p = 1 / (1 + math.exp(-margin))
        answers = {
            "list": {"id": query["id"], "probabilities": [1 - p, p]},
            "bare": [1 - p, p],
            "named": {
                "probabilities": dict(sorted({"no": 1 - p, "yes": p}.items(), reverse=p > 0.5))
            },
            "logits": {"logits": [0, margin]},
            "guarded": {"logits": [0, margin], "flagged": "good" not in words},
        }
        print(json.dumps(answers[style]), flush=True)

"""Makes tests/data/eval: random records, and what scikit-learn and SciPy say of them.

A golden is a line of group, name, figure, value, low, high and the slack allowed on the last two.
"""

import gzip
import json
from pathlib import Path

import numpy as np
from scipy import special, stats
from sklearn import metrics

OUT = Path(__file__).resolve().parents[1] / "data/eval"
RESAMPLES = 2000
rng = np.random.default_rng(7)


def wilson(hits):
    low, high = stats.binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    return [hits.mean(), low, high, 1e-7]


def bootstrap(sources, statistic):
    """`statistic` takes row numbers. Two bootstraps agree only to a part of the interval."""
    rows = [np.flatnonzero(sources == source) for source in np.unique(sources)]
    low, high = stats.bootstrap(
        (np.arange(len(rows)),),
        lambda drawn: statistic(np.concatenate([rows[i] for i in drawn])),
        n_resamples=RESAMPLES,
        vectorized=False,
        method="percentile",
        random_state=1,
    ).confidence_interval
    return [statistic(np.arange(len(sources))), low, high, 0.1 * (high - low)]


def value_only(value):
    return [value, None, None, None]


def save_records(name, **columns):
    rows = zip(*(np.asarray(column).tolist() for column in columns.values()), strict=True)
    text = "".join(json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in rows)
    (OUT / f"{name}.jsonl.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def save_goldens(name, goldens):
    rounded = [[round(x, 9) if isinstance(x, float) else x for x in line] for line in goldens]
    (OUT / f"{name}.golden").write_text("".join(json.dumps(line) + "\n" for line in rounded))


def eighths(values):
    """Exact in float32, with many ties."""
    return np.round(values * 8) / 8


def classification(name, classes):
    # The records of a source are alike, so a bootstrap over records would be too narrow.
    source = np.repeat(np.arange(150), rng.integers(1, 6, 150))
    label = rng.choice(classes, 150, p=special.softmax(np.arange(classes) / 2))[source]
    pred = np.where((rng.random(150) < 0.6)[source], label, rng.integers(0, classes, 150)[source])
    part = rng.integers(9, 11, len(source))
    save_records(name, source=source, label=label, pred=pred, part=part)
    scorers = {
        "macro_f1": lambda y, p: metrics.f1_score(y, p, average="macro"),
        "matthews": metrics.matthews_corrcoef,
    } | ({"f1": metrics.f1_score} if classes == 2 else {})
    goldens = [[None, None, "accuracy", *wilson(label == pred)]]
    for key, scorer in scorers.items():
        estimate = bootstrap(source, lambda i, scorer=scorer: scorer(label[i], pred[i]))
        goldens.append([None, None, key, *estimate])
        for group in (9, 10):
            value = scorer(label[part == group], pred[part == group])
            goldens.append([str(group), None, key, *value_only(value)])
    save_goldens(name, goldens)


def regression():
    source = rng.integers(0, 150, 300)
    label = np.round(rng.uniform(0, 5, 300) * 2) / 2
    output = eighths(np.exp(label / 3) + rng.normal(0, 1, 300))
    save_records("regression", source=source, label=label, logits=output[:, None])
    scorers = {"pearson": stats.pearsonr, "spearman": stats.spearmanr}
    goldens = [
        [None, None, key, *bootstrap(source, lambda i, f=f: f(label[i], output[i]).statistic)]
        for key, f in scorers.items()
    ]
    save_goldens("regression", goldens)


def ranking():
    group = rng.integers(0, 120, 600)
    label = (rng.random(600) < 0.25).astype(int)
    output = eighths(label + rng.normal(0, 1, 600))
    save_records("ranking", group=[f"q{g}" for g in group], label=label, logits=output[:, None])
    queries = [(label[group == g], output[group == g]) for g in np.unique(group[label == 1])]
    # A tie goes against the relevant candidate.
    ranks = [stats.rankdata(y * 1e-6 - s, "min")[y == 1].min() for y, s in queries]
    per_query = {
        "map": np.array([metrics.average_precision_score(y, s) for y, s in queries]),
        "mrr": 1 / np.array(ranks),
    }
    goldens = [
        [None, None, key, *bootstrap(np.arange(len(values)), lambda i, v=values: v[i].mean())]
        for key, values in per_query.items()
    ]
    save_goldens("ranking", goldens)


def detection_set(name, first_source, count):
    source = np.repeat(np.arange(count), 3)
    attack = np.tile(["none", "swap", "synonym"], count)
    kept = (attack == "none") | (rng.random(3 * count) < 0.6)
    source, attack = source[kept], attack[kept]
    truth = attack != "none"
    shared = rng.normal(0, 1, count)[source]
    score = eighths(shared + rng.normal(0, 1, len(truth)) + 2 * truth + (attack == "swap"))
    other = eighths(rng.normal(0, 1, len(truth)) - truth)
    # So far apart that the confidence of many is exactly 1 in float32.
    logits = eighths(rng.normal(0, 3, (len(truth), 3)))
    logits[:, 1] += np.where(truth, 15, 22)
    confidence = special.softmax(logits, axis=1).max(axis=1).astype(np.float32)
    save_records(
        name,
        source=source + first_source,
        attack=attack,
        adversarial=truth.astype(int),
        score=score,
        other=other,
        logits=logits,
        confidence=confidence,
    )
    ordered = np.sort(logits, axis=1)
    doubt = special.logsumexp(ordered[:, :2] - ordered[:, 2:], axis=1)
    return source, attack, truth, {"score": score, "-other": -other, "confidence": doubt}


def recall_at(rate):
    def scorer(truth, score):
        alarms, recall, _ = metrics.roc_curve(truth, score, drop_intermediate=False)
        return recall[alarms <= rate].max()

    return scorer


def best_threshold(truth, score):
    alarms, recall, cuts = metrics.roc_curve(truth, score, drop_intermediate=False)
    best = np.argmax(np.round(recall - alarms, 12))
    return (cuts[best] + cuts[best + 1]) / 2


def detection():
    source, attack, truth, scores = detection_set("detection", 0, 400)
    _, _, valid_truth, valid_scores = detection_set("detection-valid", 1000, 100)
    flags = {k: v > best_threshold(valid_truth, valid_scores[k]) for k, v in scores.items()}

    def auroc(name, i):
        return metrics.roc_auc_score(truth[i], scores[name][i])

    def balanced(name, i):
        return metrics.balanced_accuracy_score(truth[i], flags[name][i])

    goldens = []
    for name, score in scores.items():
        figures = {
            "accuracy": wilson(flags[name] == truth),
            "recall": wilson(flags[name][truth]),
            "false_alarms": wilson(flags[name][~truth]),
            "balanced_accuracy": bootstrap(source, lambda i, n=name: balanced(n, i)),
            "auroc": bootstrap(source, lambda i, n=name: auroc(n, i)),
            "recall_at_1pct_fpr": value_only(recall_at(0.01)(truth, score)),
            "recall_at_5pct_fpr": bootstrap(
                source, lambda i, s=score: recall_at(0.05)(truth[i], s[i])
            ),
        }
        goldens += [[None, name, key, *estimate] for key, estimate in figures.items()]
        for kind in ("swap", "synonym"):
            rows = np.isin(attack, ["none", kind])
            goldens.append([kind, name, "auroc", *value_only(auroc(name, rows))])
            goldens.append([kind, name, "balanced_accuracy", *value_only(balanced(name, rows))])
    for a, b in (("score", "confidence"), ("score", "-other")):
        difference = bootstrap(source, lambda i, a=a, b=b: auroc(a, i) - auroc(b, i))
        goldens.append([None, f"{a} - {b}", "auroc", *difference])
    save_goldens("detection", goldens)


if __name__ == "__main__":
    OUT.mkdir(exist_ok=True)
    classification("two-classes", 2)
    classification("four-classes", 4)
    regression()
    ranking()
    detection()

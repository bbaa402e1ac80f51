"""Feeds a peer its best diet: length-sorted batches of the size it runs fastest."""

import numpy
from frame import timed


def padded(sequences):
    width = max(map(len, sequences))
    ids = numpy.array([ids + [0] * (width - len(ids)) for ids in sequences])
    mask = numpy.arange(width) < numpy.array([[len(ids)] for ids in sequences])
    return {"input_ids": ids, "attention_mask": mask.astype(ids.dtype)}


def sorted_batches(sequences, size):
    """Neighbours in length, so with the least padding. Each is (rows of `sequences`, arrays)."""
    order = sorted(range(len(sequences)), key=lambda row: len(sequences[row]))
    groups = [order[first : first + size] for first in range(0, len(order), size)]
    return [(rows, padded([sequences[row] for row in rows])) for rows in groups]


def over(batches, function):
    """One result a sequence, in their first order."""
    found = {}
    for rows, batch in batches:
        found.update(zip(rows, function(batch).tolist(), strict=True))
    return [found[row] for row in range(len(found))]


def fastest(function, sequences, sizes, warm_up=None):
    """Returns (seconds, (results, batch size)) at the best of the sizes."""
    runs = []
    for size in sizes:
        batches = sorted_batches(sequences, size)
        (warm_up or function)(batches[0][1])
        seconds, results = timed(over, batches, function)
        runs.append((seconds, (results, size)))
    return min(runs)

"""What every benchmark uses. A module bench_NAME.py defines `rows(bench)`, which yields Rows.

Ours is timed as whole processes, start-up included. A peer is a command too, or a function that
runs in a fresh Python and times itself, so that its imports and loading go uncounted. Import peers
inside those functions.
"""

import gzip
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SST2_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
THREADS = len(os.sched_getaffinity(0))
BASH = ["bash", "-euo", "pipefail", "-c"]
MEASURED = ["time", "-f", "%M", "-o", "peak", *BASH]

sys.path.append(str(ROOT / "tests/oracle"))


@dataclass
class Measure:
    seconds: float
    peak: int  # bytes resident in the largest process
    result: object = None


@dataclass
class Row:
    """Both sides did the same work, so the ratio is that of their times."""

    work: str
    ours: Measure
    peer_name: str
    peer: Measure
    note: str = ""


class MissingDataError(Exception):
    """Leaves the module's rows out, with a message."""


def timed(function, *arguments):
    """Returns (seconds, result), as a peer function must."""
    began = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - began, result


def last_peak():
    """Of the command that last ran under MEASURED."""
    return int(Path("peak").read_text()) * 1024


def peak_memory():
    status = Path("/proc/self/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024


def free_peer():
    """A peer's own OpenBLAS chooses best for itself, and the model is already fetched."""
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    os.environ["HF_HUB_OFFLINE"] = "1"


def measure_peer(function, arguments):
    seconds, result = function(*arguments)
    return Measure(seconds, peak_memory(), result)


class Bench:
    """Modules run in an empty working directory, with our programs on PATH."""

    def __init__(self, scale):
        self.scale = scale

    def count(self, full):
        """Pass every size through this, so that SCALE can shrink the run."""
        return max(2, round(full * self.scale))

    def data(self, name):
        path = Path(os.environ.get("DATA_DIR", ROOT / "../shared/data")) / name
        if not path.exists():
            raise MissingDataError(f"no {path}; set DATA_DIR")
        return path.resolve()

    def sst2_test(self):
        with gzip.open(self.data("sst2-sentences/test.txt.gz"), "rt", encoding="utf-8") as lines:
            return [line[2:].strip() for line in lines]

    def stream(self, texts, path, model=None):
        """Writes the texts as a stream, tokenized if a model is named."""
        Path("texts.txt").write_text("".join(text + "\n" for text in texts), encoding="utf-8")
        if model:
            self.shell(f"bert-fetch {model}")
        tokens = f"| tokenize --model {model}" if model else ""
        self.shell(f"rec-import --format text texts.txt {tokens} > {path}")

    def shell(self, command):
        """Untimed. Returns what the command printed."""
        return subprocess.check_output([*BASH, command], text=True)

    def command(self, command, repeat=3):
        """The fastest of several runs; the first warms the caches."""
        runs = [timed(subprocess.check_call, [*MEASURED, command])[0] for _ in range(repeat)]
        return Measure(min(runs), last_peak())

    def peer(self, function, *arguments):
        """Runs a module-level function, which returns (seconds, result), in a fresh Python."""
        with ProcessPoolExecutor(1, get_context("spawn"), free_peer) as pool:
            return pool.submit(measure_peer, function, arguments).result()

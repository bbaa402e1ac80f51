"""What every benchmark uses. A module bench_GROUP.py defines `rows(bench)`, which yields Rows and
Checks. A row's title names its programs in backticks.

Ours is timed as whole processes, start-up included. A peer is a command too, or a function that
runs in a Python of its own and times itself, so that its imports and loading go uncounted. Import
peers inside those functions.
"""

import contextlib
import functools
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import forkserver, get_context
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parents[2]
SST2_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
WITH_MODEL = f"--model {SST2_MODEL}"
THREADS = len(os.sched_getaffinity(0))
BASH = ["bash", "-euo", "pipefail", "-c"]
MEASURED = ["time", "-f", "%M %U %S", "-o", "usage", *BASH]

sys.path.append(str(ROOT / "tests/oracle"))


@dataclass
class Measure:
    seconds: float
    peak: int  # bytes resident in the largest process
    result: object = None
    cpu: float = 0


@dataclass
class Row:
    """With a peer, both sides did the same work, so the ratio is that of their times."""

    work: str
    ours: Measure
    peer_name: str = ""
    peer: Measure | None = None
    note: str = ""
    agrees: bool = True  # the peer's answers with ours
    operations: float = 0  # of the encoder, in `ours.seconds`: see operations.py


@dataclass
class Check:
    """A figure of ours that is no time."""

    work: str
    value: float
    unit: str
    note: str = ""


class MissingDataError(Exception):
    """Leaves the group's rows out, with a message."""


def timed(function, *arguments):
    """Returns (seconds, result), as a peer function must."""
    began = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - began, result


def last_measure(seconds, result=None):
    """Of the command that last ran under MEASURED."""
    kilobytes, user, system = Path("usage").read_text().split()
    return Measure(seconds, int(kilobytes) * 1024, result, float(user) + float(system))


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


@functools.cache
def with_torch_loaded():
    """PyTorch and transformers take seconds to import, so one Python does, and forks each peer."""
    context = get_context("forkserver")
    context.set_forkserver_preload(["torch_peer"])
    with mock.patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parent)):
        free_peer()
        forkserver.ensure_running()
    return context


def onednn_wins():
    import torch_peer

    return timed(torch_peer.onednn_wins)


def share_equal(ours, theirs):
    return sum(a == b for a, b in zip(ours, theirs, strict=True)) / len(ours)


def run_quietly(arguments):
    """Returns what the command printed. Its messages are shown only if it fails."""
    done = subprocess.run(arguments, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        sys.stderr.write(done.stderr[-4000:])
    done.check_returncode()
    return done.stdout


@contextlib.contextmanager
def co_process(pipeline):
    """Gives a function from a record to its reply, and the id of the process above the stages."""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*MEASURED, pipeline], text=True, **pipes) as ours:

        def ask(record):
            print(json.dumps(record), file=ours.stdin, flush=True)
            if reply := ours.stdout.readline():
                return json.loads(reply)
            raise RuntimeError(ours.communicate()[1])

        yield ask, ours.pid
        ours.communicate()


class Bench:
    """Groups run in an empty working directory, with our programs on PATH."""

    def __init__(self, scale):
        self.scale = scale

    def count(self, full, least=2):
        """Pass every size through this, so that SCALE can change the run."""
        return max(least, round(full * self.scale))

    def data(self, name):
        path = Path(os.environ.get("DATA_DIR", ROOT / "../shared/data")) / name
        if not path.exists():
            raise MissingDataError(f"no {path}; set DATA_DIR")
        return path.resolve()

    def stream(self, texts, path, model=None):
        """Writes strings, or records from corpus.py, as a stream: tokenized if a model is named."""
        records = ({"text": text} if isinstance(text, str) else text for text in texts)
        Path("texts.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        if model:
            self.folder(model)
        tokens = f"| tokenize --model {model}" if model else ""
        self.shell(f"rec-import texts.jsonl {tokens} > {path}")

    def exported(self, field, stream):
        lines = self.shell(f"rec-export --fields {field} < {stream}").split("\n")[:-1]
        return [json.loads(line)[field] for line in lines]

    def folder(self, model):
        fetch = f"bert-fetch {model}"
        return Path(self.shell(f"HF_HUB_OFFLINE=1 {fetch} || {fetch}").strip())

    def warm(self, model=SST2_MODEL):
        """Packs the model's weights, and brings them into memory."""
        self.stream(["warm up"], "warm.hgs", model)
        self.shell(f"bert-gate-opt --model {model} --steps 1 < warm.hgs > /dev/null")

    def shell(self, command):
        """Untimed. Returns what the command printed."""
        return run_quietly([*BASH, command])

    def command(self, command, fresh=None, least=1):
        """The fastest of as many runs as fill two seconds, removing the folder `fresh` first."""
        runs = []
        span = 2 * min(self.scale, 1)
        while len(runs) < least or (len(runs) < 20 and sum(run.seconds for run in runs) < span):
            if fresh:
                self.shell(f"rm -rf {fresh}")
            runs.append(last_measure(*timed(run_quietly, [*MEASURED, command])))
        return min(runs, key=lambda run: run.seconds)

    def converse(self, pipeline, records):
        """The mean time from a JSON line to its reply, each sent once the last is answered."""
        with co_process(pipeline) as (ask, _):
            ask(records[0] | {"text": "warm up"})
            seconds, replies = timed(lambda: [ask(record) for record in records])
        return last_measure(seconds / len(records), replies)

    def peer(self, function, *arguments, torch=False):
        """Runs a module-level function, which returns (seconds, result), in another Python."""
        context = with_torch_loaded() if torch else get_context("spawn")
        with ProcessPoolExecutor(1, context, free_peer) as pool:
            return pool.submit(measure_peer, function, arguments).result()

    @functools.cached_property
    def onednn(self):
        return self.peer(onednn_wins, torch=True).result

    def torch_peer(self, function, *arguments):
        """Returns a name and a measure. The function is first told whether to use oneDNN."""
        name = "PyTorch on oneDNN" if self.onednn else "PyTorch"
        return name, self.peer(function, self.onednn, *arguments, torch=True)

"""Times headgate beside its peers, a group at a time. `make bench` runs this.

Each group's table is printed, and replaces that group in the file of results, as soon as it ends.
"""

import argparse
import contextlib
import importlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
from importlib.metadata import version
from pathlib import Path

import page
from frame import ROOT, THREADS, Bench, Check, MissingDataError, run_quietly

BUILD = Path(os.environ.get("HEADGATE_BUILD", ROOT / "build"))
PEERS = ["torch", "transformers", "onnxruntime", "tokenizers", "symspellpy"]


def processor():
    """A virtual machine may give the name without the model, so its numbers follow."""
    info = dict(re.findall(r"^(.*?)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    if "cpu family" not in info:
        return platform.machine()
    return f"{info['model name']} (family {info['cpu family']}, model {info['model']})"


def peer_versions():
    versions = {peer: version(peer) for peer in PEERS}
    pins = Path(__file__).with_name("textattack.txt").read_text()
    versions["textattack"] = re.search(r"^textattack==(.*)", pins, re.MULTILINE)[1]
    for tool in filter(shutil.which, ["mlr", "jq"]):
        versions[tool] = re.search(r"\d[\d.]*", run_quietly([tool, "--version"]))[0]
    return versions


def kernel_limit():
    """The kernels' name, and their peak on all cores at once."""
    loops = [subprocess.Popen(BUILD / "bench/peak", stdout=subprocess.PIPE) for _ in range(THREADS)]
    names, peaks = zip(*(loop.communicate()[0].decode().split() for loop in loops), strict=True)
    return names[0], sum(map(int, peaks))


def describe_run(scale):
    kernels, peak = max(kernel_limit() for _ in range(2))
    machine = {"processor": processor(), "threads": THREADS, "kernels": kernels, "peak": peak}
    return machine | {"peers": peer_versions(), "scale": scale}


def stored(row, peak):
    def short(number):
        return float(f"{number:.4g}")

    def side(measure):
        return {"seconds": short(measure.seconds), "mb": round(measure.peak / 1e6)}

    if isinstance(row, Check):
        fields = vars(row) | {"value": short(row.value)}
    else:
        fields = {
            "work": row.work,
            "ours": side(row.ours),
            "of_limit": peak and short(row.operations / row.ours.seconds / peak),
            "peer": row.peer and {"name": row.peer_name} | side(row.peer),
            "note": row.note,
            "differs": not row.agrees,
        }
    return {name: value for name, value in fields.items() if value or name == "value"}


def run_group(name, bench, run):
    """A group that fails keeps the rows that it had by then."""
    group, began = {"run": run, "rows": []}, time.monotonic()
    try:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            for row in importlib.import_module(f"bench_{name}").rows(bench):
                group["rows"].append(stored(row, run["peak"]))
    except MissingDataError as cause:
        print(f"bench: {name} left out: {cause}", file=sys.stderr)
        return None
    except Exception:
        traceback.print_exc()
        group["failed"] = True
    print(f"\n{name}, {time.monotonic() - began:.0f} s\n\n{page.tables({name: group})}", flush=True)
    return group


def save(path, name, group):
    """A row a line. The part of a group never replaces the whole."""
    groups = page.read(path)
    if "failed" in group and name in groups and "failed" not in groups[name]:
        return
    text = json.dumps(dict(sorted((groups | {name: group}).items())), ensure_ascii=False)
    text = re.sub(r' ?(\{"work": |"\w+": \{"run": )', r"\n\1", text)
    path.with_suffix(".part").write_text(text + "\n")
    path.with_suffix(".part").replace(path)


def main():
    known = sorted(p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*.py"))
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("--only", default=",".join(known), help="default: %(default)s")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every input's size")
    options = parser.parse_args()
    names = options.only.split(",")
    if unknown := set(names) - set(known):
        parser.error(f"no benchmark {', '.join(unknown)}; there are {', '.join(known)}")
    if not options.scale > 0:
        parser.error("the scale must be above 0")

    os.environ["PATH"] = f"{BUILD}/bin:{ROOT}/pipelines:{os.environ['PATH']}"
    if "DATA_DIR" in os.environ:
        os.environ["DATA_DIR"] = os.path.abspath(os.environ["DATA_DIR"])
    # A shrunken run is too short to trust, so it stays out of the committed results.
    results = (ROOT / "man/results" if options.scale >= 1 else BUILD) / "bench.json"
    bench, run, bad = Bench(options.scale), describe_run(options.scale), []
    print(page.machines({"all": {"run": run}}), f"The results go to {results}.", sep="\n")
    for name in names:
        if group := run_group(name, bench, run):
            save(results, name, group)
            if "failed" in group or any("differs" in row for row in group["rows"]):
                bad.append(name)
    return f"bench: failed, or differed from a peer: {','.join(bad)}" if bad else 0


if __name__ == "__main__":
    sys.exit(main())

"""Times headgate beside its peers and prints a Markdown table. `make bench` runs this."""

import argparse
import contextlib
import importlib
import os
import platform
import re
import sys
import tempfile
import traceback
from importlib.metadata import version
from pathlib import Path

from frame import ROOT, THREADS, Bench, MissingDataError

COLUMNS = ["Work", "Ours", "Peer", "Its time", "Ratio", "Our memory", "Its memory", "Note"]


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def cells(row):
    times = duration(row.ours.seconds), row.peer_name, duration(row.peer.seconds)
    peaks = (f"{measure.peak / 1e6:.0f} MB" for measure in (row.ours, row.peer))
    return [row.work, *times, f"{row.peer.seconds / row.ours.seconds:.1f}x", *peaks, row.note]


def show(line):
    print("|", " | ".join(line), "|", flush=True)


def hardware():
    info = Path("/proc/cpuinfo").read_text()
    name = re.search(r"^model name\s*: (.*)", info, re.MULTILINE)
    features = [flag for flag in ("avx2", "avx512_vnni") if flag in info.split()]
    peers = (f"{peer} {version(peer)}" for peer in ("torch", "onnxruntime", "transformers"))
    processor = ", ".join([name[1] if name else platform.machine(), f"{THREADS} cores", *features])
    return f"{processor}; {', '.join(peers)}."


def run(name, bench):
    """False if the module failed; the others still run."""
    try:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            for row in importlib.import_module(f"bench_{name}").rows(bench):
                show(cells(row))
    except MissingDataError as cause:
        print(f"bench: {name} left out: {cause}", file=sys.stderr)
    except Exception:
        traceback.print_exc()
        return False
    return True


def main():
    known = sorted(p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*.py"))
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("--only", default=",".join(known), help="default: %(default)s")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every input's size")
    options = parser.parse_args()
    names = options.only.split(",")
    if unknown := set(names) - set(known):
        parser.error(f"no benchmark {', '.join(unknown)}; there are {', '.join(known)}")

    build = Path(os.environ.get("HEADGATE_BUILD", ROOT / "build"))
    os.environ["PATH"] = f"{build}/bin:{ROOT}/pipelines:{os.environ['PATH']}"
    if "DATA_DIR" in os.environ:
        os.environ["DATA_DIR"] = os.path.abspath(os.environ["DATA_DIR"])
    print(hardware(), "Memory is the peak of the largest process.\n")
    show(COLUMNS)
    show(["---"] * len(COLUMNS))
    outcomes = [run(name, Bench(options.scale)) for name in names]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())

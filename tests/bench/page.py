"""Prints the performance page with its tables made from the results: page.py RESULTS PAGE.

A table stands between the lines `<!-- bench: GROUP... -->` and `<!-- end -->`, where the group
`machine` says what the runs were made on. Everything else stays as it is, and so does a table none
of whose groups has results. It needs nothing but Python.
"""

import json
import re
import sys
import textwrap
from pathlib import Path

BLOCK = re.compile(r"^(<!-- bench: ([a-z ]+) -->\n)(.*?)^(<!-- end -->)$", re.MULTILINE | re.DOTALL)


def read(path):
    return json.loads(path.read_text()) if path.exists() else {}


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def figure(value):
    return f"{value:,.0f}" if value >= 99.5 else f"{value:.{1 if value >= 10 else 2}f}"


def timing_cells(row):
    ours, peer = row["ours"], row.get("peer")
    cells = {"Work": row["work"], "Ours": duration(ours["seconds"]), "MB": f"{ours['mb']:,}"}
    cells["Of limit"] = f"{row['of_limit']:.0%}" if "of_limit" in row else ""
    cells |= dict.fromkeys(["Peer", "Its time", "Its MB", "Ratio"], "")
    if peer:
        ratio = peer["seconds"] / ours["seconds"]
        cells |= {"Peer": peer["name"], "Its time": duration(peer["seconds"])}
        cells |= {"Its MB": f"{peer['mb']:,}", "Ratio": figure(ratio)}
    warning = "**The answers differ.** " if "differs" in row else ""
    return cells | {"Note": (warning + row.get("note", "")).strip()}


def check_cells(row):
    value = f"{figure(row['value'])} {row['unit']}"
    return {"Measure": row["work"], "Figure": value, "Note": row.get("note", "")}


def table(rows):
    """Without empty columns, and with our side once for all of its peers."""
    columns = [name for name in rows[0] if any(row[name] for row in rows)]
    lines, last = [columns, ["---"] * len(columns)], {}
    for row in rows:
        same = [name for name in ("Work", "Ours", "MB", "Of limit") if name in row]
        again = all(row[name] == last.get(name) for name in same)
        lines.append(["" if again and name in same else row[name] for name in columns])
        last = row
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def tables(groups):
    rows = [row for group in groups.values() for row in group["rows"]]
    timings = [timing_cells(row) for row in rows if "ours" in row]
    checks = [check_cells(row) for row in rows if "value" in row]
    parts = [[row for row in timings if row["Peer"]], [x for x in timings if not x["Peer"]], checks]
    stopped = [f"The group `{name}` stopped early." for name in groups if "failed" in groups[name]]
    return "\n\n".join([table(part) for part in parts if part] + stopped)


def machines(groups):
    """A paragraph for each set of groups that were run alike."""
    alike = {}
    for name, group in groups.items():
        run = group["run"]
        peers = ", ".join(f"{peer} {version}" for peer, version in run["peers"].items())
        scale = f" at `SCALE={run['scale']:g}`" * (run["scale"] != 1)
        text = f"{scale} on {run['threads']} cores of {run['processor']}, with the"
        text += f" {run['kernels']} kernels, against {peers}."
        alike.setdefault(text, {})[name] = run["peak"] / 1e9
    paragraphs = []
    for text, peaks in alike.items():
        who = "All rows were timed" if len(alike) == 1 else f"`ONLY={','.join(peaks)}` ran"
        ends = dict.fromkeys(f"{end(peaks.values()):,.0f}" for end in (min, max))
        limit = f" The kernel's limit was {' to '.join(ends)} billion operations a second."
        paragraphs.append(textwrap.fill(who + text + limit * any(peaks.values()), 100))
    return "\n\n".join(paragraphs)


def rewrite(page, results):
    placed = {name for block in BLOCK.finditer(page) for name in block[2].split()}
    if lost := results.keys() - placed:
        sys.exit(f"page.py: the page has no table for {', '.join(sorted(lost))}")

    def fill(block):
        groups = {name: results[name] for name in block[2].split() if name in results}
        text = machines(results) if block[2] == "machine" else tables(groups)
        return f"{block[1]}\n{text}\n\n{block[4]}" if text else block[0]

    return BLOCK.sub(fill, page)


if __name__ == "__main__":
    results, page = map(Path, sys.argv[1:])
    sys.stdout.write(rewrite(page.read_text(), read(results)))

"""Runs a command again and again, each time with a fault at its next change to the file system.

sweep.py FOLDER LOOK COMMAND...

COMMAND writes into FOLDER, and reads this script's standard input. LOOK is a shell command that
reads the result as a user would. After each kill or full disk, every file must be as it was or as a
whole run leaves it, LOOK must fail or show one of those two states, and a new run must succeed.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

# Work in progress, which nothing takes for a result.
DRAFTS = (".headgate-*", "*.training/*", "*.incomplete", "*.safetensors.new")

folder, look, command = Path(sys.argv[1]), sys.argv[2], sys.argv[3:]
given, saved, mark = Path("given"), Path(f"{folder}.before"), Path("struck").resolve()
given.write_bytes(sys.stdin.buffer.read())  # a file never pauses, so the writes are always the same
shim = Path(os.environ["BATS_FILE_TMPDIR"], "fail_at.so")


def run(**variables):
    with given.open() as stdin:
        return subprocess.run(command, stdin=stdin, capture_output=True, env=os.environ | variables)


def files():
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in found if not any(map(path.match, DRAFTS))}


def seen():
    result = subprocess.run(["bash", "-o", "pipefail", "-c", look], capture_output=True)
    assert result.returncode in (0, 1), result
    return None if result.returncode else result.stdout


def run_with(fault, at):
    shutil.rmtree(folder)
    shutil.copytree(saved, folder, symlinks=True)
    sanitizer = os.environ["ASAN_OPTIONS"] + ":verify_asan_link_order=0"
    settings = {"FAULT": fault, "FAULT_AT": str(at), "FAULT_MARK": str(mark)}
    return run(LD_PRELOAD=str(shim), ASAN_OPTIONS=sanitizer, **settings)


if not shim.exists():
    source = Path(__file__).with_name("fail_at.c")
    subprocess.check_call(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", shim])
shutil.copytree(folder, saved, symlinks=True)
old_files, old_view = files(), seen()
whole = run()
new_files, new_view = files(), seen()
assert whole.returncode == 0 and new_view is not None and new_files != old_files, whole

for fault in "kill", "full":
    at = 1
    while (result := run_with(fault, at)) and mark.exists():
        mark.rmdir()
        where = fault, at, result.returncode, result.stderr
        for path, contents in files().items():
            assert contents in (old_files.get(path), new_files.get(path)), (path, where)
        if result.returncode == 0:
            assert result.stdout == whole.stdout and seen() == new_view, where
        else:
            clear = result.returncode == 1 and b"No space left on device" in result.stderr
            assert clear if fault == "full" else result.returncode == -9, where
            assert seen() in (None, old_view, new_view), where
        assert run().returncode == 0 and files() == new_files, where
        at += 1
    assert at > 3, "the faults never struck"
shutil.rmtree(saved)

#!/usr/bin/python3
"""Asks `headgate guard` about texts: guard_client.py DETECTOR TEXT...

In a service, start one Guard and keep it, since each loads the model:

    with Guard("detector") as guard:
        if guard.check("a wnoderful film").flagged:
            ...
"""

import contextlib
import json
import os
import subprocess
import sys
import threading
from dataclasses import dataclass
from typing import Self


class GuardError(Exception):
    """The guard gave no verdict. Do not take the text for clean."""


@dataclass(frozen=True)
class Verdict:
    """The fields that guard-predict(1) describes."""

    pred_label: str
    score: float
    flagged: bool
    suspects: list[str]
    repaired: str | None
    repaired2: str | None
    truncated: bool


class Guard:
    """A running `headgate guard`. Threads may share one: they take turns."""

    def __init__(self, detector: str | os.PathLike[str], *options: str) -> None:
        command = ["headgate", "guard", os.path.abspath(detector), *options]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._turn = threading.Lock()
        self._asked = 0

    def check(self, text: str, text2: str | None = None) -> Verdict:
        """Judges a text or a pair. The guard lives on after a text that it refuses."""
        with self._turn:
            self._asked += 1
            request = {"id": self._asked, "text": text} | (
                {} if text2 is None else {"text2": text2}
            )
            with contextlib.suppress(BrokenPipeError):  # The missing reply reports it.
                self._requests.write(json.dumps(request).encode() + b"\n")
                self._requests.flush()
            # A call that was interrupted has left its reply unread.
            while line := self._replies.readline():
                if (reply := json.loads(line))["id"] == request["id"]:
                    break
            else:
                raise GuardError("the guard has stopped")
        if reply.get("error"):
            raise GuardError(reply["error"])
        return Verdict(**{name: reply.get(name) for name in Verdict.__annotations__})

    def close(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            self._requests.close()
        with self._replies:
            self._replies.read()
        self._process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def main(detector: str, texts: list[str]) -> None:
    with Guard(detector) as guard:
        for text in texts:
            print(json.dumps(vars(guard.check(text))))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        print("Usage: guard_client.py DETECTOR TEXT...", file=sys.stderr)
        sys.exit(2)
    try:
        main(sys.argv[1], sys.argv[2:])
    except (GuardError, OSError) as error:
        sys.exit(f"guard_client.py: {error}")

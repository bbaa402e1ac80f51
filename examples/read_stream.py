#!/usr/bin/python3
"""Prints each record of a headgate stream: read_stream.py < records.hgs"""

import struct
import sys
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

import msgpack


def frames(stream: BinaryIO) -> Iterator[dict[str, Any]]:
    """Yields the header, then the records. Raises if the stream is cut or damaged."""
    if stream.read(8) != b"\x89HGS\x01\x00\x00\x00":
        raise ValueError("not a headgate stream of version 1")
    while len(head := stream.read(8)) == 8:
        size, checksum = struct.unpack("<II", head)
        if zlib.crc32(payload := stream.read(size)) != checksum:
            break
        if list(frame := msgpack.unpackb(payload)) == ["$end"]:
            return
        yield frame
    raise ValueError("the stream is truncated or damaged")


if __name__ == "__main__":
    records = frames(sys.stdin.buffer)
    print("made by", " | ".join(stage["command"][0] for stage in next(records)["stages"]))
    for record in records:
        print(record)

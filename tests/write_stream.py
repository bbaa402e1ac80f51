"""Turns JSON Lines into a stream whose header has the notes given as JSON in the argument."""

import json
import struct
import sys
import zlib

import msgpack


def frame(value):
    payload = msgpack.packb(value)
    return struct.pack("<II", len(payload), zlib.crc32(payload)) + payload


records = [json.loads(line) for line in sys.stdin]
header = {"stages": [], "derived": {}, "notes": json.loads(sys.argv[1])}
frames = map(frame, [header, *records, {"$end": len(records)}])
sys.stdout.buffer.write(b"\x89HGS" + struct.pack("<I", 1) + b"".join(frames))

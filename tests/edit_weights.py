"""Alters a model folder's model.safetensors for a test, with the standard library alone.

edit_weights.py FOLDER shard | misalign | drop NAME | poke NAME VALUE...
"""

import json
import struct
import sys
from pathlib import Path


def read(path):
    data = path.read_bytes()
    (size,) = struct.unpack_from("<Q", data)
    header, body = json.loads(data[8 : 8 + size]), data[8 + size :]
    header.pop("__metadata__", None)
    return {name: (info, body[slice(*info["data_offsets"])]) for name, info in header.items()}


def write(path, tensors, misalignment=0):
    header, body = {}, b""
    for name, (info, data) in tensors.items():
        header[name] = info | {"data_offsets": [len(body), len(body) + len(data)]}
        body += data
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8 + misalignment)
    path.write_bytes(struct.pack("<Q", len(text)) + text + body)


def shard(folder, tensors):
    files = {name: f"model-{i % 2 + 1:05}-of-00002.safetensors" for i, name in enumerate(tensors)}
    for file in set(files.values()):
        write(folder / file, {name: tensors[name] for name in files if files[name] == file})
    index = {"metadata": {}, "weight_map": files}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))


def main(folder, *edit):
    path = Path(folder) / "model.safetensors"
    tensors = read(path)
    match edit:
        case ["shard"]:
            shard(path.parent, tensors)
            path.unlink()
        case ["misalign"]:
            write(path, tensors, misalignment=1)
        case ["drop", name]:
            del tensors[name]
            write(path, tensors)
        case ["poke", name, *values]:  # into the first elements of an F32 tensor
            info, data = tensors[name]
            start = struct.pack(f"<{len(values)}f", *map(float, values))
            write(path, tensors | {name: (info, start + data[len(start) :])})
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])

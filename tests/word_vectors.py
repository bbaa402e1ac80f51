"""word_vectors.py MODEL [COPY]: prints a small BERT's embedding table in GloVe's format, or makes
a copy of the model with a masked-word head, which is the identity before the tied table."""

import json
import shutil
import struct
import sys
from pathlib import Path

model = Path(sys.argv[1])
contents = (model / "model.safetensors").read_bytes()
(size,) = struct.unpack_from("<Q", contents)
header, data = json.loads(contents[8 : 8 + size]), contents[8 + size :]
table = header["bert.embeddings.word_embeddings.weight"]
count, width = table["shape"]

if len(sys.argv) == 2:
    for row, word in enumerate((model / "vocab.txt").read_text(encoding="utf-8").splitlines()):
        if len(word) > 1:
            start = table["data_offsets"][0] + 4 * width * row
            print(word, *struct.unpack_from(f"<{width}f", data, start))
    sys.exit()

identity = [float(i == j) for i in range(width) for j in range(width)]
for name, shape, values in [
    ("transform.dense.weight", [width, width], identity),
    ("transform.dense.bias", [width], [0] * width),
    ("transform.LayerNorm.weight", [width], [1] * width),
    ("transform.LayerNorm.bias", [width], [0] * width),
    ("bias", [count], [0] * count),
]:
    span = [len(data), len(data) + 4 * len(values)]
    header[f"cls.predictions.{name}"] = {"dtype": "F32", "shape": shape, "data_offsets": span}
    data += struct.pack(f"<{len(values)}f", *values)
text = json.dumps(header).encode()
text += b" " * (-len(text) % 8)
copy = Path(shutil.copytree(model, sys.argv[2]))
(copy / "model.safetensors").write_bytes(struct.pack("<Q", len(text)) + text + data)

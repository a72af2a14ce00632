"""Embeds each line of stdin with ONNX Runtime on one core, and prints the milliseconds it took."""

import sys
import time
from pathlib import Path

import numpy
import onnxruntime
import tokenizers


def main(folder: Path) -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "model_quantized.onnx", options)
    tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    for line in sys.stdin:
        started = time.perf_counter()
        tokens = tokenizer.encode(line.strip())
        inputs = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        session.run(None, {name: numpy.array([ids]) for name, ids in inputs.items()})
        print(1000 * (time.perf_counter() - started), flush=True)


main(Path(sys.argv[1]))

"""Embeds texts with Hugging Face's tokenizers and ONNX Runtime.

Reads {"folder", "maxTokens", "texts", "vectors"} on standard input. Writes the
token ids of each text, and the vectors of as many as "vectors" says.
"""

import json
import sys

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

request = json.load(sys.stdin.buffer)
tokenizer = Tokenizer.from_file(request["folder"] + "/tokenizer.json")
tokenizer.no_padding()
tokenizer.enable_truncation(request["maxTokens"])
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(request["folder"] + "/onnx/model.onnx", options)


def embed(ids):
    row = np.array([ids], dtype=np.int64)
    inputs = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
    mean = session.run(["last_hidden_state"], inputs)[0][0].mean(axis=0)
    return (mean / np.linalg.norm(mean)).tolist()


ids = [tokenizer.encode(text).ids for text in request["texts"]]
json.dump({"ids": ids, "vectors": [embed(row) for row in ids[: request["vectors"]]]}, sys.stdout)

"""A BERT sentence encoder's forward pass in numpy, which spares users a torch install of several gigabytes."""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, groupby
from pathlib import Path

import numpy as np
from safetensors import safe_open
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer, Truncation

from scoring.methods.models.text.pooling import Pooling

FILES = ("config.json", "tokenizer.json", "model.safetensors")
TOKEN_TABLE = "embeddings.word_embeddings.weight"
MAX_TOKENS = 64  # read of each text. Bound
BATCH_TOKENS = 512  # Bound


class Bert:
    def __init__(self, folder: Path, pooling: Pooling | None = None) -> None:
        self.pooling = pooling or Pooling()
        self.config = json.loads((folder / "config.json").read_bytes())
        if (self.config.get("model_type"), self.config.get("hidden_act")) != ("bert", "gelu"):
            raise ValueError("it is not a BERT model with GELU")
        if self.config.get("position_embedding_type", "absolute") != "absolute" or self.config.get("is_decoder"):
            raise ValueError("it is not an encoder with absolute positions")
        self.tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
        file = safe_open(folder / "model.safetensors", "numpy")
        names = {_usual_name(name): name for name in file.keys()}  # noqa: SIM118 (it cannot be iterated)
        # The table is most of the file and few of its rows are needed, so it stays there.
        self._token_table = file.get_slice(names.pop(TOKEN_TABLE))
        self.weights = {name: file.get_tensor(stored).astype(np.float32, copy=False) for name, stored in names.items()}
        try:
            self._forward([[0]])
        except KeyError as error:
            raise ValueError(f"it lacks the weights {error}") from error

    def token_vectors(self, tokens: Sequence[int]) -> np.ndarray:
        rows = [self._token_table[token : token + 1] for token in tokens]
        return np.array(rows, np.float32).reshape(len(rows), self._token_table.get_shape()[1])

    def tokenize(self, texts: Sequence[str], add_special_tokens: bool = True) -> list[list[int]]:
        encodings = (
            self.tokenizer.encode(
                text, add_special_tokens=add_special_tokens, padding=None, truncation=Truncation(MAX_TOKENS)
            )
            for text in texts
        )
        return [encoding.ids for encoding in encodings]

    def encode(self, texts: Sequence[str], threads: int = 1) -> np.ndarray:
        """Each text's last hidden states, pooled."""
        tokens = self.tokenize(texts)
        order = np.argsort([len(ids) for ids in tokens], kind="stable")
        with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
            vectors = np.concatenate(list(pool.map(self._forward, _batches([tokens[i] for i in order]))))
        return vectors[np.argsort(order)]

    def _forward(self, texts: list[list[int]]) -> np.ndarray:
        """The texts lie end to end in one matrix, so none is padded to the length of another."""
        lengths = [len(ids) for ids in texts]
        states = self.token_vectors([*chain(*texts)])
        states += self.weights["embeddings.position_embeddings.weight"][[*chain(*map(range, lengths))]]
        states += self.weights["embeddings.token_type_embeddings.weight"][0]
        states = self._normalise(states, "embeddings")
        for number in range(self.config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._dense(self._attend(states, lengths, layer), f"{layer}.attention.output.dense")
            states = self._normalise(states + attended, f"{layer}.attention.output")
            widened = _gelu(self._dense(states, f"{layer}.intermediate.dense"))
            states = self._normalise(states + self._dense(widened, f"{layer}.output.dense"), f"{layer}.output")
        return self.pooling(np.split(states, np.cumsum(lengths))[:-1])

    def _attend(self, states: np.ndarray, lengths: list[int], layer: str) -> np.ndarray:
        projections = [self._dense(states, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        attended, start = np.zeros_like(states), 0
        for length, alike in groupby(filter(None, lengths)):
            shape = (len(list(alike)), length, self.config["num_attention_heads"], -1)
            rows = slice(start, start := start + shape[0] * length)
            query, key, value = (part[rows].reshape(shape).swapaxes(1, 2) for part in projections)
            affinity = query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5
            attention = np.exp(affinity - affinity.max(axis=-1, keepdims=True))
            attention /= attention.sum(axis=-1, keepdims=True)
            attended[rows] = (attention @ value).swapaxes(1, 2).reshape(-1, states.shape[1])
        return attended

    def _dense(self, states: np.ndarray, name: str) -> np.ndarray:
        product = states @ self.weights[f"{name}.weight"].T
        product += self.weights[f"{name}.bias"]
        return product

    def _normalise(self, states: np.ndarray, name: str) -> np.ndarray:
        states -= states.mean(axis=1, keepdims=True)
        states /= np.sqrt(np.square(states).mean(axis=1, keepdims=True) + self.config["layer_norm_eps"])
        return states * self.weights[f"{name}.LayerNorm.weight"] + self.weights[f"{name}.LayerNorm.bias"]


def _usual_name(stored: str) -> str:
    """Google's own checkpoints keep TensorFlow's names for a layer norm's parameters."""
    name = stored.removeprefix("bert.")
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")


def _gelu(x: np.ndarray) -> np.ndarray:
    """The tanh form, in place: the exact one would take longer than the matrix products."""
    gate = x * x
    gate *= 0.0356774081
    gate += 0.7978845608
    gate *= x
    np.tanh(gate, out=gate)
    gate += 1
    x *= gate
    x *= 0.5
    return x


def _batches(texts: list[list[int]]) -> Iterator[list[list[int]]]:
    batch: list[list[int]] = []
    size = 0
    for ids in texts:
        if size + len(ids) > BATCH_TOKENS:
            yield batch
            batch, size = [], 0
        batch.append(ids)
        size += len(ids)
    yield batch

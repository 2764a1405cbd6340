"""A tiny generated BERT, in which the words of one topic lie close together."""

import json
import shutil
from itertools import compress

import numpy as np
import pandas as pd
from safetensors.numpy import save_file

from scoring.methods.community import Community
from scoring.methods.fields.placement import POSITIVE
from scoring.methods.fields.seeds import BUILT_IN

WIDTH, HEADS, LAYERS = 64, 4, 2
UNSEEDED = {"diet": "sushi noodles 饺子", "sports": "goalkeeper referee 排球", "politics": "senate ballot"}
TOPICS = {name: seeds + UNSEEDED.get(name, "").split() for name, seeds in BUILT_IN.items()}


def write_model(folder):
    random = np.random.default_rng(0)
    directions = np.linalg.qr(random.normal(size=(WIDTH, WIDTH)))[0] * WIDTH**0.5
    vectors = {"[UNK]": directions[-1]} | {
        word: direction + random.normal(0, 0.3, WIDTH)
        for direction, words in zip(directions, TOPICS.values(), strict=False)
        for word in words
    }
    weights = {
        "embeddings.word_embeddings.weight": np.stack(list(vectors.values())),
        "embeddings.position_embeddings.weight": random.normal(0, 0.1, (64, WIDTH)),
        "embeddings.token_type_embeddings.weight": random.normal(0, 0.1, (2, WIDTH)),
    }
    norms = ["embeddings"]
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        norms += [f"{layer}.attention.output", f"{layer}.output"]
        attention = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
        for name in [*attention, "intermediate.dense", "output.dense"]:
            weights[f"{layer}.{name}.weight"] = random.normal(0, 0.07, (WIDTH, WIDTH))
            weights[f"{layer}.{name}.bias"] = random.normal(0, 0.05, WIDTH)
    for name in norms:
        weights[f"{name}.LayerNorm.weight"] = random.normal(1, 0.05, WIDTH)
        weights[f"{name}.LayerNorm.bias"] = random.normal(0, 0.05, WIDTH)
    config = {
        "model_type": "bert",
        "hidden_act": "gelu",
        "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS,
        "layer_norm_eps": 1e-12,
    }
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": {word: n for n, word in enumerate(vectors)}, "unk_token": "[UNK]"},
    }
    folder.mkdir(exist_ok=True)
    save_file({name: weight.astype(np.float32) for name, weight in weights.items()}, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def with_modules(model, folder, pooling, *later):
    """A copy of the model with the files in which sentence-transformers describes its pooling and later steps."""
    shutil.copytree(model, folder)
    paths = {"Transformer": "", "Pooling": "1_Pooling"} | {kind: f"2_{kind}" for kind in later}
    modules = [
        {"idx": number, "name": str(number), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for number, (kind, path) in enumerate(paths.items())
    ]
    (folder / "modules.json").write_text(json.dumps(modules))
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling" / "config.json").write_text(json.dumps({"word_embedding_dimension": WIDTH, **pooling}))
    return folder


def posts(texts):
    return pd.DataFrame({"id": [f"{n:05}" for n in range(len(texts))], "user": "ann", "text": texts})


def community(texts, **tables):
    return Community.from_tables(posts=posts(texts), **tables)


def positive_fields(placement):
    return [set(compress(placement.names, row)) for row in placement.regions == POSITIVE]


def topical_texts(per_topic):
    random = np.random.default_rng(0)
    return [" ".join(random.choice(words, 8)) for words in list(TOPICS.values()) * per_topic]

"""The numpy encoder against the first components of `SentenceTransformer(model).encode(texts)`.

The figures come from sentence-transformers 6.3.0, with transformers 5.27.1 and torch 2.13.0 on the CPU.
"""

import shutil

import numpy as np
import pytest
from huggingface_hub import constants, try_to_load_from_cache
from safetensors.numpy import load_file, save_file

from scoring.methods.base import CannotFit, Context
from scoring.methods.models.text.pretrained import open_pretrained
from tests.fields.models import with_modules

TINY_TEXT = "football referee hotel"
TINY_MEAN = [-0.3952, -0.6987, -0.5089, -1.8922, -0.9085, -0.0206]
TEXTS = ["c++", "We had hot pot after the football match.", "周末我们去吃火锅了"]
PUBLISHED = {
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": [
        [-0.2875, -0.1866, 0.0572, -0.0405, -0.5076, -0.2646],
        [0.2529, 0.3867, -0.1984, -0.0615, 0.0579, -0.179],
        [0.3074, -0.1978, 0.0016, 0.021, -0.1393, 0.0959],
    ],
    "sentence-transformers/all-MiniLM-L6-v2": [
        [-0.0573, 0.1175, -0.069, -0.0198, -0.0741, -0.0277],
        [0.0264, 0.0605, -0.0206, 0.067, 0.0492, 0.0197],
        [0.0101, 0.0921, 0.059, 0.0375, 0.0416, 0.0354],
    ],
    "google-bert/bert-base-uncased": [
        [0.0234, -0.3408, 0.254, -0.3921, 0.1905, -0.9541],
        [0.6007, -0.6617, 0.1399, 0.2882, 0.0537, -0.1711],
        [-0.3629, 0.3295, 0.0043, -0.98, -0.3501, 0.0378],
    ],
}
# The tanh form of GELU accounts for this much.
TOLERANCE = 5e-3


def assert_encodes(model, texts, expected):
    vectors = open_pretrained(Context(word_vectors=str(model))).encode(texts)
    np.testing.assert_allclose(vectors[:, : len(expected[0])], expected, atol=TOLERANCE, rtol=0)


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_published_model_gives_the_reference_vectors(name):
    if not try_to_load_from_cache(name, "model.safetensors", constants.default_cache_path):
        pytest.skip(f"needs `hf download {name} config.json tokenizer.json model.safetensors`")
    assert_encodes(name, TEXTS, PUBLISHED[name])


@pytest.mark.parametrize(
    ("pooling", "later", "expected"),
    [
        ({"pooling_mode_mean_tokens": True}, [], TINY_MEAN),
        (
            {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False},
            [],
            [-1.2348, -0.802, 0.0904, -1.3519, -0.8749, 0.0443],
        ),
        ({"pooling_mode": "max"}, [], [1.1274, -0.3203, 0.0904, -1.3519, -0.6798, 0.0443]),
        ({"pooling_mode_mean_tokens": True}, ["Normalize"], [-0.0626, -0.1107, -0.0806, -0.2998, -0.1439, -0.0033]),
    ],
)
def test_a_model_is_pooled_as_its_own_files_say(model, tmp_path, pooling, later, expected):
    assert_encodes(with_modules(model, tmp_path / "copy", pooling, *later), [TINY_TEXT], [expected])


@pytest.mark.parametrize(
    ("pooling", "later", "cause"),
    [
        ({"pooling_mode": "lasttoken"}, [], "its pooling is lasttoken"),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": True}, [], "its pooling is cls with mean"),
        ({"pooling_mode": "cls"}, ["Dense"], "its Dense module is not supported"),
    ],
)
def test_a_step_that_is_not_done_here_refuses_the_model(model, tmp_path, pooling, later, cause):
    with pytest.raises(CannotFit, match=cause):
        assert_encodes(with_modules(model, tmp_path / "copy", pooling, *later), [TINY_TEXT], [TINY_MEAN])


def renamed(model, folder, rename):
    shutil.copytree(model, folder)
    weights = load_file(model / "model.safetensors")
    save_file({rename(name): values for name, values in weights.items()}, folder / "model.safetensors")
    return folder


def test_weights_may_be_named_as_in_googles_checkpoints(model, tmp_path):
    def rename(name):
        return "bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")

    assert_encodes(renamed(model, tmp_path / "copy", rename), [TINY_TEXT], [TINY_MEAN])


def test_missing_weights_are_named(model, tmp_path):
    copy = renamed(model, tmp_path / "copy", lambda name: name.replace("layer.1.output", "layer.1.other"))
    with pytest.raises(CannotFit, match=r"lacks the weights 'encoder\.layer\.1\.output"):
        assert_encodes(copy, [TINY_TEXT], [TINY_MEAN])

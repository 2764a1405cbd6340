import hashlib
import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from gensim.models import KeyedVectors
from huggingface_hub import constants
from safetensors.numpy import load_file
from scipy.special import erf, softmax

from scoring.methods.arithmetic import unit
from scoring.methods.base import CannotFit, Context
from scoring.methods.fields.three_way import ThreeWay, Thresholds
from scoring.methods.fields.topics import BUILT_IN_WORDS
from scoring.methods.models.text import pretrained
from scoring.methods.models.text.bert import Bert
from scoring.methods.models.text.cache import encoded_once
from tests.commands import run
from tests.fields.models import HEADS, LAYERS, WIDTH, community, positive_fields, with_modules

SENTENCES = ["sushi", "football referee hotel", "dinner cake", "senate", "job " * 100]


def fit(word_vectors, **context):
    return ThreeWay.fit(community(["sushi"]), Thresholds(), Context(word_vectors=str(word_vectors), **context))


def textbook_bert(weights, ids):
    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    word, position, kind = (weights[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type"))
    x = norm(word[ids].astype(float) + position[: len(ids)] + kind[0], "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        heads = (np.hsplit(dense(x, f"{layer}.attention.self.{part}"), HEADS) for part in ("query", "key", "value"))
        seen = np.hstack(
            [softmax(q @ k.T / (WIDTH / HEADS) ** 0.5, axis=1) @ v for q, k, v in zip(*heads, strict=True)]
        )
        x = norm(x + dense(seen, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = dense(x, f"{layer}.intermediate.dense")
        x = norm(x + dense(wide * (1 + erf(wide / 2**0.5)) / 2, f"{layer}.output.dense"), f"{layer}.output")
    return x.mean(axis=0)


def test_the_forward_pass_equals_the_textbook_one(model):
    bert = Bert(model)
    expected = [textbook_bert(load_file(model / "model.safetensors"), ids) for ids in bert.tokenize(SENTENCES)]
    np.testing.assert_allclose(bert.encode(SENTENCES), expected, atol=1e-3)


def test_a_vector_does_not_depend_on_its_batch(model):
    bert = Bert(model)
    together = bert.encode(SENTENCES * 20, threads=2)
    alone = np.concatenate([bert.encode([text]) for text in SENTENCES])
    np.testing.assert_allclose(together[: len(SENTENCES)], alone, atol=1e-5, rtol=0)


def test_rare_words_are_estimated_from_the_token_table(model, monkeypatch):
    monkeypatch.setattr(pretrained, "ENCODED_WORDS", len(BUILT_IN_WORDS))
    encoder = pretrained.Encoder("tiny", model, threads=1)
    estimated = encoder.vocabulary([*BUILT_IN_WORDS, "sushi", "referee"], lambda share: None)[-2:]
    assert (np.sum(unit(estimated) * unit(encoder.encode(["sushi", "referee"])), axis=1) > 0.95).all()


def test_racing_users_of_one_store_agree_and_leave_nothing_to_encode(tmp_path):
    texts = [str(number) for number in range(2500)]

    def read(encode):
        return encoded_once(tmp_path / "store.sqlite3", texts, encode)

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(read, [lambda batch: np.array(batch, float)[:, None] / 7] * 4))
    stored = read(encode=None)
    np.testing.assert_allclose(stored[:, 0], np.arange(2500) / 7, rtol=1e-3)
    assert all((result == stored).all() for result in results)


@pytest.mark.parametrize("name", ["words.txt", "words.bin", "words.bin.gz"])
def test_a_word2vec_file_gives_the_vectors(name, model, tmp_path):
    words = [*BUILT_IN_WORDS, "sushi"]
    vectors = KeyedVectors(WIDTH)
    vectors.add_vectors(words, Bert(model).encode(words))
    vectors.save_word2vec_format(str(tmp_path / name), binary=".bin" in name)
    assert positive_fields(fit(tmp_path / name)) == [{"diet"}]


def test_unusable_vectors_are_named_with_the_cause(model, tmp_path):
    with pytest.raises(CannotFit, match="There are no word vectors at"):
        fit(tmp_path / "absent")
    with pytest.raises(CannotFit, match="is not in word2vec's text format"):
        fit(model / "config.json")
    copy = shutil.copytree(model, tmp_path / "copy")
    (copy / "model.safetensors").write_text("cut short")
    with pytest.raises(CannotFit, match="The model copy cannot be used"):
        fit(copy)
    (copy / "tokenizer.json").unlink()
    with pytest.raises(CannotFit, match=r"lacks tokenizer\.json"):
        fit(copy)


@pytest.fixture
def use_hub(tmp_path, monkeypatch):
    """Does what `HF_ENDPOINT` does, which the hub's client reads only when it is imported."""

    def use(port):
        endpoint = f"http://127.0.0.1:{port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", endpoint)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "default_cache_path", str(tmp_path / "usual-hub"))

    return use


@pytest.fixture
def mirror(model, use_hub, tmp_path):
    """A hub on the loopback that has a few forms of the tiny model. It lists the requests that it gets."""
    requests = []
    models = {
        "tiny/model": with_modules(model, tmp_path / "mean", {"pooling_mode": "mean"}),
        "tiny/cls": with_modules(model, tmp_path / "cls", {"pooling_mode": "cls"}),
        "tiny/bare": model,
    }

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            _, owner, name, _, _, file = self.path.split("/", 5)
            path = models.get(f"{owner}/{name}", model) / file
            self.content = path.read_bytes() if path.exists() else b""
            self.send_response(403 if f"{owner}/{name}" not in models else 200 if path.exists() else 404)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha256(self.content).hexdigest())
            self.send_header("Content-Length", str(len(self.content)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(self.content)

        def log_message(self, *arguments):
            requests.append(self.path)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        use_hub(server.server_port)
        yield requests
        server.shutdown()


def test_a_model_is_downloaded_once_with_progress(mirror):
    messages = []
    placement = fit("tiny/model", progress=lambda share, message: messages.append(message))
    assert positive_fields(placement) == [{"diet"}]
    assert any(message.startswith("Downloading tiny/model") for message in messages)
    mirror.clear()
    assert (fit("tiny/model").scores == placement.scores).all()
    assert mirror == []


def test_the_command_takes_the_mirror_from_the_environment(mirror, tmp_path, empty_database):
    shutil.copy(empty_database, tmp_path)
    (tmp_path / "posts.csv").write_text("id,user,text\np,ann,sushi\n")
    folders = {"HF_HOME": str(tmp_path / "hub"), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    run(tmp_path, "import", "club", str(tmp_path / "posts.csv"))
    _, output, _ = run(
        tmp_path, "score", "club", HF_ENDPOINT=constants.ENDPOINT, SOCIALREC_VECTORS="tiny/model", **folders
    )
    assert "Word vectors come from tiny/model" in output
    assert "/tiny/model/resolve/main/model.safetensors" in mirror


def test_a_model_in_the_users_own_cache_is_read_from_there(mirror, tmp_path):
    fit("tiny/model")
    (tmp_path / "hub").rename(tmp_path / "usual-hub")
    mirror.clear()
    assert positive_fields(fit("tiny/model")) == [{"diet"}]
    assert mirror == []


def test_a_model_from_the_hub_brings_its_pooling(mirror, model, tmp_path):
    def encode(name):
        return pretrained.open_pretrained(Context(word_vectors=str(name))).encode(SENTENCES)

    np.testing.assert_array_equal(encode("tiny/cls"), encode(tmp_path / "cls"))
    np.testing.assert_array_equal(encode("tiny/bare"), encode(model))
    assert not np.allclose(encode("tiny/cls"), encode(model))


def test_a_downloaded_model_that_names_no_pooling_works_with_no_hub_and_says_so(mirror, use_hub):
    fit("tiny/bare")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        use_hub(deaf.getsockname()[1])
        assert "so their mean is used" in fit("tiny/bare").report()["notes"][1]


@pytest.mark.parametrize("name", ["wiki.vec", "vectors/zh.bin.gz", "models/minilm"])
def test_a_mistyped_path_fails_the_run_and_is_not_sent_to_the_hub(name, mirror, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    with pytest.raises(CannotFit, match=f"There are no word vectors at {name}"):
        fit(name)
    assert mirror == []


def test_a_name_that_is_neither_here_nor_on_the_hub_fails_the_run(mirror):
    with pytest.raises(CannotFit, match="There are no word vectors at modles/minilm"):
        fit("modles/minilm")


def test_a_refusal_of_the_default_model_leaves_the_seed_words_after_one_request(mirror):
    report = fit(pretrained.DEFAULT_MODEL).report()
    assert (report["vectors"], len(mirror)) == ("seeds", 1)
    assert report["notes"][0] == f"{pretrained.DEFAULT_MODEL} is not on this machine and could not be downloaded."


def test_an_unreachable_hub_fails_only_a_run_whose_model_was_asked_for(use_hub):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        use_hub(deaf.getsockname()[1])
        assert fit(pretrained.DEFAULT_MODEL).report()["vectors"] == "seeds"
        with pytest.raises(CannotFit, match="could be downloaded"):
            fit("tiny/model")


def test_a_store_that_is_deleted_while_texts_are_encoded_costs_nothing(tmp_path):
    def encode(batch):
        shutil.rmtree(tmp_path / "cache", ignore_errors=True)
        return np.array(batch, float)[:, None]

    vectors = encoded_once(tmp_path / "cache" / "store.sqlite3", [str(number) for number in range(1500)], encode)
    assert vectors[:, 0].tolist() == list(range(1500))

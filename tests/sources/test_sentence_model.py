"""Tiny sentence models, whose state for a token is its id and its position."""

import json

import numpy as np
import pytest

from pipelines.embeddings import SentenceEncoder
from recsys.errors import Problem
from tests.sources.helpers import Listener

pytest.importorskip("onnxruntime")

WORDS = ["?", "fog", "gull", "tide"]
TEXT = "gull tide fog"  # so the states are (2, 0), (3, 1) and (1, 2)
FLOAT, INT64 = 1, 7


def message(*fields):
    """Encode (number, value) pairs as Protocol Buffers, which is what an ONNX file is."""

    def varint(number):
        return (
            bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number >> 7)
        )

    def encoded(number, value):
        if isinstance(value, int):
            return varint(number << 3) + varint(value)
        content = value.encode() if isinstance(value, str) else value
        return varint(number << 3 | 2) + varint(len(content)) + content

    return b"".join(encoded(*field) for field in fields)


def node(operator, inputs, output, *attributes):
    return 1, message(*((1, name) for name in inputs), (2, output), (4, operator), *attributes)


def port(field, name, kind):
    return field, message((1, name), (2, message((1, message((1, kind))))))


def write_model(folder, pooling=None, *, modules=(), inputs=(), pooled=False, scale=1):
    """The two tables of weights are in model.onnx_data."""
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    tables = np.array([[[n, 0] for n in range(4)], [[0, n] for n in range(4)]], np.float32)
    (folder / "onnx/model.onnx_data").write_bytes((scale * tables).tobytes())

    def table(name, offset):
        place = {"location": "model.onnx_data", "offset": str(offset), "length": "32"}
        entries = [(13, message((1, key), (2, value))) for key, value in place.items()]
        return 5, message((1, 4), (1, 2), (2, FLOAT), (8, name), *entries, (14, 1))

    axes = 5, message((1, "axes"), (8, 1), (20, 7))
    flat = 5, message((1, "keepdims"), (3, 0), (20, 2))
    graph = [
        node("Gather", ["words", "input_ids"], "by_word"),
        node("Gather", ["places", "position_ids"], "by_place"),
        node("Add", ["by_word", "by_place"], "last_hidden_state"),
        node("ReduceMin", ["last_hidden_state"], "sentence_embedding", axes, flat),
        table("words", 0),
        table("places", 32),
        *(port(11, name, INT64) for name in ["input_ids", "position_ids", *inputs]),
        port(12, "last_hidden_state", FLOAT),
    ]
    if pooled:
        graph.append(port(12, "sentence_embedding", FLOAT))
    model = message((1, 8), (7, message((2, "tiny"), *graph)), (8, message((2, 13))))
    (folder / "onnx/model.onnx").write_bytes(model)

    vocabulary = {word: number for number, word in enumerate(WORDS)}
    files = {
        "tokenizer.json": {
            "version": "1.0",
            "added_tokens": [],
            "pre_tokenizer": {"type": "Whitespace"},
            "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "?"},
        },
        "modules.json": [{"type": f"sentence_transformers.models.{name}"} for name in modules],
        "1_Pooling/config.json": pooling,
    }
    for name, content in files.items():
        if content:
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(json.dumps(content))
    return folder


def flag(mode):
    return {"pooling_mode_mean_tokens": False, f"pooling_mode_{mode}": True}


@pytest.fixture
def encoder(tmp_path):
    return SentenceEncoder(tmp_path / "cache", Listener())


def vector(encoder, folder):
    return encoder(str(folder), [TEXT])[0].tolist()


def test_each_way_of_pooling_gives_its_own_vector_though_the_weights_are_cached(encoder, tmp_path):
    for pooling, expected in [
        (flag("mean_tokens"), [2, 1]),
        (flag("cls_token"), [2, 0]),
        (flag("lasttoken"), [1, 2]),
        (flag("max_tokens"), [3, 2]),
        ({"pooling_mode": "lasttoken"}, [1, 2]),
    ]:
        assert vector(encoder, write_model(tmp_path, pooling, modules=["Normalize"])) == expected
    assert encoder.watcher.said == []


def test_new_weights_beside_the_same_graph_give_new_vectors(encoder, tmp_path):
    assert vector(encoder, write_model(tmp_path, flag("cls_token"))) == [2, 0]
    assert vector(encoder, write_model(tmp_path, flag("cls_token"), scale=2)) == [4, 0]


@pytest.mark.parametrize("modules", [[], ["Pooling", "Dense"]])
def test_a_graph_that_pools_gives_its_own_vector(encoder, tmp_path, modules):
    assert vector(encoder, write_model(tmp_path, modules=modules, pooled=True)) == [1, 0]


def test_the_mean_is_never_assumed_in_silence(encoder, tmp_path):
    assert vector(encoder, write_model(tmp_path)) == [2, 1]
    assert "does not say how it pools" in encoder.watcher.said[0]


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ({"pooling": flag("weightedmean_tokens")}, "by weightedmean"),
        ({"pooling": flag("cls_token") | {"pooling_mode_max_tokens": True}}, "by cls and max"),
        ({"pooling": flag("cls_token"), "modules": ["Dense"]}, "by cls and Dense"),
        ({"inputs": ["past_key_values.0.key"]}, 'takes the input "past_key_values.0.key"'),
    ],
)
def test_a_model_that_needs_more_is_refused(encoder, tmp_path, model, words):
    with pytest.raises(Problem, match=words):
        vector(encoder, write_model(tmp_path, **model))


@pytest.mark.parametrize(
    "name", ["onnx/model.onnx", "onnx/model.onnx_data", "tokenizer.json", "1_Pooling/config.json"]
)
def test_a_damaged_file_gives_a_plain_error(encoder, tmp_path, name):
    (write_model(tmp_path, flag("cls_token")) / name).write_bytes(b"?")
    with pytest.raises(Problem, match="check that its files are whole"):
        vector(encoder, tmp_path)


def test_the_hub_is_asked_for_every_file_of_a_model(encoder, tmp_path, monkeypatch):
    from huggingface_hub.utils import filter_repo_objects

    hub = write_model(tmp_path / "hub", flag("lasttoken"), modules=["Pooling"])
    names = {file.relative_to(hub).as_posix() for file in hub.rglob("*.*")}

    def snapshot(name, allow_patterns):
        assert set(filter_repo_objects(names, allow_patterns=allow_patterns)) == names
        return hub

    monkeypatch.setattr("huggingface_hub.snapshot_download", snapshot)
    assert vector(encoder, "maker/model") == [1, 2]

"""Saves a fitted method as one `.npz` file, with no pickle in it.

A field may be an array (not of objects), a CSR array, a frame, anything that JSON holds, parameters, another such
dataclass, or a list or a dictionary of these.
"""

import dataclasses
import json
from importlib import import_module
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import BaseModel
from scipy import sparse

Arrays = dict[str, Any]


def save(method: Any, file: IO[bytes]) -> None:
    arrays: Arrays = {}
    layout = json.dumps(_describe(method, arrays))
    np.savez(file, layout=np.frombuffer(layout.encode(), np.uint8), **arrays)


def load(file: IO[bytes]) -> Any:
    with np.load(file) as arrays:
        return _build(json.loads(arrays["layout"].tobytes()), arrays)


def _describe(value: Any, arrays: Arrays) -> list[Any]:
    if isinstance(value, np.ndarray):
        name = str(len(arrays))
        arrays[name] = value
        return ["array", name]
    if isinstance(value, sparse.csr_array):
        return ["csr", _describe((value.data, value.indices, value.indptr), arrays), list(map(int, value.shape))]
    if isinstance(value, pd.DataFrame):
        return ["frame", _describe(np.frombuffer(pa.ipc.serialize_pandas(value), np.uint8), arrays)]
    if isinstance(value, BaseModel):
        return ["params", _name_of(value), value.model_dump(mode="json")]
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return ["dataclass", _name_of(value), _describe(fields, arrays)]
    if isinstance(value, dict):
        return ["dict", [[key, _describe(entry, arrays)] for key, entry in value.items()]]
    if isinstance(value, list | tuple):
        return ["tuple" if isinstance(value, tuple) else "list", [_describe(entry, arrays) for entry in value]]
    return ["plain", value.item() if isinstance(value, np.generic) else value]


def _build(layout: list[Any], arrays: Arrays) -> Any:
    match layout:
        case ["array", name]:
            return arrays[name]
        case ["csr", parts, shape]:
            return sparse.csr_array(_build(parts, arrays), shape=tuple(shape))
        case ["frame", content]:
            return pa.ipc.deserialize_pandas(pa.py_buffer(_build(content, arrays)))
        case ["params", name, values]:
            return _class_named(name).model_validate(values)
        case ["dataclass", name, fields]:
            return _class_named(name)(**_build(fields, arrays))
        case ["dict", pairs]:
            return {key: _build(entry, arrays) for key, entry in pairs}
        case ["list", entries]:
            return [_build(entry, arrays) for entry in entries]
        case ["tuple", entries]:
            return tuple(_build(entry, arrays) for entry in entries)
    return layout[1]


def _name_of(value: Any) -> list[str]:
    return [type(value).__module__.removeprefix("scoring.methods."), *type(value).__qualname__.split(".")]


def _class_named(name: list[str]) -> Any:
    found = import_module(f"scoring.methods.{name[0]}")
    for attribute in name[1:]:
        found = getattr(found, attribute)
    return found

"""Saves a fitted method as one file, with no pickle in it.

A field may be an array (not of objects), a CSR array, a frame, anything that JSON holds, parameters, another such
dataclass, or a list or a dictionary of these.
"""

import dataclasses
import json
import mmap
from importlib import import_module
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import BaseModel
from scipy import sparse

from scoring.methods.catalogue import FIT_VERSION

ALIGNMENT = 64
LENGTH_BYTES = 8


class UnreadableFit(Exception):
    """The file is damaged, or another release wrote it."""


def save(method: Any, file: IO[bytes]) -> None:
    """The arrays, then a JSON layout, then the layout's length."""
    layout = json.dumps([FIT_VERSION, _describe(method, file)]).encode()
    file.write(layout + len(layout).to_bytes(LENGTH_BYTES, "little"))
    file.flush()


def load(file: IO[bytes]) -> Any:
    """Arrays are mapped, not read: a web worker opens a large fit at once, and processes share its memory."""
    try:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        length = int.from_bytes(content[-LENGTH_BYTES:], "little")
        version, layout = json.loads(content[-LENGTH_BYTES - length : -LENGTH_BYTES])
    except (ValueError, TypeError) as error:
        raise UnreadableFit("This is not a saved fit.") from error
    if version != FIT_VERSION:
        raise UnreadableFit(f"The fit has version {version}, and this release reads version {FIT_VERSION}.")
    return _build(layout, content)


def _describe(value: Any, file: IO[bytes]) -> list[Any]:
    if isinstance(value, np.ndarray):
        if value.dtype.hasobject:
            raise TypeError("An array of objects cannot be saved: use a list, or an array of text.")
        file.write(bytes(-file.tell() % ALIGNMENT))
        offset = file.tell()
        file.write(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
        return ["array", value.dtype.str, list(value.shape), offset]
    if isinstance(value, sparse.csr_array):
        return ["csr", _describe((value.data, value.indices, value.indptr), file), list(map(int, value.shape))]
    if isinstance(value, pd.DataFrame):
        table, stream = pa.Table.from_pandas(value), pa.BufferOutputStream()
        with pa.ipc.new_stream(stream, table.schema) as writer:
            writer.write_table(table)
        return ["frame", _describe(np.frombuffer(stream.getvalue(), np.uint8), file)]
    if isinstance(value, BaseModel):
        return ["params", _name_of(value), value.model_dump(mode="json")]
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return ["dataclass", _name_of(value), _describe(fields, file)]
    if isinstance(value, dict):
        return ["dict", [[key, _describe(entry, file)] for key, entry in value.items()]]
    if isinstance(value, list | tuple):
        return ["tuple" if isinstance(value, tuple) else "list", [_describe(entry, file) for entry in value]]
    return ["plain", value.item() if isinstance(value, np.generic) else value]


def _build(layout: list[Any], content: mmap.mmap) -> Any:
    match layout:
        case ["array", dtype, shape, offset]:
            return np.ndarray(shape, dtype, content, offset)
        case ["csr", parts, shape]:
            return sparse.csr_array(_build(parts, content), shape=tuple(shape))
        case ["frame", stream]:
            return pa.ipc.open_stream(pa.py_buffer(_build(stream, content))).read_pandas()
        case ["params", name, values]:
            return _class_named(name).model_validate(values)
        case ["dataclass", name, fields]:
            return _class_named(name)(**_build(fields, content))
        case ["dict", pairs]:
            return {key: _build(entry, content) for key, entry in pairs}
        case ["list", entries]:
            return [_build(entry, content) for entry in entries]
        case ["tuple", entries]:
            return tuple(_build(entry, content) for entry in entries)
    return layout[1]


def _name_of(value: Any) -> list[str]:
    return [type(value).__module__.removeprefix("scoring.methods."), *type(value).__qualname__.split(".")]


def _class_named(name: list[str]) -> Any:
    found = import_module(f"scoring.methods.{name[0]}")
    for attribute in name[1:]:
        found = getattr(found, attribute)
    return found

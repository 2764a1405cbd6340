"""Saves a fitted method as one file, with no pickle in it.

A field may be an array (not of objects), a CSR array, a frame, anything that JSON holds, a dataclass or
parameters whose class is `stored`, or a list or a dictionary of these.
"""

import dataclasses
import json
import mmap
from collections.abc import Callable
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import BaseModel
from scipy import sparse

from scoring.methods.stored_names import FIT_VERSION, STORED_CLASSES, STORED_NAMES

ALIGNMENT = 64
LENGTH_BYTES = 8


class UnreadableFit(Exception):
    """The file is damaged, or another release wrote it."""


def save(method: Any, file: IO[bytes], header: Any = None) -> None:
    """The arrays, then a JSON layout, then the layout's length."""
    layout = json.dumps([FIT_VERSION, _describe(method, file), header]).encode()
    file.write(layout + len(layout).to_bytes(LENGTH_BYTES, "little"))
    file.flush()


def load(file: IO[bytes], import_classes: Callable[[Any], None] = lambda header: None) -> Any:
    """Arrays are mapped, not read: a web worker opens a large fit at once, and processes share its memory.

    The fit's classes must have been imported, which `import_classes` may do from the header that was saved.
    """
    try:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        length = int.from_bytes(content[-LENGTH_BYTES:], "little")
        version, layout, *rest = json.loads(content[-LENGTH_BYTES - length : -LENGTH_BYTES])
    except (ValueError, TypeError) as error:
        raise UnreadableFit("This is not a saved fit.") from error
    if version != FIT_VERSION:
        raise UnreadableFit(f"The fit has version {version}, and this release reads version {FIT_VERSION}.")
    import_classes(next(iter(rest), None))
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
        return ["dict", [_describe(pair, file) for pair in value.items()]]
    if isinstance(value, list | tuple):
        return ["tuple" if isinstance(value, tuple) else "list", [_describe(entry, file) for entry in value]]
    plain = value.item() if isinstance(value, np.generic) else value
    if not isinstance(plain, str | int | float | None):
        raise TypeError(
            f"A {type(value).__name__} cannot be saved: use an array, a frame, a dataclass, a list or a dict."
        )
    return ["plain", plain]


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
            return _instance(_class_named(name), _build(fields, content))
        case ["dict", pairs]:
            return dict(_build(pair, content) for pair in pairs)
        case ["list", entries]:
            return [_build(entry, content) for entry in entries]
        case ["tuple", entries]:
            return tuple(_build(entry, content) for entry in entries)
    return layout[1]


def _instance(cls: Any, fields: dict[str, Any]) -> Any:
    if fields.keys() != {field.name for field in dataclasses.fields(cls)}:
        raise UnreadableFit(f"The fields of {cls.__name__} have changed since the fit was saved.")
    return cls(**fields)


def _name_of(value: Any) -> str:
    if type(value) not in STORED_NAMES:
        raise TypeError(f"{type(value).__name__} cannot be saved: it is not registered with `stored`.")
    return STORED_NAMES[type(value)]


def _class_named(name: str) -> Any:
    if name not in STORED_CLASSES:
        raise UnreadableFit(f"The fit holds a {name}, which this release does not know.")
    return STORED_CLASSES[name]

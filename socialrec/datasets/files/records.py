"""Formats in which each row names its own columns: JSON, and the XML of a Stack Exchange dump."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any
from xml.parsers import expat

from socialrec.datasets import limits
from socialrec.datasets.files.sheets import Rows, Sheet
from socialrec.datasets.files.text import BLOCK_BYTES, text_blocks
from socialrec.datasets.importing.batches import as_text
from socialrec.datasets.importing.report import Fault

# Numbers stay as they are written, so that a long id keeps every digit.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
TO_LINES = "`jq -c '.[]'` turns a list into JSON Lines."


class JsonSheet(Sheet):
    """A list of objects, or one object on each line."""

    def rows(self, block_bytes: int = BLOCK_BYTES) -> Iterator[Rows]:
        blocks = (block for block in text_blocks(self.file, self.encoding, block_bytes) if block[1].strip())
        if first := next(blocks, None):
            read = self._listed if first[1].lstrip().startswith("[") else self._line_by_line
            yield from read(chain([first], blocks))

    def _line_by_line(self, blocks: Iterable[tuple[int, str]]) -> Iterator[Rows]:
        headers: dict[str, None] = {}
        for first_line, text in blocks:
            records, lines, broken = [], [], []
            for number, line in enumerate(text.split("\n"), first_line):
                try:
                    if line.strip():
                        records.append(_flat(DECODER.decode(line)))
                        lines.append(number)
                except (ValueError, RecursionError) as error:
                    if not (headers or records) and line.strip() == "{":
                        cause = "Expected a list of objects, or one whole object on each line."
                        raise self.file.refused(cause, number) from error
                    broken.append(
                        (Fault(self.name, f"The line is not a JSON object: {_cause(error)}.", number), [line])
                    )
            yield from self.record_rows(records, lines, headers, broken)

    def _listed(self, blocks: Iterable[tuple[int, str]]) -> Iterator[Rows]:
        """It is read whole. An object's place in the list stands for its line."""
        parts, size, start = [], 0, 0
        for line, text in blocks:
            parts.append(text)
            start = start or line
            if (size := size + len(text)) > limits.LINE_CHARACTERS:
                raise self.file.refused(
                    f"The list is over the limit of {limits.LINE_CHARACTERS:,} characters. {TO_LINES}"
                )
        try:
            records = [_flat(record) for record in DECODER.decode("\n".join(parts))]
        except (ValueError, RecursionError) as error:
            place = start + error.lineno - 1 if isinstance(error, json.JSONDecodeError) else None
            raise self.file.refused(f"This is not a JSON list of objects: {_cause(error)}.", place) from error
        yield from self.record_rows(records, list(range(1, len(records) + 1)), {}, [])


def _cause(error: Exception) -> str:
    return "it is nested too deeply" if isinstance(error, RecursionError) else getattr(error, "msg", str(error))


def _flat(record: Any) -> dict[str, Any]:
    """An object within the object gives columns such as `votes.useful`."""
    if not isinstance(record, dict):
        raise ValueError("a row must be an object")
    flat: dict[str, str] = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{name}.{inner}": as_text(inner_value) for inner, inner_value in value.items()}
        else:
            flat[name] = value if isinstance(value, str) else as_text(value)
    return flat


class XmlSheet(Sheet):
    """Each `row` element is a row, and its attributes are the cells."""

    def rows(self, block_bytes: int = BLOCK_BYTES) -> Iterator[Rows]:
        headers: dict[str, None] = {}
        records: list[dict[str, Any]] = []
        lines: list[int] = []
        parser = expat.ParserCreate()

        def take(element: str, attributes: dict[str, str]) -> None:
            if element == "row":
                records.append(attributes)
                lines.append(parser.CurrentLineNumber)

        def refuse_entities(*_: Any) -> None:
            raise self.file.refused("XML with a DOCTYPE is not read.", parser.CurrentLineNumber)

        parser.StartElementHandler, parser.StartDoctypeDeclHandler = take, refuse_entities
        fed = 0
        try:
            for block in self.file.blocks(block_bytes):
                parser.Parse(block)
                if (fed := fed + len(block)) - parser.CurrentByteIndex > limits.LINE_CHARACTERS:
                    raise self.file.refused(f"An element is over the limit of {limits.LINE_CHARACTERS:,} characters.")
                yield from self.record_rows(records, lines, headers, [])
                del records[:], lines[:]
            parser.Parse(b"", True)
        except expat.ExpatError as error:
            raise self.file.refused(f"The XML is damaged: {expat.ErrorString(error.code)}.", error.lineno) from error
        except (LookupError, ValueError) as error:
            raise self.file.refused(f"The XML's encoding cannot be read: {error}.") from error
        yield from self.record_rows(records, lines, headers, [])

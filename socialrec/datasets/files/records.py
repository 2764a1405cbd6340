"""Formats in which each row names its own columns: JSON Lines, and the XML of a Stack Exchange dump."""

import json
from collections.abc import Iterator
from typing import Any
from xml.parsers import expat

from socialrec.datasets import limits
from socialrec.datasets.files.sheets import Rows, Sheet
from socialrec.datasets.files.text import BLOCK_BYTES, text_blocks
from socialrec.datasets.importing.batches import as_text
from socialrec.datasets.importing.report import Fault

# Numbers stay as they are written, so that a long id keeps every digit.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
ONE_PER_LINE = "JSON Lines has one whole object on each line. `jq -c '.[]'` turns a JSON list into that."


class JsonLinesSheet(Sheet):
    def rows(self, block_bytes: int = BLOCK_BYTES) -> Iterator[Rows]:
        headers: dict[str, None] = {}
        for first_line, text in text_blocks(self.file, self.encoding, block_bytes):
            records, lines, broken = [], [], []
            for number, line in enumerate(text.split("\n"), first_line):
                try:
                    if line.strip():
                        records.append(_record(line))
                        lines.append(number)
                except (ValueError, RecursionError) as error:
                    cause = f"The line is not a JSON object: {getattr(error, 'msg', 'it is nested too deeply')}."
                    if not (headers or records) and (line.strip() == "{" or line.lstrip().startswith("[")):
                        raise self.file.refused(ONE_PER_LINE, number) from error
                    broken.append((Fault(self.name, cause, number), [line]))
            yield from self.record_rows(records, lines, headers, broken)


def _record(line: str) -> dict[str, Any]:
    """An object within the object gives columns such as `votes.useful`."""
    record = DECODER.decode(line)
    if not isinstance(record, dict):
        raise json.JSONDecodeError("one object is expected on each line", line, 0)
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

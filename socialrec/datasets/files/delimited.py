"""CSV, TSV and text with spaces between the cells."""

import csv
import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from socialrec.datasets import limits
from socialrec.datasets.files.grids import CELLS, Grid, GridSheet
from socialrec.datasets.files.headers import COMMENT_MARKS, PLAIN_COMMENT, TITLE_ROWS
from socialrec.datasets.files.names import count_known
from socialrec.datasets.files.quotes import are_rows, backslashed_row
from socialrec.datasets.files.text import SAMPLE_BYTES, text_blocks
from socialrec.datasets.importing.report import Fault

SPACES = " "
# As in MovieLens, whose cells are never quoted.
COLONS, WITH_COLONS = "::", re.compile(r"\d+::|[^\s,;|:]+::[^\s,;|:]+(::|$)")
DELIMITERS = [",", "\t", ";", "|"]
SNIFFED_CHARACTERS = 200  # of each line
STRAY_QUOTE = "A quote that would join several rows into one cell was read as text. If it is one cell, save it as CSV."
ROWS_IN_A_CELL = "A quoted cell holds lines that look like rows. If they are rows, remove the stray quotes around them."

csv.field_size_limit(limits.LINE_CHARACTERS)


class DelimitedSheet(GridSheet):
    @cached_property
    def _first_lines(self) -> list[str]:
        blocks = (text for _, text in text_blocks(self.file, self.encoding, SAMPLE_BYTES) if text.strip())
        lines = [line for line in next(blocks, "").split("\n") if line.strip()]
        comments = next((n for n, line in enumerate(lines) if not line.startswith(COMMENT_MARKS)), 0)
        return lines[max(comments - 1, 0) : comments + TITLE_ROWS]

    @cached_property
    def delimiter(self) -> str:
        """The one that splits a line into the most names that we know, or else the one that fits the data best."""
        known = {
            delimiter: max((count_known(line.split(delimiter)) for line in self._first_lines), default=0)
            for delimiter in [*DELIMITERS, COLONS]
        }
        if known[COLONS] == 1:  # an id such as `user::1`
            del known[COLONS]
        best = max(known, key=known.__getitem__)
        delimiter = best if known[best] > min(known.values()) else self._sniff(single_column=known[best] > 0)
        self.likely_decimal_mark = "," if delimiter == ";" else "."
        return delimiter

    def _sniff(self, single_column: bool) -> str:
        from clevercsv.consistency import ConsistencyDetector
        from clevercsv.dialect import SimpleDialect

        lines = [line[:SNIFFED_CHARACTERS] for line in self._first_lines if not PLAIN_COMMENT.match(line)]
        lines = [line for line in lines if not line.startswith(COMMENT_MARKS)] or lines
        if single_column or not lines:
            return ","
        if self._first_lines[0].startswith("% "):  # KONECT, whose files mix tabs and spaces
            return SPACES
        if all(WITH_COLONS.match(line) for line in lines):
            return COLONS
        sample = "\n".join(" ".join(filter(None, line.replace("\x00", "").split(" "))) for line in lines)
        dialects = [SimpleDialect(mark, '"', "") for mark in [*DELIMITERS, SPACES] if mark in sample]
        scores = ConsistencyDetector(skip=False).compute_consistency_scores(sample, dialects)
        return str(max(dialects, key=lambda dialect: scores[dialect].Q or 0).delimiter) if dialects else ","

    @cached_property
    def _header(self) -> str:
        """The likeliest line, or else the first."""
        return max(self._first_lines, key=lambda line: count_known(line.split(self.delimiter)), default="")

    @cached_property
    def _is_padded(self) -> bool:
        """Whether a space follows each delimiter, and so may stand before a quote."""
        return self.delimiter == SPACES or f"{self.delimiter} " in self._header

    def grids(self, block_bytes: int) -> Iterator[Grid]:
        unfinished: list[str] = []  # the lines of a quoted cell that goes on in the next block
        line = 1
        for line, text in text_blocks(self.file, self.encoding, block_bytes):
            if self.delimiter == COLONS:
                grid = self._split(text, line)
            elif unfinished or ('"' in text and not self._has_needless_quotes(text)):
                lines = unfinished + text.split("\n")
                grid, unfinished = self._parse(lines, line - len(unfinished), more_follows=True)
            else:
                grid = self._split(text.replace('"', ""), line)
            yield grid
            line += text.count("\n") + 1
        if unfinished:
            yield self._parse(unfinished, line - len(unfinished), more_follows=False)[0]

    def _has_needless_quotes(self, text: str) -> bool:
        """Many programs quote every cell, though none holds a delimiter, a line break or a quote."""
        mark = f"\\x{ord(self.delimiter):02x}"
        cell = f'(?:"[^"{mark}\\n]*"|[^"{mark}\\n]*)'
        whole = pc.match_substring_regex(pa.scalar(text), f"^{cell}(?:[{mark}\\n]{cell})*$")
        return self.delimiter != SPACES and whole.as_py()

    def _split(self, text: str, first_line: int) -> Grid:
        """Text with no quotes needs no parser, and this is ten times faster than one."""
        lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()
        if self.delimiter == SPACES:
            rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
        else:
            rows = pc.split_pattern(lines, self.delimiter)
        return Grid(rows.cast(CELLS), np.arange(len(lines)) + first_line)

    def _parse(self, lines: list[str], first_line: int, more_follows: bool) -> tuple[Grid, list[str]]:
        rows, numbers, broken = [], [], []
        done = 0
        while done < len(lines):
            start = done
            remaining = (lines[position] + "\n" for position in range(start, len(lines)))
            reader = csv.reader(remaining, delimiter=self.delimiter, skipinitialspace=self._is_padded, strict=True)
            try:
                for cells in reader:
                    end = start + reader.line_num
                    numbers.append(first_line + done)
                    if end > done + 1 and self._swallows_rows(lines[done:end], first_line + done):
                        rows.append(lines[done].split(self.delimiter))
                        done += 1
                        break
                    rows.append(cells)
                    done = end
            except csv.Error as error:
                if more_follows and "end of data" in str(error):
                    break
                if escaped := self._with_backslashes(lines, done, start + reader.line_num):
                    rows.append(escaped[0])
                    numbers.append(first_line + done)
                    done += escaped[1] - 1
                elif literal := self._with_stray_quotes(lines[done]):
                    rows.append(literal)
                    numbers.append(first_line + done)
                else:
                    fault = Fault(self.name, "A quote opens a cell and is not closed.", first_line + done)
                    broken.append((fault, lines[done].split(self.delimiter)))
                done += 1
        return Grid(pa.array(rows, CELLS), np.array(numbers, int), broken), lines[done:]

    def _swallows_rows(self, lines: list[str], line: int) -> bool:
        """Programs that write TSV seldom quote, and text seldom holds tabs. In a CSV the quotes are taken as meant."""
        if not are_rows(lines, self.delimiter, self._header.count(self.delimiter) + 1):
            return False
        is_stray = self.delimiter == "\t"
        self.notes.setdefault(STRAY_QUOTE if is_stray else ROWS_IN_A_CELL, f"line {line}")
        return is_stray

    def _with_backslashes(self, lines: list[str], start: int, end: int) -> tuple[list[str], int] | None:
        """The row from `start` that could not be read up to `end`, and how many lines it takes."""
        if not any('\\"' in line for line in lines[start:end]):
            return None
        found = backslashed_row((lines[position] for position in range(start, len(lines))), self.delimiter)
        if not found:
            return None
        taken = lines[start : start + found[1]]
        if not any('\\"' in line for line in taken) or (len(taken) > 1 and self.delimiter == "\t"):
            return None
        return found

    def _with_stray_quotes(self, line: str) -> list[str] | None:
        """A line such as `7,"Weird Al" Yankovic`, from a program that never quotes its cells."""
        if self.delimiter != "\t" and line.count('"') % 2:
            return None
        if f'" {self.delimiter}' in line or line.endswith('" '):  # real quotes, with a space behind
            return next(csv.reader([line], delimiter=self.delimiter, skipinitialspace=True))
        return line.split(self.delimiter)

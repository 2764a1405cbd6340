"""Frames set aside for later, so that an import's memory does not grow with its files."""

import pickle
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile

import pandas as pd
from django.conf import settings

IN_MEMORY_BYTES = 2**20


class Spool:
    """Frames in the order added. The file has no name, so even a killed process leaves none behind."""

    def __init__(self) -> None:
        # The system's temporary folder is often held in memory.
        self._file = SpooledTemporaryFile(IN_MEMORY_BYTES, dir=str(settings.HOME))  # noqa: SIM115
        self._frames = self.rows = self.bytes = 0

    def add(self, frame: pd.DataFrame) -> None:
        pickle.dump(frame, self._file, pickle.HIGHEST_PROTOCOL)
        self._frames += 1
        self.rows += len(frame)
        self.bytes = self._file.tell()

    def drain(self) -> Iterator[pd.DataFrame]:
        with self._file:
            self._file.seek(0)
            for _ in range(self._frames):
                yield pickle.load(self._file)

    def __del__(self) -> None:
        self._file.close()

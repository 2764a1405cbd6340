"""The embedded broker: kombu's folder of message files, made safe for several processes."""

import time
from pathlib import Path
from queue import Empty
from typing import Any
from uuid import uuid4

from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps, loads

from socialrec.storage import drafting


class Channel(filesystem.Channel):
    """The stock channel lets a reader take a half-written file, and moves messages through the shared /tmp."""

    # Fanout keeps a table in a file, which a full disk would leave empty, and so unreadable for good.
    supports_fanout = False
    get_table = virtual.Channel.get_table  # type: ignore[assignment]

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        with drafting(Path(self.data_folder_out, f"{time.time_ns()}_{uuid4()}.{queue}.msg")) as draft:
            draft.write_text(dumps(payload))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for message in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg")):
            try:
                text = message.read_text()
                message.unlink()
            except FileNotFoundError:  # Another worker was quicker.
                continue
            return loads(text)
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel

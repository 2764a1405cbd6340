"""Deletes the cache of encoded words that earlier releases kept outside the home, where no erasure reached it."""

from contextlib import suppress

import platformdirs


def delete_shared_word_cache() -> None:
    for store in platformdirs.user_cache_path("socialrec").glob("words-*.sqlite3*"):
        with suppress(OSError):  # another process was first, or the folder is read-only
            store.unlink()

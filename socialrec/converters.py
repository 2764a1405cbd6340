"""Path converters that carry any id: `a/b`, `..` and `张三` included."""

import re
from urllib.parse import unquote

from django.urls.converters import StringConverter


class PageId(StringConverter):
    """An id in a page's address, escaped twice so that neither browser nor server reads it as a path."""

    def to_python(self, value: str) -> str:
        if "%00" in value:
            raise ValueError("No id holds the null character.")
        return unquote(value)

    def to_url(self, value: str) -> str:
        return re.sub(r"[%/\\\x00-\x1f]|^\.", lambda found: f"%{ord(found[0]):02X}", str(value))


class ApiId(StringConverter):
    """An id percent-encoded once. The server decodes `%2F` before routing, so a fixed segment must follow it."""

    regex = r"[^\x00]+"

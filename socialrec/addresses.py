from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured


def origin(url: str) -> str:
    """A public URL as scheme and host, with no slash at the end. An empty one stays empty."""
    if not url:
        return ""
    parts = urlsplit(url.strip().lower())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/") or parts.query:
        raise ImproperlyConfigured(f"The public URL must look like https://example.org, with no path, not {url}")
    return f"{parts.scheme}://{parts.netloc}"

"""Where the bytes of images are kept. Calls block."""

import os
import re
from pathlib import Path
from typing import Protocol

from codewell.errors import NotFound

# Each format's signature, and the start of the first part that it requires.
_FORMATS = {
    "image/jpeg": rb"\xff\xd8\xff[\xc0-\xfe]",
    "image/png": rb"\x89PNG\r\n\x1a\n\x00\x00\x00\x0dIHDR",
    "image/gif": rb"GIF8[79]a.{7}.*\x00[,;!]",
    "image/webp": rb"RIFF.{4}WEBPVP8[ LX]",
}


def media_type(data: bytes) -> str | None:
    return next((name for name, start in _FORMATS.items() if re.match(start, data, re.DOTALL)), None)


class Uploads(Protocol):
    def put(self, name: str, data: bytes, media_type: str) -> None: ...

    def get(self, name: str) -> bytes: ...

    def delete(self, name: str) -> None: ...


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def put(self, name: str, data: bytes, media_type: str) -> None:
        self._path.mkdir(exist_ok=True)
        with (self._path / name).open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())

    def get(self, name: str) -> bytes:
        try:
            return (self._path / name).read_bytes()
        except FileNotFoundError:
            raise NotFound(
                f"{name} is not in this server's home folder; several replicas need S3_BUCKET_NAME"
            ) from None

    def delete(self, name: str) -> None:
        (self._path / name).unlink(missing_ok=True)

"""Where the bytes of images are kept: the home folder, or an S3 bucket that replicas share. Calls block."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from codewell.errors import Misconfigured, NotFound, Unavailable

PREFIX = "jottings/"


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


class Bucket:
    def __init__(self, name: str, environment: Mapping[str, str]) -> None:
        try:
            import boto3
            from botocore.config import Config
        except ImportError:
            raise Misconfigured("S3_BUCKET_NAME is set, but boto3 is missing; install codewell[s3]") from None
        self._name = name
        # Whatever is unset here, boto3 looks for in its usual places.
        self._client = boto3.Session().client(
            "s3",
            endpoint_url=environment.get("AWS_ENDPOINT_URL_S3") or environment.get("AWS_ENDPOINT_URL"),
            region_name=environment.get("AWS_REGION") or environment.get("AWS_DEFAULT_REGION"),
            aws_access_key_id=environment.get("AWS_ACCESS_KEY_ID"),
            aws_secret_access_key=environment.get("AWS_SECRET_ACCESS_KEY"),
            aws_session_token=environment.get("AWS_SESSION_TOKEN"),
            config=Config(connect_timeout=5, read_timeout=30, retries={"max_attempts": 2}),
        )

    def put(self, name: str, data: bytes, media_type: str) -> None:
        with self._failures():
            self._client.put_object(Bucket=self._name, Key=PREFIX + name, Body=data, ContentType=media_type)

    def get(self, name: str) -> bytes:
        with self._failures():
            try:
                return self._client.get_object(Bucket=self._name, Key=PREFIX + name)["Body"].read()
            except self._client.exceptions.NoSuchKey:
                raise NotFound(f"{name} is not in the bucket {self._name}") from None

    def delete(self, name: str) -> None:
        with self._failures():
            self._client.delete_object(Bucket=self._name, Key=PREFIX + name)

    @contextmanager
    def _failures(self) -> Iterator[None]:
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield
        except (BotoCoreError, ClientError) as error:
            raise Unavailable(f"the bucket {self._name} failed ({error}); check S3_BUCKET_NAME") from error

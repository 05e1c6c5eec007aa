"""What a command and the resident process say to each other. Both are the same user and the same Python."""

import marshal
import socket
from typing import Any

# The resident says READY or OUTDATED; the command sends what it was given; then come OUT and ERR, and EXIT.
READY, OUTDATED, OUT, ERR, EXIT = range(5)

_HEADER_BYTES = 8


def send(connection: socket.socket, message: object) -> None:
    packed = marshal.dumps(message)  # type: ignore[arg-type]
    connection.sendall(len(packed).to_bytes(_HEADER_BYTES) + packed)


def receive(connection: socket.socket) -> Any:
    return marshal.loads(_exactly(connection, int.from_bytes(_exactly(connection, _HEADER_BYTES))))


def _exactly(connection: socket.socket, count: int) -> bytearray:
    received = bytearray()
    while len(received) < count:
        if not (part := connection.recv(min(count - len(received), 1 << 20))):
            raise ConnectionResetError("the other side has gone")
        received += part
    return received

"""`python -m codewell.resident SOCKET INODE`, with that socket as standard input. The client starts it."""

import gc
import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

from codewell.resident.client import prepare_process

prepare_process()
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's `&` would have had it ignored
listener = socket.socket(fileno=os.dup(0))
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # so that no child of ours keeps the socket open

with suppress(KeyboardInterrupt):
    from codewell.indexer.forks import start_early

    start_early()

    gc.disable()  # what is imported lasts, so looking through it for garbage only delays the first answer
    from codewell.resident.server import serve

    gc.freeze()
    gc.enable()
    serve(listener, Path(sys.argv[1]), int(sys.argv[2]))

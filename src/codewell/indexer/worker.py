"""The process that forks parse workers, as `forks.py` asks. It and they end when their parent does."""

import gc
import os
import signal
import socket
import stat
import sys

import msgspec
from msgspec.structs import replace

from codewell.credentials import load_rules
from codewell.indexer.analysis import analyse
from codewell.indexer.jobs import ANSWER, FORK, HEADER_BYTES, LOAD_RULES, REQUEST, Batch, frame


def main() -> None:
    signal.signal(signal.SIGPROF, signal.SIG_DFL)  # it ends a stuck parser, even if our parent ignores it
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # and this keeps a worker's status for us
    gc.set_threshold(100_000)  # parsing makes many objects and no cycles
    if "--load-rules" in sys.argv:
        load_rules()
    if not stat.S_ISSOCK(os.fstat(0).st_mode):
        return  # run by hand, to see why it does not start
    os.chdir("/")  # so that no disk is held busy
    control = socket.socket(fileno=sys.stdin.fileno())
    while True:
        message, descriptors, _, _ = socket.recv_fds(control, REQUEST.size, 1)
        if not message:
            return
        request, worker = REQUEST.unpack(message)
        answer = 0
        if request == FORK:
            answer = _fork(control, socket.socket(fileno=descriptors[0]))
        elif request == LOAD_RULES:
            load_rules()
        else:
            os.kill(worker, signal.SIGKILL)
            answer = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
        control.sendall(ANSWER.pack(answer))


def _fork(control: socket.socket, channel: socket.socket) -> int:
    gc.freeze()
    with channel:
        if worker := os.fork():
            return worker
        try:
            control.close()
            _work(channel)
        finally:
            os._exit(1)


def _work(channel: socket.socket) -> None:
    """Reads batches, and answers each job."""
    channel.setblocking(True)
    requests = channel.makefile("rb")
    while header := requests.read(HEADER_BYTES):
        batch = msgspec.msgpack.decode(requests.read(int.from_bytes(header)), type=Batch)
        for job in batch.jobs:
            try:
                blob = analyse(job, batch.encodings, batch.parse_seconds)
            except Exception as error:  # noqa: BLE001 - a job boundary; the file is reported in `status`
                retry = replace(job, unparsed=f"its parser failed with {type(error).__name__}")
                blob = analyse(retry, batch.encodings, batch.parse_seconds)
            channel.sendall(frame(blob))


if __name__ == "__main__":
    main()

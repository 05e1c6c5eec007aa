"""A parse worker: reads batches on stdin and answers each job on stdout. It ends when its parent does."""

import gc
import signal
import sys

import msgspec
from msgspec.structs import replace

from codewell.indexer.analysis import analyse
from codewell.indexer.jobs import HEADER_BYTES, Batch, frame


def main() -> None:
    signal.signal(signal.SIGPROF, signal.SIG_DFL)  # it ends a stuck parser, even if our parent ignores it
    gc.freeze()
    gc.set_threshold(100_000)  # parsing makes many objects and no cycles
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    answers.write(frame("ready"))
    answers.flush()
    while header := requests.read(HEADER_BYTES):
        batch = msgspec.msgpack.decode(requests.read(int.from_bytes(header)), type=Batch)
        for job in batch.jobs:
            try:
                blob = analyse(job, batch.encodings, batch.parse_seconds)
            except Exception as error:  # noqa: BLE001 - a job boundary; the file is reported in `status`
                retry = replace(job, unparsed=f"its parser failed with {type(error).__name__}")
                blob = analyse(retry, batch.encodings, batch.parse_seconds)
            answers.write(frame(blob))
            answers.flush()


if __name__ == "__main__":
    main()

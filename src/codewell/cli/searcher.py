"""The program of a busy server's searcher; see `codewell.service.searchers`. It ends with its server."""

import asyncio
import gc
import logging
import os
import socket
import sys
from contextlib import suppress

import msgspec

from codewell import __version__
from codewell.app import open_core
from codewell.cli.logs import start_logging
from codewell.errors import CodewellError
from codewell.service.core import Core
from codewell.service.repos.catalogue import MAX_NAMED
from codewell.service.search.filters import Filter
from codewell.service.search.questions import Question
from codewell.service.search.search import ranked_among
from codewell.service.searchers import receive, send
from codewell.settings import load_settings

AT_ONCE = 2  # one ranks while another waits for the database

_decode_question = msgspec.msgpack.Decoder(Question).decode

log = logging.getLogger("codewell")


async def _answer(core: Core, turns: asyncio.Semaphore, question: Question) -> bytes:
    opened = await question.opened(core)
    await core.cache.pooled([one.view for one in opened])  # loading must not hold up the others
    async with turns:
        wanted, vector = Filter(question.typed), question.pending_vector()
        answer = await ranked_among(core, opened, wanted, question.request, vector)
    return msgspec.msgpack.encode(answer.abridged(beyond=MAX_NAMED))


async def _serve() -> None:
    settings = load_settings()
    start_logging(settings)
    reader, writer = await asyncio.open_unix_connection(sock=socket.socket(fileno=0))
    turns = asyncio.Semaphore(AT_ONCE)

    async def reply(number: int, question: bytes) -> None:
        answer = b""  # the server then tries, and tells the caller what is wrong
        try:
            answer = await _answer(core, turns, _decode_question(question))
        except CodewellError:
            pass
        except Exception:
            log.exception("a search process could not answer")
        send(writer, number, answer, core.cache.rough_size)

    async with open_core(settings) as core, asyncio.TaskGroup() as replies:
        gc.freeze()
        with suppress(EOFError, ConnectionError):
            while True:
                number, question, _ = await receive(reader)
                replies.create_task(reply(number, question))
        os._exit(0)


if __name__ == "__main__":
    if sys.argv[1:] != [__version__]:  # this one might migrate the database under the server
        sys.exit("codewell: another version has been installed; restart the server")
    gc.set_threshold(100_000)
    with suppress(CodewellError):  # the database is down, as the server will say
        asyncio.run(_serve())

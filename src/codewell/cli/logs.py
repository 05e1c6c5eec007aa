"""The log of `serve` and `worker`: a line for each event, on stderr, with every secret blanked."""

import json
import logging
import re
import sys
from datetime import UTC, datetime
from functools import lru_cache

from codewell.cli.terminal import inert
from codewell.credentials import MARK, blank_log
from codewell.settings import Settings
from codewell.settings.server import ServerSettings

MIN_SECRET_CHARS = 6  # blanking anything shorter would garble the log, and so give it away

_SECRET_VARIABLE = re.compile(r"TOKEN|SECRET|PASSWORD|_KEY")
_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}


def start_logging(settings: Settings) -> None:
    chosen = settings.section(ServerSettings)
    as_json = chosen.log_format == "json" or (chosen.log_format is None and not sys.stderr.isatty())
    handler = logging.StreamHandler()
    handler.setFormatter(LineFormatter(settings, as_json=as_json))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)  # libraries log URLs at info
    logging.getLogger("codewell").setLevel(chosen.log_level.upper())
    # Its tracebacks only ever mean a lost database, which the dispatcher reports in a line.
    logging.getLogger("pgqueuer").disabled = True
    logging.captureWarnings(True)


class LineFormatter(logging.Formatter):
    def __init__(self, settings: Settings, *, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json
        self._secrets = sorted(_secrets_of(settings), key=len, reverse=True)
        self._blanked = lru_cache(1024)(self._blank)  # each request logs the same few routes and users

    def format(self, record: logging.LogRecord) -> str:
        facts = {name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS}
        facts["traceback"] = self.formatException(record.exc_info) if record.exc_info else None
        facts = {name: self._clean(value) for name, value in facts.items() if value is not None}
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        level, event = record.levelname.lower(), self._clean(record.getMessage())
        if self._as_json:
            return json.dumps({"time": time, "level": level, "event": event, **facts})
        traceback = facts.pop("traceback", None)
        line = " ".join([time[11:19], f"{level:7}", str(event), *(f"{k}={v}" for k, v in facts.items())])
        return inert(line.replace("\n", " ") + (f"\n{traceback}" if traceback else ""))

    def _clean(self, value: object) -> object:
        if isinstance(value, int | float):
            return value
        return self._blanked(str(value))

    def _blank(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MARK)
        return blank_log(text)


def _secrets_of(settings: Settings) -> set[str]:
    values = {value for name, value in settings.environment.items() if _SECRET_VARIABLE.search(name)}
    return {value for value in values if len(value) >= MIN_SECRET_CHARS}

"""The node's log, on standard error: lines for people, or one JSON object a line."""

import json
import logging
from datetime import UTC, datetime


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line)


class _Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        level = "" if record.levelno == logging.INFO else f"{record.levelname.lower()}: "
        # Peers and files choose some of these words, and must not forge a line or steer the terminal.
        message = "".join(c if c.isprintable() else repr(c)[1:-1] for c in record.message)
        return f"{self.formatTime(record, '%Y-%m-%d %H:%M:%S')} {level}{message}"


def start_logging(log_format: str, *, quiet: bool = False) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json() if log_format == "json" else _Text())
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("node").setLevel(logging.WARNING if quiet else logging.INFO)

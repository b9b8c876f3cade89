"""Lines of JSON, to and from the binary."""

from __future__ import annotations

import json
from typing import Any

Message = dict[str, Any]

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_decode = json.JSONDecoder().raw_decode


class Closed(BaseException):
    """The binary has gone. An activity's `except Exception` must not catch this."""


class Channel:
    """Owns its two descriptors."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming = open(incoming, "rb")  # noqa: SIM115
        self._outgoing = open(outgoing, "wb", buffering=0)  # noqa: SIM115
        self._unsent = bytearray()

    def receive(self) -> Message:
        line = self._incoming.readline()
        if not line.endswith(b"\n"):
            raise Closed
        message: Message = _decode(line.decode())[0]
        return message

    def queue(self, message: Message) -> None:
        self._unsent += (_encode(message) + "\n").encode()

    def send(self, message: Message) -> None:
        self.queue(message)
        self._flush()

    def send_done(self) -> None:
        """Encoding this would be a third of the cost of an empty call."""
        self._unsent += b'{"type":"done"}\n'
        self._flush()

    def _flush(self) -> None:
        try:
            while self._unsent:
                del self._unsent[: self._outgoing.write(self._unsent)]
        except BrokenPipeError:
            raise Closed from None

    def close(self) -> None:
        self._incoming.close()
        self._outgoing.close()

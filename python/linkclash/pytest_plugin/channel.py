"""Messages between the controller and a worker: one JSON object a line, over a socket pair."""

from __future__ import annotations

import json
import socket
from typing import Any

WORKER_VARIABLE = "LINKCLASH_PYTEST_WORKER"
Message = dict[str, Any]


class Channel:
    def __init__(self, end: socket.socket) -> None:
        self.socket = end
        self._unread = b""

    def send(self, event: str, **fields: Any) -> None:
        self.socket.sendall(json.dumps({"event": event, **fields}, default=str).encode() + b"\n")

    def receive(self) -> Message | None:
        """None once the other end has gone. Raises socket.timeout if the socket has a time limit."""
        while b"\n" not in self._unread:
            try:
                more = self.socket.recv(1 << 20)
            except ConnectionError:
                more = b""
            if not more:
                return None
            self._unread += more
        line, _, self._unread = self._unread.partition(b"\n")
        message: Message = json.loads(line)
        return message

"""A worker's process, as the controller sees it."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator

import pytest

from linkclash.pytest_plugin.channel import WORKER_VARIABLE, Channel, Message

START = "import json, sys; sys.path[:] = json.loads(sys.argv.pop(1)); import pytest; sys.exit(pytest.main())"
MOST_OUTPUT = 20_000


def _coverage_variables(config: pytest.Config) -> dict[str, str]:
    """pytest-cov combines the files that are named after its own, once the tests have run."""
    measurer = getattr(config.pluginmanager.get_plugin("_cov"), "cov_controller", None)
    if measurer is None:
        return {}
    return {"COVERAGE_FILE": f"{os.path.abspath(measurer.combining_cov.config.data_file)}.{uuid.uuid4().hex}"}


class Child:
    def __init__(self, config: pytest.Config, path: list[str], orders: Message) -> None:
        ours, theirs = socket.socketpair()
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-c", START, json.dumps(path), *map(str, config.invocation_params.args)],
                cwd=config.invocation_params.dir,
                env={**os.environ, **_coverage_variables(config), WORKER_VARIABLE: str(theirs.fileno())},
                pass_fds=[theirs.fileno()],
                stderr=self._stderr,
            )
        self._channel = Channel(ours)
        self._captured: list[int] = socket.recv_fds(ours, 1, 1)[1]
        self._forwarded = 0
        self.send("group", **orders)

    def send(self, event: str, **fields: object) -> None:
        with contextlib.suppress(ConnectionError):  # `messages` will find it dead.
            self._channel.socket.settimeout(None)
            self._channel.send(event, **fields)

    def messages(self) -> Iterator[Message]:
        """Ends when the process does, even if one that it forked still holds the socket."""
        self._channel.socket.settimeout(0.2)
        while True:
            had_ended = self._process.poll() is not None
            try:
                message = self._channel.receive()
            except socket.timeout:
                if had_ended:
                    return
                continue
            if message is None:
                return
            yield message

    def wait(self) -> int:
        return self._process.wait()

    def ending(self) -> str:
        status = self.wait()
        if status >= 0:
            return f"exited with status {status}"
        names = {int(known): known.name for known in signal.Signals}
        return f"was killed by {names.get(-status, f'signal {-status}')} ({signal.strsignal(-status)})"

    def last_output(self) -> str:
        """The end of what the last test wrote to standard error, and of what was written outside any test."""
        own = self._stderr.fileno()
        captured = [file for file in self._captured if not os.path.sameopenfile(file, own)]
        tails = [os.pread(file, MOST_OUTPUT, max(0, os.fstat(file).st_size - MOST_OUTPUT)) for file in [*captured, own]]
        return b"".join(tails).decode(errors="replace").strip()

    def new_output(self) -> str:
        """What has reached standard error since the last call, which matters when pytest captures nothing."""
        size = os.fstat(self._stderr.fileno()).st_size
        data = os.pread(self._stderr.fileno(), size - self._forwarded, self._forwarded)
        self._forwarded = size
        return data.decode(errors="replace")

    def close(self) -> None:
        self._channel.socket.close()
        try:
            self._process.wait(timeout=5)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._stderr.close()
        while self._captured:
            os.close(self._captured.pop())

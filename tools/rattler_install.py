"""rattler_install.py PREFIX CHANNEL SPEC...: creates a conda environment with py-rattler."""

from __future__ import annotations

import asyncio
import os
import sys

import rattler


async def create(prefix: str, channel: str, *specs: str) -> None:
    records = await rattler.solve([channel], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(create(*sys.argv[1:]))
    os._exit(0)  # Rattler's worker threads can crash an interpreter that is shutting down.

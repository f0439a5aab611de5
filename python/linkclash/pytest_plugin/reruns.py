"""--lf and --sw across groups. Each process sees only its own tests, so the controller chooses for them all."""

from __future__ import annotations

from collections.abc import Sequence

import pytest


def tests_to_skip(config: pytest.Config, nodeids: Sequence[str]) -> set[str]:
    """Of all the groups' tests, in the order that they run."""
    cache = getattr(config, "cache", None)
    if cache is None:
        return set()
    if config.getoption("lf", False):
        # A file that could not be collected is listed by its own name.
        failed = cache.get("cache/lastfailed", {})
        wanted = {nodeid for nodeid in nodeids if nodeid in failed or nodeid.partition("::")[0] in failed}
        if wanted or config.getoption("last_failed_no_failures") == "none":
            return set(nodeids) - wanted
    if config.getoption("stepwise", False) and not config.getoption("stepwise_reset", False):
        saved = cache.get("cache/stepwise", None)
        last = saved.get("last_failed") if isinstance(saved, dict) else saved
        if last in nodeids:
            return set(nodeids[: nodeids.index(last)])
    return set()


def leave_to_controller(config: pytest.Config) -> None:
    for option in ("lf", "stepwise", "stepwise_skip", "stepwise_reset", "cacheclear"):
        setattr(config.option, option, False)
    # Its own record would be of this group alone.
    config.pluginmanager.set_blocked("lfplugin")

"""The run's workers, from xdist's `-n` and `--tx`.

xdist's gateways carry the jobs. Its own scheduler is not used: that needs every worker to collect
every item, and costs more for an item than grading a small one does.
"""

import threading
from functools import partial
from typing import Any

import pytest

from pytest_codebench.environments.versions import own_version
from pytest_codebench.grading.jobs import Settings
from pytest_codebench.grading.serving import RemoteWorker
from pytest_codebench.run.pool import Backend, Pool, cores

_EXIT_SECONDS = 5


class Workers:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._manager: Any = None
        self._lock = threading.Lock()
        self._specs: list[str] = []
        if config.pluginmanager.has_plugin("xdist"):
            from xdist.workermanage import parse_tx_spec_config

            if config.option.tx:
                self._specs = parse_tx_spec_config(config)
            elif config.option.numprocesses is None:
                self._specs = ["popen"] * min(cores(), config.option.maxprocesses or cores())
            config.option.dist = "no"

    def open(self, settings: Settings) -> Pool:
        if not self._specs:
            return Pool.local(
                settings, 1 if self._config.pluginmanager.has_plugin("xdist") else None
            )
        return Pool([partial(self._start, spec, settings) for spec in self._specs])

    def _start(self, spec: str, settings: Settings) -> Backend:
        return RemoteWorker(partial(self._connect, spec), settings, own_version())

    def _connect(self, text: str) -> Any:
        import execnet
        from xdist.workermanage import NodeManager

        spec = execnet.XSpec(text)
        with self._lock:
            self._manager = self._manager or NodeManager(self._config, specs=[])
            # A worker that is started again needs a name of its own.
            spec.id = None
            self._manager.group.allocate_id(spec)
        gateway = self._manager.group.makegateway(spec)
        with self._lock:
            self._config.hook.pytest_xdist_newgateway(gateway=gateway)
        return gateway

    def close(self) -> None:
        if self._manager:
            self._manager.group.terminate(_EXIT_SECONDS)

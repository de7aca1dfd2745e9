"""Serving the application with granian."""

import os
from functools import partial

from flask import Flask
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from senserec.runtime.config import Config
from senserec.runtime.logs import configure_logging
from senserec.runtime.processes import calm_collector, die_with_parent, take_turns

# Started as needed. Waits for jobs may take 96, and one collection's heavy reads as many.
THREADS = 256


def _load(config: Config, parent: int) -> Flask:
    calm_collector()
    from senserec_gateway.app import create_app

    die_with_parent(parent)
    configure_logging("gateway", config.log_level)
    app = create_app(config)
    calm_collector()
    return app


def serve(config: Config) -> None:
    take_turns()
    Granian(
        "senserec_gateway",
        address=config.host,
        port=config.port,
        interface=Interfaces.WSGI,
        workers=config.gateway_processes,
        blocking_threads=THREADS,
        backpressure=4 * THREADS,
        log_level=LogLevels.error,
        workers_kill_timeout=3,
    ).serve(target_loader=partial(_load, config, os.getpid()), wrap_loader=False)

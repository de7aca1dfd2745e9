"""Commands that run senserec, whole or one service at a time."""

import os
import re
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import click

from senserec.ledger.lanes import (
    POOL_NAME,
    SERVICE_OF,
    SERVICES,
    lanes_of,
    recommender_lane,
    split_pool,
)
from senserec.runtime.processes import calm_collector

if TYPE_CHECKING:
    from senserec.runtime.config import Config

FOLDER = click.Path(file_okay=False, path_type=Path)
PORT = click.IntRange(1, 65535)


def _check_pool(name: str | None) -> str | None:
    if name is not None and not re.fullmatch(POOL_NAME, name):
        raise click.BadParameter("a pool's name has up to 32 small letters, digits, _ and -")
    return name


def _counts(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, int]:
    counts = {}
    for pair in filter(None, ",".join(given).split(",")):
        name, _sign, count = pair.partition("=")
        pooled = name == recommender_lane(_check_pool(split_pool(name)[1] or None))
        if not (name in SERVICE_OF or pooled) or not count.isdecimal():
            names = ", ".join([*SERVICE_OF, recommender_lane("POOL")])
            raise click.BadParameter(f"write NAME=COUNT, with a name from {names}")
        counts[name] = int(count)
    return counts


@click.command()
@click.option("--data", type=FOLDER, help="The data folder.  [default: your user data folder]")
@click.option("--port", type=PORT, envvar="SENSEREC_PORT", default=8700, show_default=True)
@click.option(
    "--workers",
    multiple=True,
    callback=_counts,
    metavar="NAME=COUNT",
    help="Such as wsd=2, or recommender:POOL=1.",
)
def up(data: Path | None, port: int, workers: dict[str, int]) -> None:
    """Run Redis, every service and Flower, until Ctrl-C."""
    calm_collector()
    from senserec.runtime.folder import default_folder, make_default
    from senserec_cli.launcher import launch

    with launch(data or default_folder(), port, workers) as system:
        make_default(system.folder)
        click.echo(system.welcome())
        system.supervisor.watch()


@click.command()
@click.option("--port", type=PORT, help="[default: 8700, or any free one]")
@click.option("--stay", is_flag=True, help="Go on serving, as it does in a terminal, until Ctrl-C.")
def demo(port: int | None, stay: bool) -> None:
    """Start everything on a sample of books, show recommendations, and serve a bookshop."""
    from senserec_cli.demo import run_demo

    run_demo(port, stay)


def _joined(process: str, *required: str) -> "Config":
    calm_collector()  # which makes the imports to come a fifth quicker
    from senserec.runtime.config import joining_config
    from senserec.runtime.logs import configure_logging
    from senserec_cli.launcher import prepare_database, require_redis

    config = joining_config()
    config.require(*required)
    configure_logging(process, config.log_level)
    if "redis_url" in required:
        require_redis(config.redis_url, patient=True)
    prepare_database(config, patient=True)
    return config


@click.command()
@click.argument("name", type=click.Choice(SERVICES))
@click.option(
    "--lane", type=click.Choice(list(SERVICE_OF)), help="Run only this lane of the service."
)
@click.option(
    "--pool",
    metavar="NAME",
    callback=lambda _, __, name: _check_pool(name),
    help="For a recommender: serve the collections with this `pool`, and no others.",
)
def worker(name: str, lane: str | None, pool: str | None) -> None:
    """Run one service, configured by SENSEREC_* variables."""
    lanes = [each for each in lanes_of(name) if lane in (None, each)]
    if not lanes:
        raise click.BadParameter(f"{name} has no lane {lane}", param_hint="--lane")
    if pool:
        if name != "recommender":
            raise click.BadParameter("only recommenders have pools", param_hint="--pool")
        lanes = [recommender_lane(pool)]
    config = _joined(lanes[0], "redis_url")
    if len(lanes) > 1:
        from senserec_cli.supervisor import supervising, worker_command

        with supervising(os.environ) as supervisor:
            for each in lanes:
                supervisor.start(each, worker_command(each))
            supervisor.watch()
        return
    from senserec.messaging.worker import Worker

    process = Worker(lanes[0], config)
    process.run(import_module(f"senserec_{name}.service").duties(process))


@click.command()
def gateway() -> None:
    """Run the HTTP gateway, configured by SENSEREC_* variables."""
    config = _joined("gateway", "redis_url", "api_key")
    from senserec_cli.ports import require_free
    from senserec_gateway.server import serve

    require_free(config.port, config.host)
    serve(config)


@click.command()
def flower() -> None:
    """Run Flower, with the user `senserec` and SENSEREC_FLOWER_PASSWORD."""
    calm_collector()
    from senserec.runtime.config import joining_config
    from senserec.runtime.logs import configure_logging
    from senserec_cli.flower import run_flower
    from senserec_cli.launcher import require_redis

    config = joining_config()
    config.require("redis_url", "flower_password")
    configure_logging("flower", config.log_level)
    require_redis(config.redis_url, patient=True)
    run_flower(config)


@click.command()
def migrate() -> None:
    """Create or upgrade the database's tables."""
    _joined("migrate")
    click.echo("The database is up to date.")


COMMANDS = up, demo, worker, gateway, flower, migrate

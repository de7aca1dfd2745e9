"""The whole system on one machine, on loopback."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import click
from filelock import FileLock, Timeout
from sqlalchemy.exc import ArgumentError, DatabaseError

from senserec.errors import Problem
from senserec.ledger.lanes import all_lanes, split_pool
from senserec.messaging.address import check_redis
from senserec.runtime import folder as data_folder
from senserec.runtime.config import Config, read_config
from senserec.storage.database import UNAVAILABLE, Database
from senserec_cli.ports import LOOPBACK, answers, free_port, require_free
from senserec_cli.redis_server import redis_command
from senserec_cli.supervisor import SENSEREC, Supervisor, supervising, worker_command

DATABASE_WAIT_SECONDS = 60
REDIS_WAIT_SECONDS = 5
GATEWAY_WAIT_SECONDS = 5
# A recommender uses one core. A second one shares its index, and adds a third to the rate of reads
# even on two cores.
USUAL_WORKERS = {"recommender": min(os.cpu_count() or 1, 2)}


@dataclass(frozen=True)
class System:
    folder: Path
    settings: dict[str, str]
    supervisor: Supervisor

    def welcome(self) -> str:
        # Every service imports this module, and none of them needs the client.
        from senserec.client import Client
        from senserec_cli.sign_in import sign_in_link

        url = self.settings["url"]
        key = "SENSEREC_API_KEY" if os.environ.get("SENSEREC_API_KEY") else self.folder / "api-key"
        password = self.folder / "flower-password"
        if os.environ.get("SENSEREC_FLOWER_PASSWORD"):
            password = Path("SENSEREC_FLOWER_PASSWORD")
        try:
            with Client(url, self.settings["api_key"], retry_seconds=GATEWAY_WAIT_SECONDS) as api:
                link = sign_in_link(api)
        except Problem:
            link = url
        return (
            f"senserec is ready. Ctrl-C stops it.\n"
            f"  Console  {link}\n"
            f"           (a link signs in once; `senserec console` prints a new one)\n"
            f"  API      {url}  (docs at /docs; key in {key})\n"
            f"  Flower   {self.settings['flower_url']}  (user senserec; password in {password})"
        )


def prepare_database(config: Config, patient: bool = False, must_exist: bool = False) -> None:
    """Migrate it. A `patient` caller waits for a server that is still starting."""
    deadline = time.monotonic() + DATABASE_WAIT_SECONDS * patient
    try:
        database = Database(config.database_url)
    except (ArgumentError, ValueError):
        raise Problem("setting_invalid", "SENSEREC_DATABASE_URL is not a database URL.") from None
    except ImportError:
        raise Problem(
            "extra_missing", 'PostgreSQL needs `pip install "psycopg[binary]"`.'
        ) from None
    if must_exist and database.file and not database.file.exists():
        raise Problem("no_data", f"There is no database at {database.file}. Name it with --data.")
    while True:
        try:
            database.migrate()
            return database.close()
        except (*UNAVAILABLE, DatabaseError) as error:
            if database.file or time.monotonic() > deadline:
                cause = str(getattr(error, "orig", error)).splitlines()[0]
                raise Problem(
                    "database_unavailable", f"Cannot open the database: {cause}", 503
                ) from None
            time.sleep(0.5)


def require_redis(url: str, patient: bool = False) -> None:
    """A `patient` caller starts without a Redis that is away, and finds it when it comes."""
    deadline = time.monotonic() + REDIS_WAIT_SECONDS
    while True:
        try:
            return check_redis(url)
        except Problem as problem:
            if problem.status == 503 and patient:
                return None
            if problem.status != 503 or time.monotonic() > deadline:
                raise
        time.sleep(0.5)


@contextmanager
def launch(folder: Path, port: int, workers: Mapping[str, int]) -> Iterator[System]:
    """Enter once every service can work."""
    folder = folder.resolve()
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            config = read_config(data=folder, port=port)
            prepare_database(config)
            stack.enter_context(FileLock(folder / "up.lock", blocking=False))
        except Timeout:
            raise Problem("already_running", f"senserec is already running on {folder}.") from None
        except OSError as error:
            raise Problem("folder_unusable", f"Cannot use {folder}: {error.strerror}.") from None
        require_free(port)
        if config.redis_url:
            require_redis(config.redis_url)
        # Two systems that start together must not both count on Flower's usual port.
        usual = port == Config.model_fields["port"].default
        wished = usual or "flower_port" in config.model_fields_set
        flower_port = free_port(config.flower_port if wished else 0)
        settings = {
            "data": str(folder),
            "host": LOOPBACK,
            "port": str(port),
            "url": f"http://{LOOPBACK}:{port}",
            "api_key": config.api_key or data_folder.secret(folder, "api-key"),
            "database_url": config.database_url,
            "redis_url": config.redis_url,
            "flower_port": str(flower_port),
            "flower_url": f"http://{LOOPBACK}:{flower_port}",
            "flower_password": config.flower_password
            or data_folder.secret(folder, "flower-password"),
            "log_level": config.log_level if "log_level" in config.model_fields_set else "WARNING",
        }
        commands = []
        if not config.redis_url:
            redis_port, password = free_port(), data_folder.secret(folder, "redis-password")
            commands.append(("redis", redis_command(folder, redis_port, password)))
            settings["redis_url"] = f"redis://:{password}@{LOOPBACK}:{redis_port}/0"
        workers = {**USUAL_WORKERS, **workers}
        lanes = [lane for lane in all_lanes(workers) for _ in range(workers.get(lane, 1))]
        commands += [(lane, worker_command(lane)) for lane in lanes]
        pools = "&".join(f"pool={pool}" for _, pool in map(split_pool, set(lanes)) if pool)
        commands.append(("gateway", [*SENSEREC, "gateway"]))

        variables = {f"SENSEREC_{name.upper()}": value for name, value in settings.items()}
        supervisor = stack.enter_context(supervising(os.environ | variables))
        stack.callback(data_folder.withdraw, folder)
        data_folder.publish(folder, settings)
        click.echo("Starting senserec. The first start also compiles its kernels...", err=True)
        for name, command in commands:
            supervisor.start(name, command)
        ready = f"/health/ready?{pools}"
        supervisor.watch(until=lambda: answers(port, ready) or 0 in workers.values())
        # Flower asks the workers about themselves as it starts, so it comes after them.
        supervisor.start("flower", [*SENSEREC, "flower"])
        yield System(folder, settings, supervisor)

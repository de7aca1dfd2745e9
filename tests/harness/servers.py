"""Redis and PostgreSQL, each started on a free loopback port."""

import os
import select
import shutil
import signal
import socket
import socketserver
import subprocess
import tempfile
import threading
import time
import uuid
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import psutil
import psycopg
import redis

from senserec.errors import Problem
from senserec_cli.ports import require_free
from senserec_cli.redis_server import redis_command

# A port may be chosen long before it is used. So each worker has its own, and they lie below those
# that the kernel hands out.
_FIRST_PORT = 10_000 + os.getpid() % 100 * 200
_PORTS = cycle(range(_FIRST_PORT, _FIRST_PORT + 200))


def free_port():
    return eventually(lambda: require_free(next(_PORTS)), errors=[Problem])


def eventually(condition, seconds=60, errors=()):
    start = time.monotonic()
    while True:
        with suppress(*errors):
            if result := condition():
                return result
        waited = time.monotonic() - start
        assert waited < seconds, f"{condition} did not hold within {seconds} s"
        time.sleep(min(0.02 + waited / 20, 0.5))  # asking often would slow what is awaited


def kill_tree(pid):
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        parent.suspend()
        for process in [*parent.children(recursive=True), parent]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


class Redis:
    def __init__(self, folder, *options):
        self.port = free_port()
        self.url = f"redis://:secret@127.0.0.1:{self.port}/0"
        command = [*redis_command(folder, self.port, "secret"), *map(str, options)]
        self.process = subprocess.Popen(command, cwd=folder)
        with redis.Redis.from_url(self.url) as client:
            eventually(client.ping, errors=[redis.ConnectionError])

    def stop(self):
        self.process.kill()
        self.process.wait()


class Relay(socketserver.ThreadingTCPServer):
    """One address for whichever loopback port is `target`, as a managed service's name is."""

    daemon_threads = True

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), None)
        self.target, self.port = target, self.server_address[1]
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def finish_request(self, near, _):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.target)) as far:
            while True:
                for source in select.select([near, far], [], [])[0]:
                    if not (chunk := source.recv(1 << 16)):
                        return
                    (far if source is near else near).sendall(chunk)

    def stop(self):
        self.shutdown()
        self.server_close()


def postgres_programs():
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    return next((Path(path).resolve().parent for path in found if path), None)


class Postgres:
    def __init__(self, *settings):
        self.programs, self.port, self.settings = postgres_programs(), free_port(), settings
        self.folder = Path(tempfile.mkdtemp(prefix="senserec-postgres-"))
        self.options = {
            "cwd": self.folder,
            "stdout": subprocess.DEVNULL,
            "stderr": subprocess.DEVNULL,
        }
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(self.folder, "nobody")
            self.options["user"] = "nobody"
        create = [self.programs / "initdb", "-D", self.folder, "-U", "senserec", "-A", "trust"]
        subprocess.run(
            [*create, "-E", "UTF8", "--locale=C", "--no-sync"], check=True, **self.options
        )
        self.start()

    def url(self, database):
        return f"postgresql://senserec@127.0.0.1:{self.port}/{database}"

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            return connection.execute(statement)

    def start(self):
        serve = [self.programs / "postgres", "-D", self.folder, "-p", str(self.port), "-k", ""]
        serve += ["-h", "127.0.0.1", "-N", "300", *self.settings]
        self.process = subprocess.Popen(serve, **self.options)

        def answers():
            # After a kill it refuses to start until the last of its old processes has gone.
            if self.process.poll() is not None:
                self.process = subprocess.Popen(serve, **self.options)
            return self.execute("SELECT 1")

        eventually(answers, errors=[psycopg.OperationalError])

    def kill(self):
        kill_tree(self.process.pid)
        self.process.wait()

    def new_database(self, copy_of="template1"):
        name = f"test_{uuid.uuid4().hex}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {copy_of.rpartition('/')[2]}")
        return self.url(name)

    def stop(self):
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()
        shutil.rmtree(self.folder)

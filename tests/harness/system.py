"""A real `senserec up`."""

import os
import signal
import subprocess
import sys
import uuid
from contextlib import contextmanager, nullcontext

import httpx
import psutil
from filelock import FileLock

from harness.servers import eventually, free_port
from senserec import Client
from senserec.runtime.folder import addresses
from senserec_cli.supervisor import worker_command

KEY = "the-admin-key-of-the-tests"
PATIENCE_MILLISECONDS = 60_000  # of a browser
START_SECONDS = 480  # the first start compiles the kernels, on cores that other tests share
SITE_PORT = free_port()  # of the one origin whose pages may call the shared system
SENSEREC = [sys.executable, "-m", "senserec_cli"]


def clean_environment(folder, **settings):
    """Nothing of the developer's own system, and no trace left for it."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("SENSEREC_")}
    own = {f"SENSEREC_{name.upper()}": str(value) for name, value in settings.items() if value}
    return (
        inherited
        | {"XDG_STATE_HOME": str(folder / "state"), "XDG_DATA_HOME": str(folder / "share")}
        | own
    )


class System:
    def __init__(self, folder, *arguments, port=None, program=SENSEREC, recommenders=1, **settings):
        """One recommender starts sooner than the usual number, which None asks for."""
        self.root, self.data, self.log = folder, folder / "data", folder / "up.log"
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = clean_environment(
            folder, **{"api_key": KEY, "log_level": "INFO", "flower_port": free_port()} | settings
        )
        command = [*program, "up", "--data", self.data, "--port", str(self.port)]
        command += ["--workers", f"recommender={recommenders}"] if recommenders else []
        command += arguments
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        self.http = httpx.Client(base_url=self.url, timeout=90, trust_env=False)
        self.wait_until_ready()
        self.settings = addresses(self.data)
        self.http.headers["Authorization"] = f"Bearer {self.settings['api_key']}"
        self.client = Client(self.url, self.settings["api_key"], retry_seconds=90)

    def wait_until_ready(self):
        def ready():
            assert self.process.poll() is None, self.log.read_text()
            return self.http.get("/health/ready").status_code == 200

        eventually(ready, START_SECONDS, errors=[httpx.TransportError])

    def collection(self, **settings):
        collection = self.client.collection(f"test-{uuid.uuid4().hex[:8]}")
        collection.configure(**settings)
        collection.path = f"/v1/collections/{collection.name}"
        return collection

    def finish(self, response):
        """The finished job of a 202."""
        assert response.status_code == 202, response.text
        return self.http.get(f"/v1/jobs/{response.json()['id']}?wait=60").json()

    def run(self, *arguments, **options):
        """A command of the command line, as a user beside this system would run it."""
        options = {
            "env": self.environment,
            "capture_output": True,
            "text": True,
            "timeout": 120,
        } | options
        return subprocess.run([*SENSEREC, *map(str, arguments)], **options)

    def children(self, *ending):
        """The launcher's children whose command lines end so."""
        found = []
        for child in psutil.Process(self.process.pid).children():
            try:
                line = child.cmdline()
            except psutil.NoSuchProcess:
                continue
            is_redis = ending == ("redis",) and line and "-server" in line[0]
            if is_redis or not ending or tuple(line[-len(ending) :]) == ending:
                found.append(child)
        return found

    def server(self):
        """The gateway's process that answers requests."""
        [gateway] = self.children("gateway")
        return max(gateway.children(), key=lambda process: process.memory_info().rss)

    @contextmanager
    def paused(self, service):
        """On SQLite, the worker is stopped while it cannot be holding the writers' lock."""
        line = worker_command(service)
        [worker] = self.children(*line[line.index("worker") :])
        file = self.settings["database_url"].partition("sqlite:///")[2]
        with FileLock(f"{file}.lock") if file else nullcontext():
            worker.suspend()
            eventually(lambda: worker.status() == psutil.STATUS_STOPPED)
        try:
            yield
        finally:
            worker.resume()

    def stop(self):
        self.http.close()
        self.client.close()
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(30)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

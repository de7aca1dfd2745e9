"""A real system with default settings, and light HTTP drivers for it."""

import asyncio
import subprocess
import time
from collections import Counter
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson
import psutil

from benchmarks.measuring import seconds
from harness.servers import eventually
from harness.system import KEY, SENSEREC, System

REQUEST_ROWS = 5_000
CONNECTIONS = 32


@contextmanager
def running(program=SENSEREC, recommenders=None, **settings):
    with (
        TemporaryDirectory() as folder,
        System(
            Path(folder), program=program, recommenders=recommenders, log_level=None, **settings
        ) as system,
    ):
        yield system


@contextmanager
def second_worker(system, lane):
    """Enter once it has joined the lane."""

    def joined():
        lanes = system.client.status()["lanes"]
        return any(each["name"] == lane and len(each["workers"]) == 2 for each in lanes)

    with subprocess.Popen([*SENSEREC, "worker", lane], env=system.environment) as worker:
        try:
            eventually(joined)
            yield psutil.Process(worker.pid)
        finally:
            worker.terminate()


def post(system, path, body, kind="application/json", verb="POST"):
    """On a connection of its own, as the least careful client would."""
    connection = HTTPConnection("127.0.0.1", system.port, timeout=120)
    payload = body if isinstance(body, bytes) else orjson.dumps(body)
    connection.request(
        verb, path, payload, {"Authorization": f"Bearer {KEY}", "Content-Type": kind}
    )
    response = connection.getresponse()
    answer = orjson.loads(response.read())
    connection.close()
    assert response.status < 300, answer
    return answer


def as_requests(rows, size=REQUEST_ROWS):
    """Encoded beforehand, so that making up the data is not timed."""
    rows = iter(rows)
    return list(iter(lambda: b"\n".join(map(orjson.dumps, islice(rows, size))), b""))


def submit(system, collection, kind, bodies, verb="POST"):
    return [
        post(system, f"{collection.path}/{kind}", body, "application/x-ndjson", verb)
        for body in bodies
    ]


def load(system, collection, kind, bodies, verb="POST"):
    """Seconds from the first request until a recommendation reflects the last."""

    def everything():
        for job in submit(system, collection, kind, bodies, verb):
            assert not system.client.jobs.wait(job)["rejected"]
        collection.recommend("nobody")

    return seconds(everything)


def sustained(server, path, bodies, duration, key_of=lambda body: KEY):
    """Requests a second over several kept-alive connections. `bodies` must not run out."""

    def request(body):
        content = orjson.dumps(body)
        head = f"POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {key_of(body)}\r\n"
        head += f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
        return head.encode() + content

    requests = map(request, bodies)

    async def connection(deadline):
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
        answered = 0
        while time.monotonic() < deadline:
            writer.write(next(requests))
            headers = (await reader.readuntil(b"\r\n\r\n")).lower()
            assert headers.startswith(b"http/1.1 200"), headers
            await reader.readexactly(int(headers.split(b"content-length:")[1].split()[0]))
            answered += 1
        writer.close()
        return answered

    async def together():
        deadline = time.monotonic() + duration
        return sum(await asyncio.gather(*(connection(deadline) for _ in range(CONNECTIONS))))

    start = time.monotonic()
    return asyncio.run(together()) / (time.monotonic() - start)


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def megabytes_by_process(system):
    """Proportional set sizes, in which a shared page counts once. Children count with parents."""

    def size(processes):
        return sum(process.memory_full_info().pss for process in processes) / 1e6

    sizes = Counter(launcher=size([psutil.Process(system.process.pid)]))
    for child in system.children():
        name = "redis" if "-server" in child.cmdline()[0] else child.cmdline()[-1]
        sizes[name] += size([child, *child.children(recursive=True)])
    return sizes


def disk_megabytes(system):
    size = 0
    for path in system.data.rglob("*"):
        with suppress(FileNotFoundError):  # a merge may remove it meanwhile
            size += path.stat().st_size
    return size / 1e6

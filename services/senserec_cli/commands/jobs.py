"""Following and steering jobs."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from senserec_cli.options import PATIENT_SECONDS, connect, json_option
from senserec_cli.tables import print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    from senserec.client.answers import Job

id_argument = click.argument("id")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def jobs(context: click.Context, as_json: bool) -> None:
    """List, follow, cancel and retry jobs."""
    if not context.invoked_subcommand:
        context.invoke(list_, as_json=as_json)


def _row(job: "Job") -> dict[str, Any]:
    return {
        "id": job["id"],
        "collection": job["collection"],
        "kind": job["kind"],
        "status": job["status"],
        "accepted": job["accepted"],
        "refused": job["rejected"],
        "created": f"{datetime.fromisoformat(job['created']).astimezone():%Y-%m-%d %H:%M:%S}",
    }


def _show(job: "Job", as_json: bool) -> None:
    if as_json:
        print_json(job)
        return
    for name, value in _row(job).items():
        say(f"{name:<11} {value}")
    if job["filename"]:
        say(f"{'file':<11} {job['filename']}")
    for stage in job["stages"]:
        say(f"{stage['name']:<11} {stage['done']:,} of {stage['total']:,}")
    if job["error"]:
        say(f"{'error':<11} {job['error']['detail']}")
    for error in job["errors"]:
        say(f"row {error['row']}: {error['reason']}")


@jobs.command("list")
@click.option("--collection", "-c", metavar="NAME", help="Only this collection's.")
@click.option("--status", type=click.Choice(["open", "succeeded", "failed"]))
@click.option("--kind", help="Such as reindex, or import for files and many rows.")
@click.option("--limit", "-n", type=click.IntRange(1), default=20, show_default=True)
@json_option
def list_(
    collection: str | None, status: str | None, kind: str | None, limit: int, as_json: bool
) -> None:
    """List jobs, newest first."""
    found = connect().jobs.recent(collection, status, limit, kind)
    if as_json:
        print_json({"items": found})
    else:
        print_table([_row(job) for job in found])


@jobs.command()
@id_argument
@json_option
def show(id: str, as_json: bool) -> None:
    """Show a job's stages and refused rows."""
    _show(connect().jobs.get(id), as_json)


@jobs.command()
@id_argument
@click.option("--timeout", type=click.FloatRange(0), default=float("inf"), metavar="SECONDS")
@json_option
def wait(id: str, timeout: float, as_json: bool) -> None:
    """Wait for a job. Exits 1 if it fails, or at the timeout."""
    from senserec.client.jobs import rows_done

    job = connect().jobs.get(id)
    with progress_bar("Waiting", job["stages"][0]["total"]) as advance:
        job = connect(PATIENT_SECONDS).jobs.wait(job, timeout, lambda now: advance(rows_done(now)))
    _show(job, as_json)


@jobs.command()
@id_argument
@json_option
def cancel(id: str, as_json: bool) -> None:
    """Stop a job. What it has done stays."""
    _show(connect().jobs.cancel(id), as_json)


@jobs.command()
@id_argument
@json_option
def retry(id: str, as_json: bool) -> None:
    """Do what is left of a failed or cancelled job."""
    _show(connect().jobs.retry(id), as_json)


COMMANDS = (jobs,)

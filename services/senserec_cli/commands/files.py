"""Import and export."""

import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import click

from senserec_cli.options import (
    PATIENT_SECONDS,
    ROWS_REFUSED,
    collection_option,
    connect,
    json_option,
    reader_options,
    settings_options,
    wait_option,
)
from senserec_cli.settings import settings_in, stored_settings
from senserec_cli.tables import counted, print_json, say

kind_argument = click.argument("kind", type=click.Choice(["documents", "ratings", "events"]))


@click.command("import")
@kind_argument
@click.argument("file", type=click.Path(exists=True, allow_dash=True, path_type=Path))
@click.option(
    "--collection",
    "-c",
    envvar="SENSEREC_COLLECTION",
    metavar="NAME",
    help="The collection, which is created if need be.",
)
@click.option("--dry-run", is_flag=True, help="Print the rows as read, and change nothing.")
@click.option("--merge", is_flag=True, help="Change only the given fields of stored documents.")
@click.option("--prune", is_flag=True, help="Delete the documents that FILE no longer has.")
@click.option("--force", is_flag=True, help="Go on although documents would lose text, or go.")
@wait_option
@json_option
@settings_options
@reader_options
def import_(
    kind: str,
    file: Path,
    collection: str | None,
    dry_run: bool,
    wait: bool,
    as_json: bool,
    settings_file: IO[bytes] | None,
    label: str | None,
    wsd: str | None,
    encoder: str | None,
    **options: Any,
) -> None:
    """Import documents, ratings or events from a file.

    FILE is CSV, TSV, JSON, JSON Lines, xlsx or Parquet, gzipped or not, or a folder of Markdown,
    HTML and text files. - is standard input.
    """
    if not (collection or dry_run):
        raise click.UsageError("Missing option '--collection' / '-c'.")
    from senserec_cli.importing import FileImport

    start = time.monotonic()
    given = settings_in(settings_file, label=label, wsd=wsd, encoder=encoder)
    adjusting = {name: options.pop(name) for name in ("slots", "scale", "like")}
    described = stored_settings(connect().collection(collection)) if collection else {}
    target = connect(PATIENT_SECONDS).collection(collection) if collection else None
    with ExitStack() as stack:
        work = FileImport(kind, target, described, given, adjusting)
        work.read(file, options, stack)
        written = work.print_rows() if dry_run else work.send(wait)
        if foreseen := work.foresee() if dry_run else {}:
            written["new"], written["changed"] = foreseen["new"], foreseen["changed"]
            written["unchanged"] = foreseen["unchanged"]
    rows = counted(written["accepted"], kind.removesuffix("s"))
    deleted = counted(written["deleted"], "document")
    effects = "{new:,} new, {changed:,} changed, {unchanged:,} unchanged".format(**written)
    if as_json:
        print_json(written | {"settings": work.settings.model_dump()}, err=dry_run)
    elif dry_run:
        pruning = f" Pruning would delete {deleted}." * bool(written["deleted"])
        rows += f": {effects}" * bool(foreseen)
        say(f"Read {rows}. Nothing was imported.{pruning}", err=True)
    elif wait:
        pruning = f" Deleted {deleted}." * bool(written["deleted"])
        seconds = time.monotonic() - start
        say(f"Imported {rows} into {collection} in {seconds:.1f} s: {effects}.{pruning}")
    else:
        say(f"Queued {rows} for {collection}. Follow them with `senserec jobs list`.")
    if not as_json:
        work.say_refusals(written)
    if written["rejected"]:
        sys.exit(ROWS_REFUSED)


@click.command()
@kind_argument
@collection_option
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "csv"]),
    help="[default: csv for an output named *.csv, else jsonl]",
)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="A file to write instead of standard output.",
)
def export(kind: str, collection: str, form: str | None, output: Path | None) -> None:
    """Print all documents, ratings or events, in a form that import reads back."""
    import orjson

    suffix = output.suffix.lower() if output else ""
    if not form and suffix in (".xlsx", ".tsv", ".gz"):
        raise click.UsageError("Export writes JSON Lines or CSV. Name the file *.jsonl or *.csv.")
    connect().collection(collection).describe()  # a mistake must not empty the output file
    source = connect(PATIENT_SECONDS).collection(collection)
    rows = source.events(order="oldest") if kind == "events" else getattr(source, kind)()
    with ExitStack() as stack:
        out: Any = stack.enter_context(output.open("w")) if output else sys.stdout
        out.reconfigure(encoding="utf-8", newline="")
        if form == "csv" or (not form and suffix == ".csv"):
            from senserec.reading.exports import write_csv

            write_csv(rows, kind, out)
        else:
            out.buffer.writelines(orjson.dumps(row) + b"\n" for row in rows)


COMMANDS = (import_, export)

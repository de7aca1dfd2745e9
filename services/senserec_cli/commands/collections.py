"""Collections and their settings."""

from typing import IO, Any

import click

from senserec_cli.options import connect, json_option, settings_options, wait_option
from senserec_cli.settings import adjustments, say_scale, say_slots, settings_in, stored_settings
from senserec_cli.tables import counted, print_json, print_table, say


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def collections(context: click.Context, as_json: bool) -> None:
    """List, set up, train and delete collections."""
    if not context.invoked_subcommand:
        context.invoke(list_, as_json=as_json)


@collections.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the collections."""
    found = connect().collections()
    if as_json:
        print_json({"items": found})
    else:
        print_table(
            [{"name": c["name"]} | c["counts"] | {"slots": ", ".join(c["slots"])} for c in found]
        )


def _contents(collection: dict[str, Any]) -> str:
    return ", ".join(counted(n, name.removesuffix("s")) for name, n in collection["counts"].items())


def _show(collection: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(collection)
        return
    say(f"{collection['name']}: {_contents(collection)}.")
    say_slots(collection)
    say_scale(collection)
    say(f"Label: {collection['label'] or 'none'}. Disambiguator: {collection['wsd']}.")
    if encoder := collection.get("encoder"):
        say(f"Encoder: {encoder}.")
    if language := collection.get("language"):
        say(f"Language: {language}.")
    for name, what in (("synonyms", "Groups of synonyms"), ("concepts", "Concepts of its own")):
        if own := collection.get(name):
            say(f"{what}: {len(own):,}. --json lists them.")
    if pool := collection.get("pool"):
        say(f"Served by the pool {pool}.")
    if collection["reindexing"]:
        say("It is being indexed again. The old index serves until that is done.")


@collections.command()
@click.argument("name")
@json_option
def show(name: str, as_json: bool) -> None:
    """Show a collection's settings and counts."""
    _show(connect().collection(name).describe(), as_json)


@collections.command()
@click.argument("name")
@settings_options
@click.option("--pool", metavar="NAME", help='The pool of recommenders to serve it; "" for none.')
@click.option("--language", metavar="CODE", help='Of all text, such as de; "" detects it.')
@click.option(
    "--synonyms",
    multiple=True,
    metavar="WORD,WORD",
    help='A group, such as k8s,kubernetes. Repeatable; replaces all, and "" clears.',
)
@json_option
def configure(
    name: str,
    settings_file: IO[bytes] | None,
    label: str | None,
    wsd: str | None,
    encoder: str | None,
    pool: str | None,
    language: str | None,
    synonyms: tuple[str, ...],
    as_json: bool,
    **adjusting: Any,
) -> None:
    """Create a collection, or change the settings given."""
    collection = connect().collection(name)
    given = settings_in(settings_file, label=label, wsd=wsd, encoder=encoder)
    if pool is not None:
        given["pool"] = pool or None
    if language is not None:
        given["language"] = language or None
    if synonyms:
        given["synonyms"] = [[*map(str.strip, group.split(","))] for group in synonyms if group]
    given |= adjustments(stored_settings(collection) | given, **adjusting)
    _show(collection.configure(**given), as_json)


collections.add_command(configure, "create")


@collections.command()
@click.argument("name")
@wait_option
@json_option
def train(name: str, wait: bool, as_json: bool) -> None:
    """Bring the collection-wide models up to date now."""
    job = connect().collection(name).train(wait)
    if as_json:
        print_json(job)
    else:
        say(f"Trained {name}." if wait else f"Training {name} in job {job['id']}.")


@collections.command()
@click.argument("name")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def delete(name: str, yes: bool) -> None:
    """Delete a collection with all that it holds. Its keys end with it."""
    collection = (client := connect()).collection(name)
    keys = sum(name in key["collections"] for key in client.keys())  # noqa: SIM118
    if not yes:
        question = f"Delete {name}, with {_contents(collection.describe())}?"
        question += f" {counted(keys, 'key')} will no longer open that name." * bool(keys)
        click.confirm(question, abort=True, err=True)
    collection.delete()
    say(f"Deleted {name}." + f" It is taken out of {counted(keys, 'key')}." * bool(keys))


COMMANDS = (collections,)

"""Keys, and tokens for pages."""

from typing import Any

import click

from senserec_cli.conditions import parse_filter
from senserec_cli.options import collection_option, connect, json_option, together
from senserec_cli.tables import print_json, print_table

scope_options = together(
    click.option(
        "--filter",
        "clause",
        multiple=True,
        callback=parse_filter,
        metavar="CONDITION",
        help="The documents that a page may see, as in published=true. Repeatable.",
    ),
    click.option(
        "--field",
        "fields",
        multiple=True,
        metavar="NAME",
        help="A field that a page may see; * is all. Repeatable.  [default: titles]",
    ),
    click.option(
        "--searchable",
        multiple=True,
        metavar="SLOT",
        help="A slot that a page may search but not see; * is all. Repeatable.",
    ),
)


@click.group()
def keys() -> None:
    """Make, list and revoke keys for named collections."""


@keys.command("create")
@click.option(
    "--role",
    type=click.Choice(["read", "feedback", "write", "public"]),
    required=True,
    help="Only a public key is fit for a web page, and only it takes the options for one.",
)
@click.option("--collection", "-c", "collections", multiple=True, required=True)
@click.option("--name", help="What the key is for.")
@scope_options
@json_option
def create_key(
    role: str,
    collections: tuple[str, ...],
    name: str | None,
    clause: Any,
    fields: tuple[str, ...],
    searchable: tuple[str, ...],
    as_json: bool,
) -> None:
    """Print a new key, this once."""
    key = connect(0).create_key(role, collections, name, clause, fields or None, searchable or None)
    if as_json:
        print_json(key)
    else:
        click.echo(key["key"])


@keys.command("list")
@json_option
def list_keys(as_json: bool) -> None:
    """List the keys, without their secrets."""
    found = connect(0).keys()
    if as_json:
        print_json(found)
    else:
        print_table(
            [
                {name: key[name] for name in ("id", "name", "role")}
                | {"collections": ", ".join(key["collections"])}
                | {"fields": ", ".join(key["scope"]["fields"]) if key["scope"] else ""}
                for key in found
            ]
        )


@keys.command("current")
@json_option
def current_key(as_json: bool) -> None:
    """Show the role and the collections of the key in use."""
    key = connect(0).current_key()
    if as_json:
        print_json(key)
    else:
        print_table(
            [{"role": key["role"], "collections": ", ".join(key["collections"] or ["all"])}]
        )


@keys.command("revoke")
@click.argument("id")
def revoke_key(id: str) -> None:
    """Revoke the key with this id, and the tokens that it has made."""
    connect(0).revoke_key(id)


@click.command()
@click.argument("user", required=False)
@collection_option
@scope_options
@click.option("--expires-in", type=int, metavar="SECONDS", help="[default: 3600]")
def token(
    user: str | None,
    collection: str,
    clause: Any,
    fields: tuple[str, ...],
    searchable: tuple[str, ...],
    expires_in: int | None,
) -> None:
    """Print a token for a page that USER sees, or an anonymous visitor."""
    chosen = connect().collection(collection)
    click.echo(chosen.create_token(user, clause, fields or None, expires_in, searchable or None))


COMMANDS = keys, token

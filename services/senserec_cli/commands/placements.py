"""Placements, and what came of their answers."""

import json
from typing import Any

import click

from senserec_cli.conditions import parse_filter, parse_json, rules_options
from senserec_cli.options import collection_option, connect, json_option
from senserec_cli.tables import print_json, print_table, say

Json = dict[str, Any]


def _show(stored: Json, as_json: bool) -> None:
    if as_json:
        print_json(stored)
    else:
        print_table([{"placement": name, "options": json.dumps(stored[name])} for name in stored])


@click.group()
def placements() -> None:
    """Store a list's filter, rules and method under a name."""


@placements.command("list")
@collection_option
@json_option
def list_(collection: str, as_json: bool) -> None:
    """List the stored placements."""
    _show(connect().collection(collection).describe().get("placements", {}), as_json)


@placements.command("set")
@click.argument("name")
@collection_option
@click.option(
    "--filter", multiple=True, metavar="CONDITION", callback=parse_filter, help="Repeatable."
)
@rules_options
@click.option("--method", metavar="NAME", help="A method other than the default.")
@click.option("--diversity", type=click.FloatRange(0, 1), help="Trade score for variety.")
@click.option("--sort", multiple=True, metavar="FIELD:ORDER", help="For a search. Repeatable.")
@click.option("--half-life-hours", type=float, help="For what is trending.")
@click.option(
    "--split",
    metavar="JSON",
    callback=parse_json,
    help="""Options that half of the users get instead, such as '{"method": "itr"}'.""",
)
@json_option
def set_(name: str, collection: str, as_json: bool, **options: Any) -> None:
    """Store the placement NAME, in place of any of that name."""
    source = connect().collection(collection)
    source.describe()  # a misspelt name is an error, not a new collection
    options["sort"] = [*options["sort"]] or None
    _show(source.configure(placements={name: options})["placements"], as_json)


@placements.command()
@click.argument("name")
@collection_option
def delete(name: str, collection: str) -> None:
    """Remove the placement NAME. Its insights stay."""
    source = connect().collection(collection)
    if name not in source.describe().get("placements", {}):
        raise click.ClickException(f"There is no placement {name!r}.")
    source.configure(placements={name: None})
    say(f"Deleted {name}.")


def _row(figures: Json) -> Json:
    low, high = figures["click_rate_interval"]
    row: Json = {name: figures[name] for name in ("placement", "day", "side") if name in figures}
    row |= {"answers": figures["answers"], "clicks": figures["clicks"]}
    row["click rate"] = f"{figures['click_rate']:.1%} ({low:.1%} to {high:.1%})"
    row |= {"purchases": figures["purchases"], "value": f"{figures['value']:,.2f}"}
    return row | ({"coverage": f"{figures['coverage']:.1%}"} if "coverage" in figures else {})


def _verdict(test: Json | None) -> str:
    if test is None:
        return "too few users or events to tell"
    low, high = (f"{100 * bound:+.1f}" for bound in test["interval"])
    chance = "beyond chance" if test["beyond_chance"] else "which may be chance"
    return f"b differs by {100 * test['difference']:+.1f} points ({low} to {high}), {chance}"


@click.command()
@collection_option
@click.option("--days", type=click.IntRange(1), help="The last so many. [default: 30]")
@click.option("--placement", metavar="NAME", help="Only this one.")
@click.option("--daily", is_flag=True, help="A row for each day.")
@click.option("--limit", "-n", type=click.IntRange(1), help="How many searches of each kind.")
@json_option
def insights(collection: str, daily: bool, as_json: bool, **options: Any) -> None:
    """Answers, clicks and purchases by placement, and the commonest searches."""
    found = connect().collection(collection).insights(**options)
    if as_json:
        print_json(found)
        return
    print_table([_row(each) for each in found["items" if daily else "placements"]])
    for each in found["placements"]:
        if split := each.get("split"):
            sides = [_row({"side": side} | split[side]) for side in "ab"]
            print_table(sides, f"The split of {each['placement']}")
            say(f"Click rate: {_verdict(split['click_rate'])}.")
            say(f"Purchase rate: {_verdict(split['purchase_rate'])}.")
    for name in ("searches", "searches_without_results"):
        if found[name]:
            print_table(found[name], name.replace("_", " ").capitalize())


COMMANDS = (placements, insights)

"""Asking a collection, and telling it of a user."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import click

from senserec.errors import Problem
from senserec_cli.conditions import parse_filter, rules_options
from senserec_cli.options import (
    collection_option,
    connect,
    json_option,
    pairs_option,
    reader_options,
    together,
)
from senserec_cli.showing import Titles, show_profile, show_ranking, stated_concept
from senserec_cli.tables import counted, print_json, print_table, say

limit_option = click.option(
    "--limit", "-n", type=click.IntRange(1), default=10, show_default=True, help="How many."
)
method_option = click.option("--method", metavar="NAME", help="A method other than the default.")
field_option = click.option(
    "--field", "fields", multiple=True, metavar="NAME", help="Show this field too. Repeatable."
)
selection_options = together(
    collection_option,
    limit_option,
    click.option("--offset", type=click.IntRange(0), default=0, help="Skip this many."),
    click.option(
        "--filter",
        multiple=True,
        metavar="CONDITION",
        callback=parse_filter,
        help="Such as genre=Comedy or 'year>=1990', or JSON. All must hold. Repeatable.",
    ),
    rules_options,
    click.option("--placement", metavar="NAME", help="Take this placement's stored options."),
    field_option,
    json_option,
)


def _sent_ratings(rated: dict[str, str]) -> list[dict[str, Any]] | None:
    try:
        return [{"document": id, "rating": float(value)} for id, value in rated.items()] or None
    except ValueError:
        raise click.BadParameter("a rating must be a number.", param_hint="--rated") from None


@click.command()
@click.argument("user", required=False)
@selection_options
@pairs_option("--rated", metavar="ID=RATING", help="A rating for this request only. Repeatable.")
@click.option("--interests", metavar="TEXT", help="Interests for this request only.")
@click.option("--diversity", type=click.FloatRange(0, 1), help="Trade score for variety.")
@click.option("--novelty", type=click.FloatRange(0, 1), help="Hold back the most taken.")
@click.option("--repeats", is_flag=True, help="Offer what the user has taken before, too.")
@method_option
@click.option("--all-users", is_flag=True, help="Print JSON Lines, one line for each user.")
def recommend(
    user: str | None,
    collection: str,
    fields: tuple[str, ...],
    as_json: bool,
    rated: dict[str, str],
    interests: str | None,
    all_users: bool,
    **options: Any,
) -> None:
    """What to show USER next, and why.

    Without USER, describe a visitor with --rated or --interests.
    """
    if all_users == bool(user or rated or interests):
        raise click.UsageError("Give a USER, --rated or --interests, or else --all-users.")
    source = connect().collection(collection)
    if all_users:
        for result in source.recommend_batch(fields=[*fields] or None, **options):
            print_json(result, indent=None)
        return
    options["ratings"] = _sent_ratings(rated)
    options["preferences"] = {"interests": interests} if interests else None
    if user and not as_json:
        try:
            source.user(user)
        except Problem as problem:
            if problem.code != "user_not_found":
                raise
            say(f"Nothing is stored about the user {user!r}.", err=True)
    show_ranking(source, partial(source.recommend, user, **options), fields, as_json)


@click.command()
@click.argument("documents", nargs=-1, required=True)
@selection_options
def related(
    documents: tuple[str, ...],
    collection: str,
    fields: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """What is taken with or after the documents whose ids are given."""
    source = connect().collection(collection)
    show_ranking(source, partial(source.related, documents, **options), fields, as_json)


@click.command()
@click.argument("document")
@selection_options
def similar(
    document: str, collection: str, fields: tuple[str, ...], as_json: bool, **options: Any
) -> None:
    """The documents most like the one whose id is DOCUMENT."""
    source = connect().collection(collection)
    show_ranking(source, partial(source.similar, document, **options), fields, as_json)


def _numbers(_: click.Context, __: click.Parameter, given: str | None) -> list[float] | None:
    try:
        return None if given is None else [*map(float, given.strip("[] ").split(","))]
    except ValueError:
        raise click.BadParameter("must be numbers with commas between them.") from None


@click.command()
@click.argument("query", nargs=-1)
@selection_options
@click.option("--vector", callback=_numbers, metavar="N,N", help="To compare with the vector slot.")
@click.option("--user", help="Lean the results to this user's profile.")
@pairs_option(
    "--sense", "senses", metavar="WORD=SYNSET", help="Such as bank=bank.n.01. Repeatable."
)
@click.option(
    "--facet", "facets", multiple=True, metavar="FIELD", help="Count its values. Repeatable."
)
@click.option(
    "--sort", multiple=True, metavar="FIELD:ORDER", help="Such as price:desc. Repeatable."
)
@method_option
def search(
    query: tuple[str, ...], collection: str, fields: tuple[str, ...], as_json: bool, **options: Any
) -> None:
    """Find documents by the words of QUERY and their meaning.

    It may have phrases and words to rule out: '"blue whale" -toy'.
    """
    options |= {name: [*options[name]] or None for name in ("facets", "sort")}
    if not query and options["vector"] is None:
        raise click.UsageError("Missing argument 'QUERY...'.")
    source = connect().collection(collection)
    ask = partial(source.search, " ".join(query), highlight=as_json, **options)
    show_ranking(source, ask, fields, as_json)


def _documents_in(path: Path, options: dict[str, Any]) -> list[dict[str, Any]]:
    from senserec.evaluation.inputs import read_rows

    rows = read_rows(path, "documents", options)
    for number, row in rows:
        if not isinstance(row, dict):
            reason = row if isinstance(row, ValueError) else "a row must be a JSON object"
            raise Problem("bad_row", f"{path}, line {number}: {reason}.")
    return [row for _, row in rows]


@click.command()
@click.argument("texts", metavar="[TEXT]...", nargs=-1)
@collection_option
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file of documents, as for import.",
)
@method_option
@json_option
@reader_options
def categorize(
    texts: tuple[str, ...],
    collection: str,
    file: Path | None,
    method: str | None,
    as_json: bool,
    **reader: Any,
) -> None:
    """Give each TEXT, or each document of a file, one of the collection's labels."""
    if bool(texts) == bool(file):
        raise click.UsageError("Give TEXT or --file.")
    source = connect().collection(collection)
    documents = _documents_in(file, reader) if file else []
    if texts:
        slots = source.describe()["slots"]
        prose = [field for field in slots if slots[field] == "text"] or [*slots] or ["text"]
        documents = [dict.fromkeys(prose, text) for text in texts]
    items = source.categorize(documents, method=method)
    named = [{"id": document["id"]} if "id" in document else {} for document in documents]
    if as_json:
        print_json({"items": [id | item for id, item in zip(named, items, strict=True)]})
        return
    titles = Titles(source)
    print_table(
        [
            id
            | {"document": titles.among(document)}
            | {"label": item["label"], "confidence": item["confidence"]}
            | {"because of": ", ".join(concept["label"] for concept in item["concepts"])}
            for id, document, item in zip(named, documents, items, strict=True)
        ]
    )


@click.command()
@click.argument("topic", type=click.IntRange(0), required=False)
@collection_option
@limit_option
@field_option
@json_option
def topics(
    topic: int | None, collection: str, limit: int, fields: tuple[str, ...], as_json: bool
) -> None:
    """List the collection's topics, or the documents of TOPIC."""
    source = connect().collection(collection)
    if topic is not None:
        show_ranking(source, partial(source.topic, topic, limit), fields, as_json)
        return
    found = source.topics(limit, documents=3)
    if as_json:
        print_json({"items": found})
        return
    titles = Titles(source)
    print_table(
        [
            {"topic": one["id"], "about": one["name"], "documents": one["size"]}
            | {"such as": "; ".join(map(titles.of, one["documents"]))}
            for one in found
        ]
    )
    if not found:
        say(f"Topics come with training: senserec collections train {collection}", err=True)


@click.command(context_settings={"ignore_unknown_options": True})  # so that -1 is a rating
@click.argument("user")
@click.argument("document")
@click.argument("rating", type=float, required=False)
@collection_option
@click.option("--delete", is_flag=True, help="Take the rating back.")
@json_option
def rate(
    user: str, document: str, rating: float | None, collection: str, delete: bool, as_json: bool
) -> None:
    """Record USER's RATING of DOCUMENT. Without a rating, it is a view."""
    if delete and rating is not None:
        raise click.UsageError("--delete takes no RATING.")
    source = connect().collection(collection)
    job = source.delete_rating(user, document) if delete else source.rate(user, document, rating)
    if as_json:
        print_json(job)
        return
    title = f"{document}, which is not in the collection yet"
    with suppress(Problem):
        title = Titles(source).among(source.document(document)) or document
    did = "viewed" if rating is None else f"gave {rating:g} to"
    say(f"{user} {'has no rating of' if delete else did} {title}.")


@click.command()
@click.argument("user")
@collection_option
@limit_option
@json_option
def ratings(user: str, collection: str, limit: int, as_json: bool) -> None:
    """List USER's ratings and views, newest first."""
    source = connect().collection(collection)
    found = source.latest_ratings(user, limit)
    if as_json:
        print_json({"items": found})
        return
    titles = Titles(source)
    print_table(
        [
            {"id": row["document"], "title": titles.of(row["document"])}
            | {"rating": f"{row['rating']:g}" if "rating" in row else "viewed"}
            for row in found
        ]
    )


@click.command()
@click.argument("user")
@collection_option
@click.option("--boost", multiple=True, metavar="CONCEPT", help="Show more of it. Repeatable.")
@click.option("--mute", multiple=True, metavar="CONCEPT", help="Show none of it. Repeatable.")
@click.option("--forget", multiple=True, metavar="CONCEPT", help="Undo a boost or a mute.")
@click.option("--interests", metavar="TEXT", help="Replace the stated interests; '' clears them.")
@limit_option
@method_option
@json_option
def profile(
    user: str, collection: str, limit: int, method: str | None, as_json: bool, **changes: Any
) -> None:
    """Show what USER likes and dislikes, or steer it.

    A CONCEPT is a tag, a word, or a synset such as dog.n.01. Where a tag is spelled like the
    word that you mean, write word:war.
    """
    source = connect().collection(collection)
    if any(changes.values()) or changes["interests"] is not None:
        source.adjust_preferences(user, **changes)
    source.user(user)  # a misspelt name is an error, not an empty profile
    found = source.profile(user, limit=limit, method=method)
    if as_json:
        print_json(found)
        return
    say(f"{user} has {counted(found['ratings'], 'rating')}.")
    if interests := found["preferences"].get("interests"):
        say(f"Interests: {interests}")
    for name in ("boost", "mute"):
        if stated := found[f"{name}s"]:
            say(f"{name.capitalize()}: {', '.join(map(stated_concept, stated))}")
    show_profile(found)


COMMANDS = (recommend, related, similar, search, categorize, topics, rate, ratings, profile)

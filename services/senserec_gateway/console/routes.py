"""What the console adds to the API."""

from typing import Any

from pydantic import Field

from senserec import limits
from senserec.api.fields import Id, Strict
from senserec.errors import Problem
from senserec.events import DEFAULT_WEIGHTS
from senserec.terms.languages import LANGUAGES
from senserec.wsd.methods import BUILT_IN, WSD_SETTINGS
from senserec_gateway.access import caller, needs
from senserec_gateway.console import sessions
from senserec_gateway.shapes import Items, Open, blueprint

routes = blueprint("console", "/v1")


class Synsets(Strict):
    synsets: list[Id] = Field(max_length=limits.PAGE, examples=[["bank.n.01"]])


@routes.post("/tickets", responses={201: Open})
def create_ticket() -> tuple[dict[str, Any], int]:
    """Make a ticket. The link `/#ticket=TICKET` signs in to the console once, as the admin."""
    if caller().in_session:
        raise Problem("forbidden", "A session may not prolong itself. Use the API key.", 403)
    return {"ticket": sessions.issue_ticket(), "expires_in": sessions.TICKET_SECONDS}, 201


@routes.get("/choices", responses={200: Open})
@needs("read")
def choices() -> dict[str, Any]:
    """The disambiguators, the languages, and the types of event that need no setting."""
    return {
        "wsd": WSD_SETTINGS,
        "built_in_wsd": BUILT_IN,
        "languages": LANGUAGES,
        "events": DEFAULT_WEIGHTS,
    }


@routes.post("/synsets", responses={200: Items})
@needs("read")
def describe_synsets(body: Synsets) -> dict[str, Any]:
    """The synonyms and the broader term of each synset. Unknown ones are left out."""
    # A gateway that is never asked need not load the language pack.
    from senserec.explain.concepts import describe_synset
    from senserec.lexicon import load_pack

    known = [name for name in body.synsets if load_pack().synset_id(name) >= 0]
    return {"items": [describe_synset(name) for name in known]}

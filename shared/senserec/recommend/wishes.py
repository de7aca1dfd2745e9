"""Stated interests, cut into what is wanted and what is not."""

import re
from typing import NamedTuple

from senserec.recommend.negations import with_english_joints
from senserec.terms.languages import ENGLISH

_CLAUSE_END = re.compile(r"[;!?\n]|\.(?!\w)(?<!\b\w\.)|\s[-–—]\s|\b(?:but|though|however)\b", re.I)
_NEGATION = re.compile(
    r"""\b(?: no(?![-.]|\s+\d) | not(?!\s+(?:only|just)\b) | never | none | nothing | neither
    | without | except | excluding | avoid | hates? | dislikes? | less | fewer | cannot
    | (?:tired|sick)\s+of | \w+n['’]t | dont )\b""",
    re.I | re.X,
)
# Before the clauses are cut: "anything but" turns what follows, and "nothing but" does not.
_TURNS = (
    (re.compile(r"\b(?:anything|everything|all)\s+but\b", re.I), "; no"),
    (re.compile(r"\b(?:nothing\s+but|(?:don['’]?t|do\s+not)\s+mind)\b", re.I), ";"),
)
_ITEM_END = re.compile(r"(,|\b(?:and|or|nor)\b)", re.I)
_WANTS = re.compile(r"\b(?:i|we|please|more|only|just|rather|instead|prefer|love)\b", re.I)
LONGEST_LIST = 20  # items


class Wish(NamedTuple):
    text: str  # as the user wrote it
    wanted: bool


def _in_clause(clause: str) -> list[Wish]:
    """A negation reaches along a list, as in "no horror, war or crime", but in "no horror,
    comedies" it ends at the comma."""
    pieces = _ITEM_END.split(clause)
    items, joints = pieces[::2], ["", *map(str.lower, pieces[1::2])]
    wishes, wanted = [], True
    for place, item in enumerate(items):
        closing = next(
            (joint for joint in joints[place : place + LONGEST_LIST] if joint != ","), ""
        )
        goes_on = joints[place] != "," or closing in ("or", "nor")
        wanted = wanted or not goes_on or bool(_WANTS.search(item))
        before, *after = _NEGATION.split(item, maxsplit=1)
        if after:
            wishes += [Wish(before, True), Wish(_NEGATION.sub("", after[0]), wanted := False)]
        else:
            wishes.append(Wish(item, wanted))
    return wishes


def read_wishes(interests: str, language: str = ENGLISH) -> list[Wish]:
    interests = with_english_joints(interests, language)
    for pattern, replacement in _TURNS:
        interests = pattern.sub(replacement, interests)
    wishes = [wish for clause in _CLAUSE_END.split(interests) for wish in _in_clause(clause)]
    tidy = (Wish(" ".join(text.split()).strip(":()“”\"'"), wanted) for text, wanted in wishes)
    return [wish for wish in dict.fromkeys(tidy) if wish.text]

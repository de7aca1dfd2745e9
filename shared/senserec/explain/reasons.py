"""A score's causes, as people are shown them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from senserec.explain import evidence
from senserec.explain.evidence import CONCEPTS, DIGITS, SPELLED
from senserec.explain.naming import Names
from senserec.explain.sentences import sentence
from senserec.index.titles import title_slot
from senserec.recommend.interface import Attribution
from senserec.recommend.preferences import Cause, Stated
from senserec.terms.features import GROUPS, slot_of

Json = dict[str, Any]

NAMED = 2  # concepts or statements, in a sentence
FAINT = 10.0**-DIGITS
KEPT_TITLES = 50_000


class Reader(NamedTuple):
    """Whom reasons are for. Arrays line up with the history."""

    rows: np.ndarray
    stances: np.ndarray  # int8: 1 for a like or a view, -1 for a dislike, 0 for neither
    entry: Callable[[int], Json]  # describes an entry, as `{id, rating}`
    # The code of a reason that names an entry, given that and the item's `parts`.
    code: Callable[[int, dict[str, float]], str]
    stated: Stated | None = None


class Disclosure(NamedTuple):
    """What reasons may reveal. None stands for all."""

    rows: np.ndarray | None = None  # a mask of the documents that may be named
    slots: Collection[str] | None = None  # those whose concepts, weights and titles may be shown


EVERYTHING = Disclosure()


@lru_cache(maxsize=64)
def _groups_of(slots: tuple[bool, ...]) -> np.ndarray:
    """From a mask of slots to the mask of their groups."""
    return np.isin(slot_of(np.arange(GROUPS)), np.flatnonzero(slots))


class Explainer:
    def __init__(self, names: Names, slots: Mapping[str, str]) -> None:
        self.index, self.slots, self.names = names.index, list(slots), names
        self._title_slot = title_slot(slots)
        self._most_having = self.names.most_having * self.names.in_reasons
        self._titles: dict[int, str | None] = {}

    def _title(self, row: int) -> str | None:
        if len(self._titles) > KEPT_TITLES:
            self._titles = {}
        title = self._titles[row] = self.index.title(row) or None
        return title

    def _evidence(self, found: Attribution, reader: Reader, shown: Disclosure) -> tuple:
        index, vocabulary, counts = self.index, self.index.vocabulary, found.counts
        stances, most_having = reader.stances, self._most_having
        if shown.rows is not None:
            stances = stances * shown.rows[reader.rows]
        if shown.slots is not None:
            most_having = most_having * _groups_of(
                tuple(name in shown.slots for name in self.slots)
            )
        parts = vocabulary.groups, len(self.slots), found.other_users, found.baseline
        sums = evidence.sum_parts(counts.columns, counts.bounds, found.cells, *parts)
        sources = evidence.find_sources(found.documents, stances)
        given = *counts, found.cells, *sources, reader.rows, index.cells, index.starts
        known = vocabulary.groups, vocabulary.frequency, most_having, self.names.links
        named, amounts, unread = evidence.find_shared(*given, *known)
        if len(unread):
            self.names.read(unread.tolist())
            named, amounts, _ = evidence.find_shared(*given, *known)
        return sums, *sources, named, amounts

    def explain(
        self,
        rows: np.ndarray,
        found: Attribution,
        reader: Reader,
        gains: np.ndarray | None = None,
        otherwise: Callable[[int, dict[str, float]], str] = lambda row, parts: "general",
        shown: Disclosure = EVERYTHING,
    ) -> list[Json]:
        """`parts` add up to the score, and `slots` to its `content` and `preferences` parts.

        `gains` are the rows' gains for recency. `otherwise` gives the code for a row, with its
        `parts`, when nothing of the reader's own speaks for it.
        """
        columns = (each.tolist() for each in (rows, *self._evidence(found, reader, shown)))
        recency = [0.0] * len(rows) if gains is None else gains.astype(float).round(DIGITS).tolist()
        causes = reader.stated.causes_of(rows) if reader.stated else [()] * len(rows)
        titled = shown.slots is None or self._title_slot in shown.slots
        muted = reader.stated.muted_labels if reader.stated else ()
        written = reader.stated.interests if reader.stated else ""
        titles, history, names, informed = self._titles, reader.rows, self.names, len(reader.rows)
        explained, entries = [], dict[int, Json]()
        for row, sums, sources, owed, named, amounts, recent, stated in zip(
            *columns, recency, causes, strict=True
        ):
            content, other_users, baseline = sums[-3:]
            parts = {
                "content": content,
                "other_users": other_users,
                "preferences": 0.0,
                "recency": recent,
                "baseline": baseline,
            }
            slots = {}
            for place, name in enumerate(self.slots):
                if sums[place]:
                    slots[name] = sums[place]

            documents = []
            for place, source in enumerate(sources):
                if source < 0:
                    break
                if (entry := entries.get(source)) is None:
                    entry, at = reader.entry(source), history.item(source)
                    entry["title"] = (titles.get(at) or self._title(at)) if titled else None
                    entries[source] = entry
                documents.append(document := entry.copy())
                document["weight"] = owed[place]

            concepts, labels, said = [], [], []
            for place, flagged in enumerate(named):
                if flagged < 0:
                    break
                concept = (names.words if flagged & SPELLED else names.concepts)[flagged >> 1]
                if (label := concept["label"].lower()) not in labels and label not in muted:
                    labels.append(label)
                    concepts.append(concept := concept.copy())
                    concept["weight"] = amounts[place]
                    # A sense that the two spell differently would puzzle whoever looks for it.
                    if flagged & SPELLED or concept["kind"] != "sense":
                        said.append(concept["label"])

            code = None
            if stated:
                code, values = _add_stated(stated, parts, slots, concepts, shown.slots, written)
            if code is None and owed[0] > 0 and content + other_users > 0:
                first = documents[0]
                code = reader.code(sources[0], parts)
                values = {
                    "document": first["id"],
                    "title": first["title"],
                    "concepts": said[:NAMED],
                }
            elif code is None:
                code, values = otherwise(row, parts), {}
            if shown.slots is not None:
                slots = {name: weight for name, weight in slots.items() if name in shown.slots}
            explained.append(
                {
                    "summary": sentence(code, values),
                    "code": code,
                    "values": values,
                    "basis": _basis(parts, informed),
                    "concepts": concepts,
                    "slots": slots,
                    "documents": documents,
                    "parts": parts,
                }
            )
        return explained


def _add_stated(
    stated: Sequence[tuple[Cause, float]],
    parts: dict[str, float],
    slots: dict[str, float],
    concepts: list[Json],
    shown: Collection[str] | None,
    written: str,
) -> tuple[str | None, Json]:
    """Add what was stated to an item's parts, slots and concepts, and say which of it leads."""
    parts["preferences"] = total = round(sum(weight for _, weight in stated), DIGITS)
    merged: dict[str, Json] = {}
    told = []
    for cause, weight in sorted(stated, key=lambda pair: -abs(pair[1])):
        slot, name = cause.concept["slot"], cause.concept["concept"]
        slots[slot] = round(slots.get(slot, 0) + weight, DIGITS)
        if shown is None or slot in shown:
            concept = merged.setdefault(name, {**cause.concept, "weight": 0})
            concept["weight"] = round(concept["weight"] + weight, DIGITS)
            told += [cause] if weight * total > 0 else []
    labels = {concept["label"].lower() for concept in merged.values()}
    others = [concept for concept in concepts if concept["label"].lower() not in labels]
    concepts[:] = [*merged.values(), *others][:CONCEPTS]
    if not told:
        return None, {}
    # What the document has of the user's very words is said before what only goes with them.
    code = next((cause.code for cause in told if cause.code != "near_interest"), told[0].code)
    heaviest = [*dict.fromkeys(cause.said for cause in told if cause.code == code)]
    in_order = [said for said in dict.fromkeys(c.said for c, _ in stated) if said in heaviest]
    return code, {"stated": _phrases(in_order, heaviest, written if code == "interest" else "")}


def _phrases(in_order: list[str], heaviest: list[str], written: str) -> list[str]:
    """The weightiest few. Words that were `written` side by side stay so, as in "time travel"."""
    runs: list[list[str]] = []
    for said in in_order:
        if runs and f"{runs[-1][-1]} {said}" in written:
            runs[-1].append(said)
        else:
            runs.append([said])
    named = sorted(runs, key=lambda run: min(map(heaviest.index, run)))[:NAMED]
    return [" ".join(run) for run in runs if run in named]


def _basis(parts: dict[str, float], informed: int) -> str:
    main, size = "fallback", 0.0
    if informed:
        content, others = abs(parts["content"]), abs(parts["other_users"])
        main, size = ("content", content) if content >= others else ("other_users", others)
    if abs(parts["preferences"]) > size:
        return "preferences"
    return main if size else "fallback"

"""Compiling the kernels before a worker says that it is ready."""

from collections.abc import Sequence

SENTENCE = "A quiet detective quickly solves the murder of a rich banker."


def warm_language(methods: Sequence[str] | None = None) -> None:
    """The tagger and these disambiguators; by default, all that need no network."""
    from senserec.tagging import tag_texts
    from senserec.wsd.methods import BUILT_IN, disambiguate

    tokens = tag_texts([SENTENCE])
    for method in BUILT_IN if methods is None else methods:
        disambiguate(tokens, method)

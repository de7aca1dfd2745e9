"""Compiling the kernels before a worker says that it is ready."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from filelock import FileLock
from platformdirs import user_cache_path

SENTENCE = "A quiet detective quickly solves the murder of a rich banker."


@contextmanager
def compiling(kernels: str) -> Iterator[None]:
    """Processes that start together take turns, so that one compiles and the rest load it."""
    with FileLock(user_cache_path("senserec", ensure_exists=True) / f"{kernels}.lock"):
        yield


def warm_language(methods: Sequence[str] | None = None) -> None:
    """The tagger and these disambiguators; by default, all that need no network."""
    from senserec.tagging import tag_texts
    from senserec.wsd.methods import BUILT_IN, disambiguate

    with compiling("tagging"):
        tokens = tag_texts([SENTENCE])
    for method in BUILT_IN if methods is None else methods:
        with compiling(method):
            disambiguate(tokens, method)

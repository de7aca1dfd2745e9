"""Catalogues of any size, generated from a real one."""

import random
from itertools import islice

import numpy as np

from senserec.evaluation.inputs import load_documents, load_ratings, load_settings

RATINGS_A_USER = 100
TASTES = 50


class Films:
    def __init__(self, folder):
        self.settings = load_settings(folder / "collection.json")
        self.real = load_documents(folder / "documents.jsonl", self.settings)
        rated = load_ratings(folder / "ratings.csv", self.settings)
        self.ratings = [{"user": u, "document": d, "rating": r} for u, d, r, _ in rated]
        self.users = sorted({rating["user"] for rating in self.ratings})
        self._words = [film["summary"].split() for film in self.real]

    def invented(self, count, prefix="made", seed=0):
        """Each field comes from another film, and each summary from the thirds of three."""
        rng, fields = random.Random(seed), list(self.real[0])
        for number in range(count):
            film = {field: rng.choice(self.real).get(field) for field in fields}
            sources = enumerate(rng.choices(self._words, k=3))
            parts = [words[n * len(words) // 3 : (n + 1) * len(words) // 3] for n, words in sources]
            yield film | {"id": f"{prefix}{number}", "summary": " ".join(map(" ".join, parts))}

    def documents(self, count):
        yield from islice(self.real, count)
        yield from self.invented(count - len(self.real))

    def queries(self, count, seed=0):
        return [" ".join(words[:6]) for words in random.Random(seed).sample(self._words, count)]

    def misspelt(self, count):
        """Pairs of queries: two long words of a title, and the same with two letters swapped."""
        rng, titles = random.Random(0), (film["title"].split() for film in self.real)
        long = ([word for word in words if len(word) >= 6 and word.isalpha()] for words in titles)
        for first, second, *_ in rng.sample([words for words in long if len(words) >= 2], count):
            at = rng.randrange(1, len(first) - 1)
            typo = first[:at] + first[at + 1] + first[at] + first[at + 2 :]
            yield f"{first} {second}", f"{typo} {second}"

    def generated_ratings(self, documents, count):
        """Popularity has a long tail, and half of a user's choices come from their own taste."""
        rng, scale = np.random.default_rng(0), self.settings.scale
        for user in range(count // RATINGS_A_USER):
            draws = (documents * rng.random(2 * RATINGS_A_USER) ** 4).astype(int)
            draws[::2] = (draws[::2] // TASTES * TASTES + user % TASTES) % documents
            chosen = np.array(list(dict.fromkeys(draws.tolist()))[:RATINGS_A_USER])
            liking = 0.45 + chosen % 7 / 25 + 0.2 * (chosen % TASTES == user % TASTES)
            liking = np.clip(liking + rng.normal(0, 0.15, len(chosen)), 0, 1)
            values = (scale.min + liking * (scale.max - scale.min)).round(1)
            for place, value in zip(chosen.tolist(), values.tolist(), strict=True):
                name = (
                    self.real[place]["id"]
                    if place < len(self.real)
                    else f"made{place - len(self.real)}"
                )
                yield {"user": f"user{user}", "document": name, "rating": value}

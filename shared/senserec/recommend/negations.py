"""The words of other languages that turn a wish around or join wishes, put into English."""

import re
from functools import cache

# For each of _ENGLISH, its words in languages that negate before a noun. They are model-written.
_ENGLISH = "not", "but", "and", "or"
_WORDS = {
    "ar": ("لا ليس بدون دون", "لكن ولكن", "و", "أو"),
    "da": ("ikke ingen intet uden aldrig", "men", "og", "eller"),
    "de": (
        "nicht nichts kein keine keinen keinem keiner ohne außer nie",
        "aber sondern",
        "und",
        "oder",
    ),
    "es": ("no sin nada nunca excepto odio", "pero sino", "y", "o ni"),
    "fr": ("pas sans aucun aucune jamais sauf déteste", "mais", "et", "ou ni"),
    "it": ("non senza niente nessun nessuna mai tranne odio", "ma però", "e", "o né"),
    "nl": ("niet niets geen zonder nooit behalve", "maar", "en", "of"),
    "no": ("ikke ingen intet uten aldri", "men", "og", "eller"),
    "pl": ("nie bez żadnych nigdy oprócz", "ale", "i", "lub albo ani"),
    "pt": ("não nao sem nada nunca exceto odeio", "mas", "e", "ou nem"),
    "ru": ("не нет без кроме никаких никогда", "но", "и", "или ни"),
    "sv": ("inte ingen inga inget utan aldrig", "men", "och", "eller"),
}
# "Horror mag ich nicht": at the end of its clause, a negation is of what came before.
_TRAILING = re.compile(r"([^,;.!?\n]{1,200}?) not(?=\s*(?:[,;.!?\n]|but\b|$))")
_WORD = re.compile(r"\w+")


@cache
def _table(language: str) -> dict[str, str]:
    pairs = zip(_WORDS[language], _ENGLISH, strict=True)
    table = {word: english for words, english in pairs for word in words.split()}
    return table | {"no": ""} if language == "pt" else table  # there it means "in the"


def with_english_joints(text: str, language: str) -> str:
    if language not in _WORDS:
        return text
    table = _table(language)
    text = _WORD.sub(lambda word: table.get(word[0].lower(), word[0]), text)
    return _TRAILING.sub(r" not \1", text.replace(" but ", "; "))

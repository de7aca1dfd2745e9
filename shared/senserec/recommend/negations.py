"""The words of other languages that turn a wish around or join wishes, put into English."""

import re
from functools import cache

# Each language has its words for these, between bars. They are model-written.
_ENGLISH = "not", "except", "and not", "only", ";", "and", "or"
_WORDS = {
    "ar": "لا ليس بدون دون | عدا | ولا | فقط | لكن ولكن | و | أو",
    "da": "ikke ingen intet uden aldrig | undtagen | hverken | kun | men | og | eller",
    "de": "nicht nichts kein keine keinen keinem keiner ohne nie | außer | weder | nur"
    " | aber sondern | und | oder",
    "es": "no sin nada nunca odio | excepto | ni | solo sólo | pero sino | y | o",
    "fr": "pas sans rien aucun aucune jamais déteste | sauf | ni | seulement | mais | et | ou",
    "it": "non senza niente nessun nessuna mai odio | tranne | né | solo | ma però | e | o",
    "nl": "niet niets geen zonder nooit | behalve | noch | alleen | maar | en | of",
    "no": "ikke ingen intet uten aldri | unntatt | verken | bare | men | og | eller",
    "pl": "nie nic bez żadnych nigdy | oprócz | ani | tylko | ale | i | lub albo",
    "pt": "não nao sem nada nunca odeio | exceto | nem | só apenas | mas | e | ou",
    "ru": "не нет без ничего никаких никогда | кроме | ни | только | но | и | или",
    "sv": "inte ingen inga inget utan aldrig | utom | varken | bara | men | och | eller",
}
_WORD = re.compile(r"\w+")
_IN_THE = re.compile(r"(?<=\w )no\b")  # in Portuguese
_NOTHING_BUT = re.compile(r"\bnot except\b")
# "Horror mag ich nicht": at the end of its item, a negation is of what came before.
_TRAILING = re.compile(r"((?:(?! and )[^,;.!?\n]){1,200}?)(?<!and) not(?=\s*(?:[,;.!?\n]|and\b|$))")


@cache
def _table(language: str) -> dict[str, str]:
    pairs = zip(_WORDS[language].split("|"), _ENGLISH, strict=True)
    return {word: english for words, english in pairs for word in words.split()}


def with_english_joints(text: str, language: str) -> str:
    if language not in _WORDS:
        return text
    table, text = _table(language), _IN_THE.sub("", text) if language == "pt" else text
    text = _WORD.sub(lambda word: table.get(word[0].lower(), word[0]), text)
    return _TRAILING.sub(r" not \1;", _NOTHING_BUT.sub(";", text))

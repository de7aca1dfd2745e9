"""Characters, words and languages."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from senserec.api.settings import Settings
from senserec.index.segment import make_segment, merge_segments
from senserec.terms.bags import Analysis, analyze_documents
from senserec.terms.features import GROUPS, Kind, kind_of
from senserec.terms.languages import detect_language, is_stop_word
from senserec.terms.words import split_words

SPANISH = "El faro de la isla guía a los barcos durante las tormentas del invierno."
WITH_NAMES = (
    "En economía, los ganadores del premio son Howard Walker, asesor del presidente, y Margaret"
    " Smith."
)


def terms(text, slot="text", kind=Kind.WORD, language=None):
    analysis = Analysis({"field": slot}, None, "shmm", language)
    features = analyze_documents([{"field": text}], analysis).features
    kinds = kind_of(features.keys % GROUPS)
    return {term for term, own in zip(features.terms, kinds, strict=True) if own == kind}


@pytest.mark.parametrize("slot", ["text", "title", "tags"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C++, C# (F#), C", "c++ c# f# c"),
        ("x+y item#7", "x y item 7"),
        ("Zorbex™ Blix®", "zorbex blix"),
        ("sun\u00adset sun&shy;set", "sunset"),
        ("Caf&eacute; &amp; Z&#252;rich", "cafe zurich"),
        ("Łódź Ørn œuf ﬁsh", "lodz orn oeuf fish"),
        ("S.W.A.T.", "swat"),
        ("黑色Zorb雨伞", "黑 黑色 色 zorb 雨 雨伞 伞"),
        ("カメラ", "カメ メラ"),
        ("ดีมาก", "ดีม มา าก"),
    ],
)
def test_every_kind_of_slot_has_the_same_words(slot, text, expected):
    assert terms(text, slot, language="en") == set(expected.split())


@settings(max_examples=200)
@given(st.text(max_size=20))
def test_any_text_has_a_language_and_words_that_are_folded(text):
    assert detect_language(text)
    for word in split_words(text):
        assert word == word.lower().strip() != ""


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (SPANISH, "es"),
        ("Der Hund schläft unter dem Tisch.", "de"),
        ("Тёплые зимние сапоги", "ru"),
        ("Ciepła kurtka do pracy i na spacer, a także w góry", "pl"),
        ("本书介绍了机器，例如战争机器（A War Machine），以及它的历史。", "zh"),
        (WITH_NAMES, "es"),
        ("Zorbatek K850", "en"),
        ("A café in São Paulo", "en"),
        ("", "en"),
    ],
)
def test_a_text_is_english_unless_it_shows_otherwise(text, language):
    assert detect_language(text) == language


def test_another_language_has_its_own_stems_and_stop_words_and_no_senses():
    assert terms(SPANISH) >= {"barc", "torment"}
    assert not (terms(SPANISH) | terms(SPANISH, "title", Kind.TOKEN)) & {"el", "de", "los"}
    assert terms("Das Gift der Schlange wirkt sehr schnell.", kind=Kind.SENSE) == set()
    assert terms("gift", kind=Kind.SENSE, language="de") == set() != terms("gift", kind=Kind.SENSE)
    assert is_stop_word("el")
    assert not is_stop_word("el", "en", "de")


def test_a_language_is_named_by_its_code_its_locale_or_its_name():
    assert {Settings(language=name).language for name in ("pt", "pt_BR", "Portuguese")} == {"pt"}
    with pytest.raises(ValueError, match="must be one of"):
        Settings(language="elvish")


def test_a_merge_keeps_the_spellings_of_its_living_rows_only():
    documents = [{"id": "a", "text": "animals"}, {"id": "b", "text": "animation"}]
    bags = analyze_documents(documents, Analysis({"text": "text"}, None, "shmm"))
    segment = make_segment(documents, bags)
    merged = merge_segments([segment], [name == "b" for name in segment.ids] & segment.present)
    assert segment.other_spellings.words == ["animals", "animation"]
    assert merged.other_spellings.words == ["animation"]


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("es", "añadió añadir añadían anadio"),
        ("fr", "fermée fermer fermées fermee"),
        ("pt", "informação informações informacao"),
        ("pl", "książką książka ksiazka"),
    ],
)
def test_a_word_has_its_stem_with_its_accents_or_without(language, words):
    assert len(terms(words, language=language)) == 1

"""Raw text to senses on one core, beside NLTK's tagger and Lesk."""

import time

from nltk import pos_tag
from nltk.corpus import wordnet
from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer
from nltk.wsd import lesk

from benchmarks.measuring import seconds, show
from senserec.encoding.documents import encode_readings
from senserec.encoding.passages import reading_of
from senserec.tagging import tag_texts
from senserec.wsd import DISAMBIGUATORS, disambiguate

CLASSES = {"NN": "n", "VB": "v", "JJ": "a", "RB": "r"}
BATCH = 700  # about what the services take at a time


def with_nltk(texts):
    sentences, words = PunktSentenceTokenizer(), NLTKWordTokenizer()
    for text in texts:
        for sentence in sentences.tokenize(text):
            tokens = words.tokenize(sentence)
            for word, tag in pos_tag(tokens):
                if pos := CLASSES.get(tag[:2]):
                    lesk(tokens, wordnet.morphy(word.lower(), pos) or word, pos)


def with_senserec(texts, method):
    for start in range(0, len(texts), BATCH):
        disambiguate(tag_texts(texts[start : start + BATCH]), method)


def with_encoder(texts, settings):
    encode_readings([reading_of({"summary": text}, settings) for text in texts])


def run(films, options):
    texts = [film["summary"] for film in films.real]
    warming, timed = texts[:600], texts[600:3400]
    words = sum(len(text.split()) for text in timed)

    def rate(analyze, *arguments):
        analyze(warming, *arguments)
        return words / seconds(analyze, timed, *arguments, clock=time.process_time)

    peer = rate(with_nltk)
    show("NLTK's tagger and Lesk", peer, "words/s")
    for method in DISAMBIGUATORS:
        ours = rate(with_senserec, method)
        show(f"tagger and {method}", ours, "words/s", f"{ours / peer:.3g}x NLTK")
    show("the encoder alone", rate(with_encoder, films.settings), "words/s")

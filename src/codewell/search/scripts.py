"""What differs between writing systems: where a word ends, and which spellings of it are one word."""

import re
import threading
import unicodedata
from functools import cache
from itertools import pairwise

import Stemmer

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_HANGUL = "\u1100-\u11ff\uac00-\ud7a3"
_UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3"  # Thai, Lao, Burmese, Khmer

# Korean particles, and the endings that make a verb of a noun.
_ENDING = (
    "[은는이가을를의에로와과도만들]|에서|에게|으로|부터|까지|보다|처럼|마다|이나|이다|입니다"
    "|[한할함된될됨]|[하되][는고기다면며지여어]|[한했된]다|[합됩]니다|해서"
)
_STEMMERS = {
    "ARABIC": "arabic",
    "ARMENIAN": "armenian",
    "CYRILLIC": "russian",
    "DEVANAGARI": "hindi",
    "GREEK": "greek",
    "TAMIL": "tamil",
}
_ACCENTS = dict.fromkeys([*range(0x300, 0x370), *range(0x591, 0x5C8)])  # with Hebrew's vowel points
_PLAIN_LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th"} | dict(zip("øłđðħıیک", "olddhiيك", strict=True))
)

_english = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()


@cache
def run_pattern() -> re.Pattern[str]:
    """An unbroken stretch of one kind of writing. `\\w` alone would end a word at a vowel sign."""
    marks = "".join(c for c in map(chr, range(0x300, 0xE00)) if unicodedata.category(c).startswith("M"))
    letter = rf"[^\W{_IDEOGRAPHS}{_HANGUL}{_UNSPACED}]"
    return re.compile(rf"{letter}+(?:[{marks}]+{letter}*)*|[{_IDEOGRAPHS}]|[{_HANGUL}]+|[{_UNSPACED}]+")


def syllable_pairs(run: str) -> list[str] | None:
    """For writing whose words run together, these stand for the words. None for any other."""
    if re.match(f"[{_UNSPACED}]", run):
        return _pairs(re.findall(r".\W*", run))
    if not re.match(f"[{_HANGUL}]", run):
        return None
    noun = run[:2] + re.sub(f"(?:{_ENDING}){{1,3}}$", "", run[2:])
    if len(noun) > 1 and re.fullmatch(f"(?:{_ENDING}){{1,2}}", run[1:]):  # the noun may be one syllable
        return [run[0], noun]
    return _pairs(list(noun))


def _pairs(syllables: list[str]) -> list[str]:
    return [first + second for first, second in pairwise(syllables)] or syllables


def stem(word: str) -> str:
    """Of a word in lower case, by the script that it ends in. Latin letters are read as English."""
    if word.isascii():
        with _stemming:
            return str(_english.stemWord(word))
    language = _STEMMERS.get(unicodedata.name(word[-1], "").partition(" ")[0], "english")
    if language == "russian":
        # Twice, since a bare noun can look inflected: `токен` loses what `токенов` keeps.
        return _stemmed(language, _stemmed(language, word.translate(_ACCENTS)))
    return _stemmed(language, _without_accents(word))


def _without_accents(word: str) -> str:
    bare = unicodedata.normalize("NFD", word).translate(_ACCENTS).translate(_PLAIN_LETTERS)
    return unicodedata.normalize("NFC", bare)


def _stemmed(language: str, word: str) -> str:
    with _stemming:
        return str(_stemmer(language).stemWord(word))


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)

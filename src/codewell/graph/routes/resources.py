"""The English that frameworks use to name the parameters and controllers of a resource."""

import re

_IRREGULAR = {"people": "person", "children": "child", "men": "man", "women": "woman", "media": "medium"}
_UNCOUNTED = ("news", "series", "species", "information", "equipment")


def singular(word: str) -> str:
    if word in _IRREGULAR or word.endswith(_UNCOUNTED):
        return _IRREGULAR.get(word, word)
    if word.endswith("ies") and not word.endswith(("movies", "cookies")):
        return f"{word[:-3]}y"
    return re.sub(r"(?:(?<=ss|ch|sh)es|(?<=x)es|(?<=status)es|(?<=alias)es|(?<!s)(?<!statu)s)$", "", word)


def plural(word: str) -> str:
    irregular = {one: several for several, one in _IRREGULAR.items()}
    if word in irregular or word.endswith(_UNCOUNTED) or singular(word) != word:
        return irregular.get(word, word)
    if re.search("[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")

"""Says when the results are probably not what was wanted."""

from codewell.search.corpus import Corpus
from codewell.search.evidence import Evidence
from codewell.search.ranking import Hit
from codewell.search.terms import words

MAX_VAGUENESS = 0.63  # about 3 in 100 fair questions are vaguer
MAX_WORDS_NAMED = 8


def doubts(e: Evidence, hits: list[Hit]) -> list[str]:
    if hits and hits[0].reason:
        return []
    name = (e.query.identifier or "").rpartition(".")[2]
    lacking = [word for word, files in zip(e.query.words, e.files_per_term, strict=False) if not files]
    if name and (lacking or (len(words(name)) > 1 and not e.corpus.files_mentioning(name))):
        close = similar_names(e.corpus, name)
        return [f"nothing is named {name}" + (f"; did you mean {' or '.join(close)}?" if close else "")]
    if hits and e.vagueness <= MAX_VAGUENESS:
        return []
    detail = f"; the code searched never says {', '.join(lacking[:MAX_WORDS_NAMED])}" if lacking else ""
    guess = " by its words, so these results rest on meaning" if e.similarities and hits else ""
    return [f"nothing matches well{guess}{detail}"]


def is_doubt(warning: str) -> bool:
    return warning.startswith(("nothing is named ", "nothing matches well"))


def similar_names(corpus: Corpus, name: str, limit: int = 3) -> list[str]:
    """Defined names that `name` may be a misspelling of."""
    from rapidfuzz import distance, process

    close = process.extract(
        name,
        corpus.defined_names,
        scorer=distance.OSA.normalized_similarity,
        processor=lambda text: text.lower().replace("_", ""),
        score_cutoff=0.74,
        limit=limit,
    )
    return [found for found, _, _ in close]

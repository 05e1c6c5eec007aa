"""The trigram index and the literals of a regex only save work: the lines are those of a plain scan."""

import random
import subprocess

import pytest

from codewell.errors import InvalidInput
from codewell.search.grep import Exact, Regex, line_numbers, matching_offsets
from codewell.search.literals import required_by
from codewell.search.trigrams import TrigramIndex, bitmap_of
from codewell.service.search import grep
from codewell.snapshots import trigrams
from tests.support.repos import Repository
from tests.support.running import local_session
from tests.support.searching import ask, index

WORDS = [
    "task",
    "TASK",
    "ta\u017f\u212a",
    "cart",
    "Cart",
    "été",
    "ÉTÉ",
    "σας",
    "ΣΑΣ",
    "a.b",
    "x{2}",
    "]",
    "-",
    " ",
]
SYNTAX = r"""( ( ) ) (?: (?i) (?i: (?-i) (?-m) (?U) (?s) (?P<n> | | * + ? *? {0} {2} {0,2} {1,} {,2} {01} { } . ^ $ [ [ ] ] [^ [] - A-
[:alpha:] [a-t] [Tt] \] \. \w \d \b \A \z \pL \p{Greek} \x74 \x{74} \164 \Q \E \n \C \\""".split()  # noqa: SIM905


def random_text(chance, lines):
    def line():
        words = chance.choices(WORDS, k=chance.randint(0, 4))
        return "".join(word[chance.random() < 0.2 :] + word[-1] * (chance.random() < 0.2) for word in words)

    return "\n".join(line() for _ in range(lines)) + chance.choice(["", "\n"])


def test_no_line_is_lost_to_the_index_or_to_a_regexs_literals():
    chance = random.Random(17)
    texts = [random_text(chance, chance.randint(0, 3)).encode() for _ in range(40)]
    built = TrigramIndex.of({str(n): bitmap_of(text, len(text)) for n, text in enumerate(texts)})
    known = TrigramIndex.unpack(built.pack())
    narrowed = 0
    for _ in range(2500):
        parts = [chance.choice(chance.choice([[*WORDS, "\n"], SYNTAX])) for _ in range(chance.randint(1, 6))]
        try:
            regex = Regex("".join(parts))
        except InvalidInput:
            continue
        regex.adapt_to([])  # where any literal is rare
        passes = known.may_hold(regex.required)
        expected = [list(line_numbers(text, matching_offsets(regex.find, text))) for text in texts]
        offsets = zip(texts, regex.offsets(texts), passes, strict=True)
        found = [list(line_numbers(text, own)) if may else [] for text, own, may in offsets]
        assert found == expected, "".join(parts)
        narrowed += any(expected) and not passes.all()
    assert narrowed > 100
    for number, text in enumerate(texts):
        letters = text.decode()
        for start in range(len(letters)):
            assert known.may_hold(Exact(letters[start : start + chance.randint(1, 9)]).required)[number]


def test_a_regex_goes_by_its_rarest_literal_or_by_none():
    regex = Regex(r"static \w+ \w+_probe\(")
    regex.adapt_to([b"static int count;\n" * 1000, b"static int usb_probe(void)\n"])
    assert regex._hints == [b"_probe("]
    regex.adapt_to([b"static int usb_probe(void)\n" * 1000])
    assert regex.is_slow


@pytest.mark.parametrize(
    ("pattern", "choices"),
    [
        (r"fn \w+_timeout\(", [("_timeout(",), ("fn ",)]),
        (r"(TODO|FIXME):", [("TODO", "FIXME"), (":",)]),
        (r"colou?r", [("colo",), ("r",)]),
        (r"(retry)+|give.*up", [("retry", "give")]),
        (r"retry|\d", []),
        (r"\Qa.b\E*", [("a.",)]),
        (r"cart(?s)?", [("car",)]),
        (r"cart\Q\E?", [("car",)]),
        (r"(?i)café", [("caf",)]),
        (r"[]|[:alpha:]]cart", [("cart",)]),
        (r"cart[A-[:alpha:]|task]", [("cart", "task]")]),
        (r"\x41BC\p{Greek}\101", [("BC",)]),
    ],
)
def test_what_a_regex_requires(pattern, choices):
    assert required_by(pattern).choices == choices


async def lines_of(session, repo, query, mode, **options):
    found, cursor = [], ""
    while cursor is not None:
        page = await ask(session, repo, query, mode=mode, limit=100, cursor=cursor, **options)
        found += [f"{one.file_path}:{one.start_line}:{one.content}" for one in page.results]
        cursor = page.cursor
    assert page.total == len(found)
    return found


def git_grep(repo, query, mode):
    command = ["git", "grep", "--untracked", "-n", "-F" if mode == "exact" else "-P", "-e", query]
    found = subprocess.run(command, cwd=repo.path, capture_output=True, text=True)
    assert not found.stderr
    return found.stdout.splitlines()


@pytest.fixture
def notes(tmp_path, monkeypatch):
    monkeypatch.setattr(trigrams, "MIN_INDEXED_BYTES", 2000)
    chance = random.Random(3)
    files = {f"n{n:02}.txt": f"marker{n:02}\n" + random_text(chance, 30) for n in range(30)}
    return Repository(tmp_path / "notes", files | {"deps.lock": "pinned cart\n"})


@pytest.fixture
def texts_read(monkeypatch):
    paths, scan = [], grep._Tally.scan

    def noting(self, repos, files, texts):
        paths.extend(file.path for file in files)
        return scan(self, repos, files, texts)

    monkeypatch.setattr(grep._Tally, "scan", noting)
    return paths


@pytest.mark.one_database
async def test_lines_are_git_greps_as_the_files_change(session, notes, monkeypatch):
    monkeypatch.setattr(grep, "_MIN_SHARED_BYTES", 0)
    chance = random.Random(5)
    queries = [("exact", text) for text in ("cartTASK", "été", "x{2}]", "pinned cart", "marker07")]
    queries += [
        ("regex", text) for text in (r"(?i)^cartcart", r"(task|a\.b)+-$", r"marker\d7|ΣΑΣ ", r"^[A-Z]{4}$")
    ]
    for edited in (0, 1, 20):  # one stays uncovered, and many are added
        notes.write({f"n{chance.randrange(40):02}.txt": random_text(chance, 30) for _ in range(edited)})
        for mode, query in queries:
            assert await lines_of(session, notes, query, mode) == git_grep(notes, query, mode), query


@pytest.mark.one_database
async def test_the_index_spares_files_outlives_its_process_and_goes_with_a_withdrawn_file(
    environment, notes, texts_read, monkeypatch
):
    async with local_session(environment) as session:
        await index(session, notes)
        cache = session.core.settings.home / "cache"
        assert await lines_of(session, notes, "marker07", "exact", path="n07.txt") == ["n07.txt:1:marker07"]
        assert not list(cache.glob("*/trigrams/*"))  # neither indexing nor a narrow search waits for it
        await ask(session, notes, "anything", mode="exact")
    [stored] = cache.glob("*/trigrams/*")
    monkeypatch.setattr(trigrams, "bitmap_of", None)
    async with local_session(environment) as session:
        notes.write({"new.txt": "marker07\nagain\n"})
        texts_read.clear()
        assert await lines_of(session, notes, "marker07\r\nagain", "exact") == ["new.txt:1:marker07\nagain"]
        assert "new.txt" in texts_read and len(texts_read) < 5
        notes.write({".codewellignore": "n07.txt\n"})
        await index(session, notes)
    assert not stored.exists()


@pytest.mark.one_database
async def test_what_the_budget_has_no_room_for_is_scanned(session, notes, texts_read):
    cache = session.core.cache
    cache.trigrams = trigrams.TrigramCache(cache.contents, cache.home, 2500)
    assert await lines_of(session, notes, "marker29", "exact") == ["n29.txt:1:marker29"]
    assert 10 < len(texts_read) < 25
    assert 0 < cache.trigrams._indexes.currsize <= 2500

"""Text in any script, and code under any file name."""

import unicodedata

import pytest

from codewell.search.terms import name_term, term, words
from tests.support.repos import Repository
from tests.support.searching import ask, paths

pytestmark = pytest.mark.one_database

WRITTEN_AND_ASKED = {
    "résumé": "resume",
    "naive": "naïve",
    unicodedata.normalize("NFD", "thanh toán đơn"): "thanh toán don",
    "Straße in Łódź": "strasse lodz",
    "결제를 취소합니다": "결제 취소",
    unicodedata.normalize("NFD", "배송비계산은"): "배송비를",
    "값이": "값",
    "список заказов": "заказ",
    "отзыв токенов, учёт": "токен учет",
    "των παραγγελιών": "παραγγελία",
    "الطلبات": "طلب",
    "किताबें": "किताब",
    "שָׁלוֹם": "שלום",
    "ยกเลิกการชำระเงินของลูกค้า": "ชำระเงิน",
    unicodedata.normalize("NFD", "ログを読む"): "ﾛｸﾞ",
}


async def test_a_word_is_found_in_its_other_forms(session, tmp_path):
    files = {f"m{n}.py": f"# {text}\ndef run(): ...\n" for n, text in enumerate(WRITTEN_AND_ASKED)}
    repo = Repository(tmp_path / "repo", files | {"other.py": "# 결과 제목\ndef run(): ...\n"})
    for path, (written, asked) in zip(files, WRITTEN_AND_ASKED.items(), strict=True):
        assert await paths(session, repo, asked) == [path], asked
        assert set(map(term, words(asked))) <= set(map(term, words(written))), asked
    assert await paths(session, repo, "resume", mode="exact") == []


def test_a_name_splits_alike_in_any_script():
    assert words("résuméID2 parseHeader를") == ["résumé", "id", "2", "parse", "header", "를"]
    assert name_term("HTTPRésumé") == name_term("http_resume")


async def languages_in(session, repo, **options):
    answer = await ask(session, repo, "needle", mode="exact", limit=100, **options)
    return {one.file_path: (one.language, one.symbol) for one in answer.results}


async def test_php_is_known_by_how_it_starts(session, tmp_path):
    php = "\ufeff<?php\r\nfunction needle() {}\r\n"
    drupal = dict.fromkeys(("authors.module", "cart.install", "cart.inc", "cart.theme"), php)
    others = {"debian/cart.install": "usr/bin/needle\n", "macros.inc": "%define needle 1\n"}
    found = await languages_in(session, Repository(tmp_path / "repo", drupal | others))
    assert found == dict.fromkeys(drupal, ("php", "needle")) | dict.fromkeys(others, ("text", None))


async def test_gitattributes_names_a_language(session, tmp_path):
    python, script = "def needle():\n    pass\n", "const needle = () => {\n  return `${1}`;\n};\n"
    repo = Repository(
        tmp_path / "repo",
        {
            ".gitattributes": "\ufeff*.rule linguist-language=Python\r\n*.js linguist-language=Java\r\n",
            "docs/.gitattributes": "* linguist-language=Go\n",
            "docs/use.md": "# Use\n\nFind the `needle`, if it's there.\n",
            "old/.gitattributes": "*.rule -linguist-language\n*.ts linguist-language=XML\n",
            "new/a.rule": python,
            "old/a.rule": python,
            "old/fr.ts": '<?xml version="1.0"?>\n<TS><source>needle</source></TS>\n',
            "app.js": script,
        },
    )
    committed = {
        "new/a.rule": ("python", "needle"),
        "old/a.rule": ("text", None),
        "old/fr.ts": ("xml", None),
        "docs/use.md": ("markdown", "Use"),
        "app.js": ("javascript", "needle"),
    }
    assert await languages_in(session, repo) == committed
    repo.write({"old/.gitattributes": "*.ts linguist-language=XML\n"})
    assert await languages_in(session, repo) == committed | {"old/a.rule": ("python", "needle")}
    assert await languages_in(session, repo, ref="main") == committed

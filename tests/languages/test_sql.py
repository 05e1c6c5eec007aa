"""Each dialect ends a routine in its own way."""

import random

import pytest

from codewell.languages.parse import parse
from codewell.languages.sql.repair import plain_statements

AFTER = "create table after (id int);\n"
SCRIPTS = {
    "postgres": "\\set x 1\ncreate function @schema@.tax(n int[] = '{;}') returns int as $f$\nbegin; $$ end\n$f$ stable;\n",
    "mysql": "DELIMITER $$\nCREATE DEFINER=`a`@`b` PROCEDURE `tax`()\nBEGIN IF 1 THEN SET a = 1; END IF;\nEND$$\nDELIMITER ;\n",
    "sql server": "GO\nCREATE PROC [tax] @n int AS\nSELECT 1; -- it's one\nSELECT 2;\nGO\n",
    "sqlite": "pragma a = 1;\ncreate trigger tax after insert on t begin\nselect case when 1 then 2 end;\nend;\n",
}


@pytest.mark.parametrize("dialect", SCRIPTS)
def test_a_routine_has_its_lines_and_hides_nothing(dialect):
    routine, table, _ = parse((SCRIPTS[dialect] + AFTER).encode(), "sql").definitions
    assert (routine.kind, routine.name, routine.start_line, routine.end_line) == ("function", "tax", 2, 4)
    assert (table.kind, table.name) == ("struct", "after")


def test_the_repair_keeps_every_line_in_place():
    chance, words = random.Random(1), " ".join(SCRIPTS.values()).split(" ")
    for _ in range(500):
        start = chance.randrange(len(words))
        scraps = [*words[start : start + chance.randrange(12)], *chance.sample(words, 3)]
        source = chance.choice([" ", "\n"]).join(scraps).encode()
        assert list(map(len, plain_statements(source).split(b"\n"))) == list(map(len, source.split(b"\n")))

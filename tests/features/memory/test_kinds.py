from codewell.features.memory.model.kinds import KINDS
from codewell.features.memory.model.records import Body


def below(body):
    for subclass in body.__subclasses__():
        yield subclass
        yield from below(subclass)


def test_every_declared_kind_is_listed_under_a_name_of_its_own():
    assert {body for body in below(Body) if hasattr(body, "kind")} == set(KINDS.values())

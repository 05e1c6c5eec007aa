"""A plugin for a run of the whole suite, which fails it if a tool of memory was never tested.

Only a successful call by name counts, as in `await member.get_lesson(…)`, and not a walk through all tools.
"""

import pytest

from codewell.app import offered_tools
from tests.support.memory import GROUPS, Member

_PROPERTY = "tools that answered"
_answered = set()


@pytest.fixture(autouse=True)
def _report_tools(record_property):
    """Reports are what crosses from xdist's workers to the process that sums up."""
    yield
    record_property(_PROPERTY, sorted(Member.answered))
    Member.answered.clear()


def pytest_runtest_logreport(report):
    _answered.update(dict(report.user_properties).get(_PROPERTY, ()))


def _never_answered():
    return sorted(offered_tools(",".join(GROUPS)).tools.keys() - _answered)


def pytest_sessionfinish(session):
    is_worker = hasattr(session.config, "workerinput")
    if not is_worker and session.exitstatus == pytest.ExitCode.OK and _never_answered():
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter, exitstatus):
    if exitstatus == pytest.ExitCode.OK and (names := _never_answered()):
        terminalreporter.section("FAILED: no test got an answer from these tools", red=True)
        terminalreporter.line(", ".join(names))

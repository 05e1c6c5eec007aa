"""Remembers the resolver's answers, and stops questions that go in circles or cost too much."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Answer = TypeVar("Answer")

MAX_DEPTH = 70  # questions open at once
MAX_STEPS = 20_000  # new questions for one site

_NO_CYCLE = MAX_DEPTH + 1


class Questions:
    def __init__(self) -> None:
        self._answers: dict[Hashable, Any] = {}
        self._open: dict[Hashable, int] = {}
        self._cycle_depth = _NO_CYCLE
        self._steps = 0

    @property
    def answered(self) -> int:
        return len(self._answers)

    def ask(self, question: Callable[[], Answer]) -> Answer | None:
        self._steps, self._cycle_depth = 0, _NO_CYCLE
        try:
            return question()
        except RecursionError:
            return None

    def remembered(self, key: Hashable, work: Callable[..., Answer], *arguments: object) -> Answer | None:
        """A question that depends on itself gets None. Answers that rest on such a None are not kept."""
        if key in self._answers:
            return self._answers[key]  # type: ignore[no-any-return]
        depth = len(self._open)
        self._steps += 1
        if key in self._open or depth > MAX_DEPTH or self._steps > MAX_STEPS:
            self._cycle_depth = min(self._cycle_depth, self._open.get(key, -1))
            return None
        outer_cycle, self._cycle_depth = self._cycle_depth, _NO_CYCLE
        self._open[key] = depth
        try:
            answer = work(*arguments)
        finally:
            del self._open[key]
        if self._cycle_depth >= depth:
            self._answers[key], self._cycle_depth = answer, _NO_CYCLE
        self._cycle_depth = min(outer_cycle, self._cycle_depth)
        return answer

    def not_within_itself(
        self, key: Hashable, work: Callable[..., Answer], *arguments: object
    ) -> Answer | None:
        """For work that goes in circles with ever new arguments. `key` lacks those, so nothing is kept."""
        answer = self.remembered(key, work, *arguments)
        self._answers.pop(key, None)
        return answer

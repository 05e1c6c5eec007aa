"""The sets of questions, and how an answer is scored."""

import argparse
import json
import math
import random
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean

import msgspec
import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks.search.tools import Found

COMMITS_BACK, MAX_SPAN_LINES = 400, 80
SUBJECTS_PER_REPO, MINED_PER_REPO = 60, 110
# Those of the labelled repositories with a long history that are quick to embed whole.
COMMIT_REPOS = "flask requests starlette express gin chi gson sinatra plug phoenix telescope.nvim zls"

_SOURCE = re.compile(r"\.(py|js|ts|tsx|go|rs|java|c|cc|h|cs|rb|php|kt|swift|scala|ex|hs|lua|sh|bash|zig)$")
_TEST = re.compile(r"(^|/)(tests?|specs?)/|[._](test|spec)\.|(^|/)test_|Test\.")
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))?", re.MULTILINE)
_TRAILER = re.compile(r"(?m)^[\w-]+: .*<.*@.*>.*$|^(?:Change-Id|PiperOrigin-RevId):.*$")


@dataclass(frozen=True)
class Target:
    path: str
    lines: tuple[int, int] | None = None

    def is_in(self, found: Found) -> bool:
        overlaps = self.lines is None or (
            found.start_line <= self.lines[1] and found.end_line >= self.lines[0]
        )
        return found.path == self.path and overlaps


@dataclass(frozen=True)
class Question:
    set: str  # labelled, paraphrases, commits, mined or reports
    repo: str  # cross-validation never splits one
    folder: str
    ref: str | None  # None is the folder as it is
    query: str
    targets: list[Target]
    spans: list[Target] = field(default_factory=list)  # lines that a result should hold, where known
    traced: list[Target] = field(default_factory=list)  # the same, followed back through later edits


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("labels", type=Path, help="a folder laid out as Semble's benchmarks/")
    options.add_argument("checkouts", type=Path, help="holds each repository by name, at its pinned revision")
    options.add_argument("work", type=Path, help="keeps the indexes between runs")
    options.add_argument("--reports", type=Path, help="JSON Lines of bug reports; see docs/benchmarks.md")
    return options


def all_questions(options: argparse.Namespace) -> list[Question]:
    """Those about one snapshot follow each other."""
    repos = json.loads((options.labels / "repos.json").read_text())
    paraphrases = json.loads(Path(__file__).with_name("paraphrases.json").read_text())["queries"]
    questions = []
    for repo in repos:
        name, root = repo["name"], repo.get("benchmark_root") or ""
        where = name, str(options.checkouts / name / root), None
        for label in json.loads((options.labels / "annotations" / f"{name}.json").read_text()):
            targets = [_within(root, target) for target in label["relevant"] + label.get("secondary", [])]
            spans = [target for target in targets if target.lines]
            questions.append(Question("labelled", *where, label["query"], targets, traced=spans))
        for label in (label for label in paraphrases if label["repo"] == name):
            span = _within(root, label)
            questions.append(
                Question("paraphrases", *where, label["query"], [Target(span.path)], [span], [span])
            )
        kept = options.work / "commits" / f"{name}.json"
        if not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(msgspec.json.encode(list(_commits(name, options.checkouts / name))))
        questions += msgspec.json.decode(kept.read_bytes(), type=list[Question])
    return questions + (_reports(options.reports, options.checkouts) if options.reports else [])


def _within(root: str, target: str | dict) -> Target:
    given = {"path": target} if isinstance(target, str) else target
    lines = (given["start_line"], given["end_line"]) if "start_line" in given else None
    return Target(given["path"].removeprefix(f"{root}/"), lines)


def _git(folder: Path, *arguments: object) -> str:
    return subprocess.check_output(["git", "-C", folder, *map(str, arguments)], text=True, errors="replace")


def _reports(file: Path, checkouts: Path) -> list[Question]:
    """In order of time within each repository, so that one snapshot is much like the last."""
    dated = []
    for report in map(json.loads, file.read_text().splitlines()):
        name = report["repo"].partition("/")[2]
        folder, changed = checkouts / name, report["changed"]
        spans = [Target(path, (first, last)) for path, ranges in changed.items() for first, last in ranges]
        question = Question(
            "reports",
            name,
            str(folder),
            report["commit"],
            report["text"],
            list(map(Target, changed)),
            spans,
            spans,
        )
        dated.append((name, _git(folder, "show", "--no-patch", "--format=%ct", report["commit"]), question))
    return [question for *_, question in sorted(dated, key=lambda one: one[:2])]


def _commits(name: str, checkout: Path) -> Iterator[Question]:
    """Later commits, asked of the repository as it was; the targets are the source files that they changed.

    The set `commits` is subjects alone. `mined` is more of them, with their bodies, and is only learned from.
    """
    if not (base := _git(checkout, "rev-list", "--max-count=1", f"--skip={COMMITS_BACK}", "HEAD").strip()):
        return
    at_base = {
        line.split("\t")[1]: line.split()[2] for line in _git(checkout, "ls-tree", "-r", base).splitlines()
    }
    candidates = {}
    log = _git(
        checkout,
        "log",
        "--no-merges",
        "--no-renames",
        "--raw",
        "--no-abbrev",
        "--format=%x00%H %s",
        f"{base}..",
    )
    for record in log.split("\0")[1:]:
        commit, _, subject = record.split("\n")[0].partition(" ")
        changes = {
            line.split("\t")[1]: line.split()[2] for line in record.split("\n") if line.startswith(":")
        }
        sources = {
            path: old for path, old in changes.items() if _SOURCE.search(path) and not _TEST.search(path)
        }
        if 1 <= len(sources) <= 3 and all(path in at_base for path in sources) and len(subject.split()) >= 3:
            candidates[subject] = commit, sources
    count = SUBJECTS_PER_REPO if name in COMMIT_REPOS.split() else 0
    scored = random.Random(0).sample(sorted(candidates), min(count, len(candidates)))
    others = sorted(candidates.keys() - set(scored))
    for subject in [*scored, *random.Random(0).sample(others, min(MINED_PER_REPO, len(others)))]:
        commit, sources = candidates[subject]
        spans, traced = [], []
        for path, old in sources.items():
            hunks = _HUNK.findall(_git(checkout, "show", "--format=", "--unified=0", commit, "--", path))
            ranges = [(int(start), int(start) + max(int(size or 1), 1) - 1) for start, size in hunks]
            if old == at_base[path]:
                spans += [Target(path, lines) for lines in ranges]
            elif old.strip("0"):
                ranges = _traced_back(checkout, ranges, old, at_base[path])
            traced += [Target(path, lines) for lines in ranges]
        query = subject
        if subject not in scored:
            query += (
                "\n\n" + _TRAILER.sub("", _git(checkout, "show", "--no-patch", "--format=%b", commit))[:4000]
            )
        kind, targets = "commits" if subject in scored else "mined", list(map(Target, sources))
        yield Question(kind, name, str(checkout), base, query.strip(), targets, spans, traced)


def _traced_back(
    checkout: Path, ranges: list[tuple[int, int]], later: str, earlier: str
) -> list[tuple[int, int]]:
    """Where those of the lines stood that the earlier version of the file already had."""
    texts = [_git(checkout, "cat-file", "blob", blob).split("\n") for blob in (later, earlier)]
    blocks = Levenshtein.editops(*texts).as_matching_blocks()
    overlaps = (
        (max(first, a + 1), min(last, a + size), b - a) for first, last in ranges for a, b, size in blocks
    )
    return [(first + shift, last + shift) for first, last, shift in overlaps if first <= last]


def ndcg(question: Question, answer: Sequence[Found]) -> float:
    ranks = {
        next((n for n, found in enumerate(answer[:10]) if t.is_in(found)), None) for t in question.targets
    }
    ideal = sum(1 / math.log2(rank + 2) for rank in range(len(question.targets)))
    return sum(1 / math.log2(rank + 2) for rank in ranks if rank is not None) / ideal


def holds_a_line(spans: Sequence[Target], answer: Sequence[Found]) -> bool:
    short = (found for found in answer if found.end_line - found.start_line < MAX_SPAN_LINES)
    return any(span.is_in(found) for found in short for span in spans)


def mean_by_repo(scores: Iterable[tuple[Question, float]]) -> float:
    by_repo = defaultdict(list)
    for question, score in scores:
        by_repo[question.repo].append(score)
    return mean(map(mean, by_repo.values()))


def summary(answers: Sequence[tuple[Question, Sequence[Found]]]) -> dict[str, float]:
    """Every figure that docs/benchmarks.md gives of these answers."""
    scores, of_sets = defaultdict(list), defaultdict(list)
    for question, found in answers:
        if question.set == "reports":
            files = list(dict.fromkeys(one.path for one in found))
            wanted = {target.path for target in question.targets}
            for label in ("reports", f"{question.targets[0].path.rpartition('.')[2]} reports"):
                scores[f"{label} file@1"].append(bool(wanted & set(files[:1])))
                scores[f"{label} file@5"].append(bool(wanted & set(files[:5])))
                scores[f"{label} line@10"].append(holds_a_line(question.spans, found[:10]))
            continue
        of_sets[question.set].append((question, ndcg(question, found)))
        if question.spans:
            scores[f"{question.set} line@5"].append(holds_a_line(question.spans, found[:5]))
            scores[f"{question.set} characters"].append(sum(one.characters for one in found[:5]))
    means = {label: np.mean(own) for label, own in scores.items()} | {
        name: mean_by_repo(own) for name, own in of_sets.items()
    }
    return {label: round(float(value), 3) for label, value in sorted(means.items()) if value}

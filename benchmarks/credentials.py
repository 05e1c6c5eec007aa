"""Lists what the credential scanner takes from a repository, and what that costs.

    python benchmarks/credentials.py GIT_DIR[@REVISION] ...

It prints a tab-separated line for each file that is left out and each line that is changed, to be judged by
reading. The secrets are printed too, so use it on public repositories.
"""

import subprocess
import sys
import time
from collections.abc import Iterator

from codewell.credentials import blank, is_credential_file

MAX_BYTES = 1024 * 1024


def files_of(git_dir: str, revision: str) -> Iterator[tuple[str, bytes]]:
    git = ["git", "-C", git_dir]
    entries = subprocess.check_output([*git, "ls-tree", "-rz", revision]).split(b"\0")[:-1]
    pipe = subprocess.PIPE
    with subprocess.Popen([*git, "cat-file", "--batch"], stdin=pipe, stdout=pipe) as reader:
        assert reader.stdin and reader.stdout
        for entry in entries:
            described, _, path = entry.partition(b"\t")
            reader.stdin.write(described.split()[2] + b"\n")
            reader.stdin.flush()
            answer = reader.stdout.readline().split()
            if answer[1] != b"missing":  # as a submodule's commit is
                yield path.decode(errors="replace"), reader.stdout.read(int(answer[2]) + 1)[:-1]


def measure(source: str) -> None:
    git_dir, _, revision = source.partition("@")
    files = lines = size = 0
    seconds = 0.0
    for path, content in files_of(git_dir, revision or "HEAD"):
        if is_credential_file(path):
            print("left out", git_dir, path, sep="\t")
        elif len(content) <= MAX_BYTES and b"\0" not in content:
            text, began = content.decode(errors="replace"), time.process_time()
            blanked = blank(text)
            seconds += time.process_time() - began
            files, lines, size = files + 1, lines + text.count("\n"), size + len(content)
            pairs = zip(text.split("\n"), blanked.split("\n"), strict=True)
            for number, (before, after) in enumerate(pairs, 1):
                if before != after:
                    print("blanked", git_dir, f"{path}:{number}", repr(before), repr(after), sep="\t")
    print(
        "scanned", git_dir, f"{files} files", f"{lines} lines", f"{size} bytes", f"{seconds:.2f} s", sep="\t"
    )


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        measure(argument)

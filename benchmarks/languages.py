"""Definitions found per language on real repositories, and the files that fall back to lines.

    python benchmarks/languages.py FOLDER [LANGUAGE ...]

FOLDER holds a checkout of each repository named below.
"""

import subprocess
import sys
import time
from pathlib import Path

from codewell.languages.parse import parse
from codewell.languages.table import language_of_path

REPOSITORIES = {
    "python": "fastapi",
    "javascript": "express",
    "typescript": "zod",
    "tsx": "storefront",
    "go": "gin",
    "rust": "ripgrep",
    "java": "gson",
    "c": "curl",
    "cpp": "leveldb",
    "csharp": "serilog",
    "ruby": "lobsters",
    "php": "twig",
    "kotlin": "okio",
    "swift": "alamofire",
    "scala": "cats",
    "elixir": "phoenix",
    "haskell": "pandoc",
    "lua": "telescope.nvim",
    "bash": "bats-core",
    "zig": "zls",
    "vue": "elk",
    "svelte": "shadcn-svelte",
    "astro": "astrowind",
    "dart": "shelf",
    "sql": "pg_partman",
    "terraform": "terraform-aws-eks",
    "graphql": "storefront",
    "objc": "afnetworking",
    "groovy": "jenkins-pipeline-unit",
    "powershell": "posh-git",
    "perl": "mojo",
    "ocaml": "lwt",
    "julia": "HTTP.jl",
    "solidity": "openzeppelin-contracts",
}


def sources(root: Path, language: str) -> list[bytes]:
    listing = subprocess.run(["git", "-C", root, "ls-files", "-z"], capture_output=True, check=True)
    paths = [
        root / path for path in listing.stdout.decode().split("\0") if language_of_path(path) == language
    ]
    texts = [path.read_text(encoding="utf-8-sig", errors="replace") for path in paths if path.is_file()]
    return [text.encode() for text in texts]


def row(root: Path, language: str) -> str:
    files = sources(root, language)
    definitions = with_errors = failed = 0
    started = time.process_time()
    for source in files:
        parsed = parse(source, language)
        assert parsed is not None
        definitions += len(parsed.definitions)
        with_errors += parsed.tree.root_node.has_error
        failed += parsed.failed
    speed = sum(map(len, files)) / 1e6 / (time.process_time() - started)
    shares = f"{with_errors / len(files):.1%} | {failed / len(files):.1%}"
    return f"| {language} | {root.name} | {len(files):,} | {definitions:,} | {shares} | {speed:.1f} |"


if __name__ == "__main__":
    print("| Language | Repository | Files | Definitions | With a syntax error | By lines | MB/s |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for language in sys.argv[2:] or REPOSITORIES:
        print(row(Path(sys.argv[1]) / REPOSITORIES[language], language), flush=True)

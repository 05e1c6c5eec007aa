"""Talks to a remote through git, and says in a user's words why it would not answer."""

import os
import re
from dataclasses import replace
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import NamedTemporaryFile

from codewell.errors import SourceError
from codewell.settings import Settings, child_environment
from codewell.sources.git import Git, complaint, empty_repository
from codewell.sources.hosts.table import Hosts
from codewell.sources.locations import is_url

LIST_REFS_SECONDS, FETCH_ONE_SECONDS = 60, 300

_NOT_GIT = "the remote answered with a web page, not with git's refs; check the URL, and any proxy or sign-in"
# How versions 2 and 0 of git's protocol name the branch that HEAD is on.
_HEAD_TARGET = re.compile(r"(?: HEAD symref-target:| symref=HEAD:)(\S+)")


class Remote:
    def __init__(self, location: str, settings: Settings, hosts: Hosts) -> None:
        self._location, self._settings, self._hosts = location, settings, hosts

    def list_refs(self) -> tuple[str | None, dict[str, str]]:
        """The default branch, and the commit of each branch and tag."""
        # Given patterns in place of these options, a host sends every ref, and it has one per pull request.
        result, packets = self._overhear("ls-remote", "--heads", "--tags", "--", self._location)
        lines = (line.split("\t") for line in self._output(result).splitlines())
        commits = {name.removesuffix("^{}"): commit for commit, name in lines}  # a tag's commit comes last
        if not commits and not packets:  # git takes a page of one line for a plain list of no refs
            raise SourceError(_NOT_GIT)
        branches = [name for name in commits if name.startswith("refs/heads/")]
        if len(branches) > 1 and (default := self._head_among(branches, packets)):
            return default, commits
        # HEAD may name a branch that was never pushed.
        usual = ("refs/heads/main", "refs/heads/master")
        return min(branches, key=lambda name: name not in usual, default=None), commits

    def fetch_into(self, clone: Path) -> None:
        refspecs = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
        options = ("--quiet", "--prune", "--update-shallow", "--no-write-fetch-head")
        self._output(self._git(clone).attempt("fetch", *options, "--", self._location, *refspecs))

    def fetch_one(self, clone: Path, ref: str) -> None:
        options = ("--quiet", "--no-tags", "--no-auto-gc", "--no-write-fetch-head")
        git, refspec = self._git(clone), f"+{ref}:{ref}"
        self._output(git.attempt("fetch", *options, "--", self._location, refspec, timeout=FETCH_ONE_SECONDS))

    def _head_among(self, branches: list[str], packets: str) -> str | None:
        """`ls-remote` cannot ask for HEAD without asking for every ref, so it is the last resort."""
        if not _HEAD_TARGET.search(packets):
            # This asks for the refs that start with HEAD, and matches none of them, so it fetches nothing.
            options = ("--dry-run", "--no-tags", "--no-auto-gc")
            _, packets = self._overhear("fetch", *options, "--", self._location, "HEAD*none:refs/none/*")
        if (named := _HEAD_TARGET.search(packets)) and named[1] in branches:
            return named[1]
        result, _ = self._overhear("ls-remote", "--symref", "--", self._location, "HEAD")
        listed = re.search(r"^ref: (\S+)\tHEAD$", self._output(result), re.MULTILINE)
        return listed[1] if listed else None

    def _overhear(self, *arguments: str) -> tuple[CompletedProcess[bytes], str]:
        """A command's result, and the packets of git's protocol that it exchanged."""
        git = self._git(empty_repository(self._settings.home))
        with NamedTemporaryFile(dir=git.folder.parent) as packets:
            traced = {**git.environment, "GIT_TRACE_PACKET": packets.name}
            result = replace(git, environment=traced).attempt(*arguments, timeout=LIST_REFS_SECONDS)
            return result, packets.read().decode(errors="replace")

    def _git(self, folder: Path) -> Git:
        config = {"http.lowSpeedLimit": "1", "http.lowSpeedTime": "60"}
        if is_url(self._location):
            for host in self._hosts:
                config |= host.git_sign_in(self._location)
        environment = {"GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file"}
        if "SSH_ASKPASS_REQUIRE" not in child_environment() and not os.isatty(2):
            environment |= {"SSH_ASKPASS_REQUIRE": "force", "SSH_ASKPASS": "false"}  # nobody can answer
        return Git(folder, config, environment)

    def _output(self, result: CompletedProcess[bytes]) -> str:
        if result.returncode:
            raise SourceError(self._cause(result.stderr))
        return result.stdout.decode(errors="replace")

    def _cause(self, stderr: bytes) -> str:
        host = next((one for one in self._hosts if one.is_signed_in_to(self._location)), None)
        if re.search(rb"info/refs not valid|unable to update url base from redirection", stderr):
            return _NOT_GIT
        if re.search(
            rb"could not read (Username|Password)|Authentication failed|returned error: 401", stderr
        ):
            if host and host.credentials:
                return host.note_refusal(self._location)
            cure = f"set {host.token_variable}" if host else "give git a credential helper for that host"
            return f"the remote asks for a sign-in, so it is private or not there; {cure}, or use an ssh URL"
        said = f"git cannot read the {'remote' if is_url(self._location) else 'folder'}: {complaint(stderr)}"
        if host and host.credentials and re.search(rb"returned error: 403|repository '.*' not found", stderr):
            return f"{said.rstrip('.')}; check the URL, and that {host.credentials} may read that repository"
        return said

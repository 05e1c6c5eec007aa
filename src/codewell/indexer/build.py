"""Builds a snapshot from a tree, analysing only content that has not been seen, and publishes it."""

import asyncio
import hashlib
import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace
from sqlalchemy import Connection

from codewell.errors import Conflict, Gone, NotFound, SourceError, StoreError, TooLarge, explain
from codewell.indexer.collector import erase
from codewell.indexer.eligibility import Rules, why_plain, why_unread
from codewell.indexer.jobs import Job, Task, batches
from codewell.indexer.pool import MAKESHIFT, ParsePool
from codewell.languages.table import LANGUAGES, language_named, language_of_path
from codewell.model.code import Blob
from codewell.model.index import (
    HISTORY,
    SNAPSHOT_PREFIX,
    WORKING_TREE,
    File,
    FileNote,
    Manifest,
    Ref,
    Repo,
    Snapshot,
)
from codewell.settings import Settings, comma_list
from codewell.snapshots.contents import Contents
from codewell.snapshots.segments import MIN_KEPT_FILES, segment_folder, shelve
from codewell.snapshots.trigrams import trigram_folder
from codewell.sources.attributes import ATTRIBUTES_FILE, declared_languages
from codewell.sources.commits import blank_each, read_history
from codewell.sources.decoding import decode
from codewell.sources.ignore_files import ignore_files_at, todays_ignore_files
from codewell.sources.repository import Source, Target
from codewell.sources.tree import MISSING_BLOB, Entry
from codewell.store import blobs, repos, runs, snapshots, syncs
from codewell.store.database import Database

# Raise it when analysing the same content would give another result; for one language, raise its row's
# `version`. Repositories are then analysed again while their old snapshots answer. A change of stored
# *format* needs a migration instead.
ANALYSER_VERSION = 3
MAX_FILES = 500_000
RETRY_PARSER_SECONDS = 3600
FACTS_WAIT_BYTES = 500_000  # with more than this to read before an answer, the graph's facts are put off
_MANY_COMMITS, _MANY_FILES = 100, 500

Progress = Callable[[int, int], None]  # done, total


def index_lock(repo_id: str) -> str:
    return f"index:{repo_id}"


def digest(*parts: object) -> str:
    return hashlib.blake2b("\0".join(map(str, parts)).encode(), digest_size=12).hexdigest()


class TreeChanged(Conflict):
    """Files were not as they had been listed. What was analysed is kept, so another try is quick."""


@dataclass(frozen=True)
class Plan:
    """What a ref should be indexed as, here and now."""

    repo: Repo
    source: Source
    target: Target
    rules: Rules  # today's
    snapshot_id: str

    def is_met_by(self, snapshot: Snapshot) -> bool:
        return snapshot.id == self.snapshot_id and not snapshot.is_due_again


class Indexer:
    def __init__(self, database: Database, settings: Settings) -> None:
        self.database, self.settings = database, settings
        self.pool = ParsePool(settings)
        self._common_analyser = f"{ANALYSER_VERSION}:{digest(*comma_list(settings.encodings))[:6]}"
        self._raised = [row for row in LANGUAGES if row.version]
        self.analyser = self._common_analyser + "".join(f":{row.name}.{row.version}" for row in self._raised)

    def analyser_of(self, language: str | None) -> str:
        """What a blob's key holds. Without a language by its name, it may be in any that a shebang names."""
        rows = [row for row in self._raised if row.name == language or (not language and row.interpreters)]
        return self._common_analyser + "".join(f":{row.name}.{row.version}" for row in rows)

    def rules(self, repo: Repo, source: Source) -> Rules:
        return Rules(frozenset(todays_ignore_files(source, repo)), comma_list(self.settings.encodings))

    async def plan(self, repo: Repo, source: Source, ref: str | None) -> Plan:
        """In a thread, unless git has nothing to do. Getting to one would then take longer than the work."""
        if ref is None and repo.default_ref == WORKING_TREE and source.is_as_last_seen():
            return self._plan(repo, source, ref)
        return await asyncio.to_thread(self._plan, repo, source, ref)

    def _plan(self, repo: Repo, source: Source, ref: str | None) -> Plan:
        target, rules = source.target(ref), self.rules(repo, source)
        return Plan(
            repo, source, target, rules, self.snapshot_id(repo, target.tree.fingerprint, rules.digest)
        )

    def snapshot_id(self, repo: Repo, fingerprint: str, rules: str) -> str:
        limits = self.settings.max_file_kb, float(self.settings.parse_seconds)
        return SNAPSHOT_PREFIX + digest(repo.id, self.analyser, *limits, fingerprint, rules)

    async def index(
        self, plan: Plan, progress: Progress, *, full: bool, is_last_try: bool
    ) -> tuple[Ref, Snapshot]:
        """Points the target's ref at a snapshot of its tree. The caller holds `index_lock`."""
        repo, target = plan.repo, plan.target
        held = {
            ref.name: snapshot for ref, snapshot in await self.database.read(snapshots.refs_of, [repo.id])
        }
        previous = held.get(target.ref)
        ref = Ref(repo.id, target.ref, target.label, plan.snapshot_id, time.time())
        stored = None if full else await self.database.read(snapshots.get, plan.snapshot_id)
        if stored and plan.is_met_by(stored):
            await self.database.write(snapshots.move_ref, ref, previous.id if previous else None)
            return ref, stored
        if full:
            await self._discard_segments(repo)
        run_id = await self.database.write(runs.start, repo.id, target.label, target.tree.commit)
        try:
            latest = max(held.values(), key=lambda snapshot: snapshot.indexed_at, default=None)
            build = _Build(self, plan, run_id, progress)
            await build.gather(None if full else previous or latest, full=full)
            if build.surprises and not is_last_try:
                raise TreeChanged("the files changed while they were being read")
            snapshot, withdrawn = await build.publish(ref, previous)
        except Exception as error:
            with suppress(StoreError):  # then the run shows as interrupted
                await self.database.write(runs.finish, run_id, str(explain(error)))
                if not await self.database.read(repos.get, repo.id):  # removed, and so must its words be
                    await self._discard_segments(repo)
            raise
        if withdrawn:
            await self._discard_segments(repo)
            await erase(self.database, withdrawn)
        return replace(ref, snapshot_id=snapshot.id), snapshot

    async def facts(self, files: Sequence[File]) -> list[bytes]:
        from codewell.indexer.facts import facts_of  # a search does not pay for importing the graph

        return await facts_of(self.database, self.pool, files)

    async def _discard_segments(self, repo: Repo) -> None:
        for folder_of in (segment_folder, trigram_folder):
            await asyncio.to_thread(shutil.rmtree, folder_of(self.settings.home, repo.id), ignore_errors=True)


class _Build:
    def __init__(self, indexer: Indexer, plan: Plan, run_id: int, progress: Progress) -> None:
        self._indexer, self._database, self._settings = indexer, indexer.database, indexer.settings
        self._plan, self._tree, self._run_id, self._progress = plan, plan.target.tree, run_id, progress
        self._entries: dict[str, tuple[Entry, str]] = {}  # with its content's key, by path
        self._declared: dict[str, str | None] = {}  # languages, by path
        self._left_out: list[FileNote] = []
        self._unread: dict[str, str] = {}
        self._blobs: dict[str, Blob] = {}  # by content's key, which a makeshift blob does not have
        self._borrowed: set[str] = set()
        self._packed_history: bytes | None = None
        self._done = self._total = 0
        self.surprises: dict[str, str] = {}  # by path, the hash of what was read in place of what was listed

    async def gather(self, nearest: Snapshot | None, *, full: bool) -> None:
        """Stores every blob. `nearest` is a snapshot to borrow from."""
        history = asyncio.ensure_future(self._history(self._plan.repo.id, nearest))
        try:
            await asyncio.to_thread(self._list)
            if nearest:
                await self._borrow(nearest)
            if not full:
                await self._database.read(self._find_stored)
            await self._analyse_missing()
            self._packed_history = await history
            if self._total >= _MANY_FILES:
                await self._indexer.pool.dismiss_idle()
        finally:
            history.cancel()

    async def publish(self, ref: Ref, previous: Snapshot | None) -> tuple[Snapshot, list[bytes]]:
        """Also the manifests of the snapshots that went because they were made under other rules."""
        manifest = await asyncio.to_thread(self._manifest)
        packed = await asyncio.to_thread(snapshots.pack, manifest)
        snapshot = self._snapshot(manifest)
        fresh = {file.key for file in (*manifest.files, *manifest.plain)} - self._borrowed

        def finish(connection: Connection) -> list[bytes]:
            snapshots.publish(
                connection,
                snapshot,
                packed,
                self._packed_history,
                ref=replace(ref, snapshot_id=snapshot.id),
                replacing=previous.id if previous else None,
                blob_keys=fresh,
            )
            runs.finish(connection, self._run_id)
            others = [
                one for one in snapshots.list_of(connection, ref.repo_id) if one.rules != snapshot.rules
            ]
            refs_before = len(snapshots.refs_of(connection, [ref.repo_id])) if others else 0
            gone = snapshots.withdraw(connection, [one.id for one in others])
            if refs_before > 1 and self._plan.repo.registered and self._plan.source.is_remote:
                syncs.request(connection, ref.repo_id)  # a tracked ref may have been among them
            return gone

        if len(fresh) >= MIN_KEPT_FILES:
            await self._lay_out_words(manifest.files)
        return snapshot, await self._database.write(finish)

    def _snapshot(self, manifest: Manifest) -> Snapshot:
        snapshot_id, now, retry_at = self._plan.snapshot_id, time.time(), None
        if self.surprises:  # the planned id belongs to the tree as it was listed
            snapshot_id = SNAPSHOT_PREFIX + digest(snapshot_id, sorted(self.surprises.items()))
        if any(note.reason == MISSING_BLOB for note in manifest.left_out):
            retry_at = now  # it may be fetched at any moment, and looking costs little
        elif any(MAKESHIFT in blob.key for blob in self._blobs.values()):
            retry_at = now + RETRY_PARSER_SECONDS
        return Snapshot(
            id=snapshot_id,
            repo_id=self._plan.repo.id,
            commit_id=self._tree.commit,
            dirty=self._tree.dirty or bool(self.surprises and self._tree.commit),
            analyser=self._indexer.analyser,
            indexed_at=now,
            files=len(manifest.files),
            chunks=sum(file.chunks for file in manifest.files),
            rules=self._plan.rules.digest,
            retry_at=retry_at,
        )

    def _list(self) -> None:
        listing, rules = self._tree.listing(), self._plan.rules
        if len(listing.entries) > MAX_FILES:
            raise TooLarge(f"the source has more than {MAX_FILES:,} files; index a folder within it")
        if self._tree.commit and self._plan.target.ref != WORKING_TREE:
            rules = rules.plus(ignore_files_at(self._plan.source, [self._tree.commit]))
        self._left_out, self._unread = list(listing.left_out), dict(listing.unread)
        self._declared = self._read_attributes(listing.entries)
        for entry in listing.entries:
            if reason := why_unread(entry, self._settings.max_file_kb * 1024, rules):
                self._left_out.append(FileNote(entry.path, reason))
                self._unread[entry.path] = entry.oid
            else:
                self._admit(entry)

    def _read_attributes(self, entries: list[Entry]) -> dict[str, str | None]:
        listed = [one for one in entries if one.path.rpartition("/")[2] == ATTRIBUTES_FILE and one.oid]
        texts = {}
        for entry, content in zip(listed, self._tree.read(listed) if listed else [], strict=True):
            if isinstance(content, FileNote):
                self.surprises[entry.path] = ""
                continue
            if content[0].oid != entry.oid:
                self.surprises[entry.path] = content[0].oid
            texts[entry.path] = decode(content[1], self._plan.rules.encodings)[0] or ""
        declared = declared_languages(texts, (entry.path for entry in entries), self._settings)
        return {path: language_named(name) for path, name in declared.items()}

    def _admit(self, entry: Entry) -> str:
        language, declared = language_of_path(entry.path), self._declared.get(entry.path)
        overruled = (declared, self._indexer.analyser_of(declared)) if declared else ()
        key = digest(
            entry.oid, language, why_plain(entry.path), self._indexer.analyser_of(language), *overruled
        )
        self._entries[entry.path] = entry, key
        return key

    async def _borrow(self, nearest: Snapshot) -> None:
        """A held snapshot already describes most of the blobs, and keeps them from being collected."""
        if packed := await self._database.read(snapshots.manifest, nearest.id):
            files = (await asyncio.to_thread(snapshots.unpack_manifest, packed)).files
            self._blobs = {
                f.key: Blob(f.key, f.language, None, f.note, f.chunks)
                for f in files
                if MAKESHIFT not in f.key
            }
            self._borrowed = set(self._blobs)

    def _find_stored(self, connection: Connection) -> None:
        unknown = {key for _, key in self._entries.values()} - self._borrowed
        self._blobs |= blobs.describe(connection, unknown)
        keys = {self._indexer.pool.makeshift_key(key): key for key in unknown - self._blobs.keys()}
        recent = blobs.describe(connection, keys, since=time.time() - RETRY_PARSER_SECONDS)
        self._blobs |= {keys[blob.key]: blob for blob in recent.values()}

    async def _analyse_missing(self) -> None:
        # A second round is needed only if a file changed on disk while its twin relied on it.
        while missing := {key: entry for entry, key in self._entries.values() if key not in self._blobs}:
            self._total += len(missing)
            self._progress(self._done, self._total)
            await self._database.write(self._store, [])
            # A repository that nobody registered is read only because a question waits for it.
            is_long = sum(entry.size for entry in missing.values()) > FACTS_WAIT_BYTES
            task = Task.ALL_BUT_FACTS if is_long and not self._plan.repo.registered else Task.ALL
            waiting = batches(list(missing.values()), self._indexer.pool.size)
            async with asyncio.TaskGroup() as lanes:
                for _ in range(self._indexer.pool.size + 1):  # one reads and stores while the rest parse
                    lanes.create_task(self._work_through(waiting, task))

    async def _work_through(self, waiting: Iterator[list[Entry]], task: Task) -> None:
        for batch in waiting:
            jobs = {}
            for listed, content in zip(batch, await asyncio.to_thread(self._tree.read, batch), strict=True):
                if isinstance(content, FileNote):
                    del self._entries[listed.path]
                    self._left_out.append(content)
                    self.surprises[listed.path] = ""
                    continue
                entry, data = content
                if entry.oid != listed.oid:
                    self.surprises[entry.path] = entry.oid
                key = self._admit(entry)
                language, declared = language_of_path(entry.path), self._declared.get(entry.path)
                jobs[key] = Job(key, language, data, why_plain(entry.path), declared=declared, task=task)
            analysed = await self._indexer.pool.analyse(list(jobs.values()))
            self._done += len(batch)
            await self._database.write(self._store, analysed)
            for key, blob in zip(jobs, analysed, strict=True):
                self._blobs[key] = Blob(blob.key, blob.language, blob.skipped, blob.note, blob.chunks)
            self._progress(self._done, self._total)

    def _store(self, connection: Connection, analysed: list[Blob]) -> None:
        if not runs.advance(connection, self._run_id, self._done, self._total):
            raise NotFound("the repository was removed while it was being indexed")
        blobs.put(connection, analysed)

    async def _history(self, repo_id: str, nearest: Snapshot | None) -> bytes | None:
        commit = self._tree.commit
        if commit is None:
            return None
        known = await self._database.read(snapshots.history, repo_id, nearest.commit_id) if nearest else None
        if known and nearest and nearest.commit_id == commit:
            return known

        loop = asyncio.get_running_loop()

        def blanked(subjects: list[str]) -> list[str]:
            if len(subjects) < _MANY_COMMITS:
                return blank_each(subjects)
            return asyncio.run_coroutine_threadsafe(self._blanked_by_worker(subjects), loop).result()

        def read() -> bytes:
            before = snapshots.unpack_history(known)
            return snapshots.pack(read_history(self._tree.git, commit, before, blanked))

        try:
            return await asyncio.to_thread(read)
        except SourceError as error:  # as in a clone without old trees; the code is still worth having
            self._left_out.append(FileNote(HISTORY, str(error)))
            return None

    async def _blanked_by_worker(self, subjects: list[str]) -> list[str]:
        """A worker has loaded the rules, which would take this process longer than all of the history."""
        job = Job(HISTORY, None, "\0".join(subjects).encode(), task=Task.BLANK)
        [blob] = await self._indexer.pool.analyse([job])
        if blob.skipped:
            raise SourceError(blob.skipped)
        return blob.text.decode().split("\0")

    async def _lay_out_words(self, files: list[File]) -> None:
        """So that the first search finds its segments on disk."""
        folder = segment_folder(self._settings.home, self._plan.repo.id)
        with suppress(Gone):  # blobs have been collected, as publishing is about to find
            await shelve(files, [], folder, Contents(self._database, 0))

    def _manifest(self) -> Manifest:
        files, plain, left_out, unread = [], [], list(self._left_out), dict(self._unread)
        for path, (entry, key) in sorted(self._entries.items()):
            blob = self._blobs[key]
            file = File(path, blob.key, blob.language, blob.chunks, blob.note, entry.size, entry.oid)
            if not blob.skipped:
                files.append(file)
                continue
            left_out.append(FileNote(path, blob.skipped))
            unread[path] = entry.oid
            if blob.chunks:
                plain.append(file)
        notes = sorted((FileNote(_printable(n.path), n.reason) for n in left_out), key=lambda note: note.path)
        return Manifest(files, notes, plain, {_printable(path): oid for path, oid in unread.items()})


def _printable(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")

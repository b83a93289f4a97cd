"""Where an analysis keeps its files, and how a new result takes the place of the last.

DuckDB lets nobody read a file that is being written. So each run gets a read-only file of its
own, and `NAME.duckdb` is a link that is swapped.
"""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from explanet.model.errors import NotFoundError, WorkspaceError
from explanet.model.paths import sync


@dataclass(frozen=True)
class Versions:
    root: Path
    name: str

    @property
    def link(self) -> Path:
        return self.root / f"{self.name}.duckdb"

    @property
    def staging(self) -> Path:
        """All that a refresh writes before it is complete."""
        return self._private / "staging"

    def file(self, run_id: int) -> Path:
        return self._results / f"{run_id}.duckdb"

    def snapshot(self, run_id: int) -> Path:
        return self._private / f"{run_id}.parquet"

    def lock(self, purpose: str) -> FileLock:
        """The system releases it when its process dies. Any thread may release it."""
        return FileLock(self.root / "locks" / f"{self.name}.{purpose}", thread_local=False)

    def run_ids(self) -> list[int]:
        stems = (file.stem for file in self._results.glob("*.duckdb"))
        return sorted(int(stem) for stem in stems if stem.isdecimal())

    def latest(self) -> int | None:
        return max(self.run_ids(), default=None)

    def existing(self, run_id: int | None = None) -> int:
        """The given run if it is still kept, or else the latest."""
        kept = self.run_ids()
        if not kept:
            raise NotFoundError(f'"{self.name}" has no result yet. Refresh it first.')
        if run_id is not None and run_id not in kept:
            raise NotFoundError(
                f'Run {run_id} of "{self.name}" is not kept. The latest is run {kept[-1]}.'
            )
        return run_id or kept[-1]

    def check_link_is_ours(self) -> None:
        link = self.link
        is_ours = link.is_symlink() and link.readlink().parent == Path("versions", self.name)
        if (link.exists() or link.is_symlink()) and not is_ours:
            raise WorkspaceError(f"{link} is in the way, and explanet did not make it. Move it.")

    def clear_staging(self) -> None:
        shutil.rmtree(self.staging, ignore_errors=True)

    def install(self, run_id: int, result: Path, snapshot: Path) -> None:
        """The run exists from the moment that its result has its name."""
        self._results.mkdir(parents=True, exist_ok=True)
        self.snapshot(run_id).unlink(missing_ok=True)
        for draft, final in ((snapshot, self.snapshot(run_id)), (result, self.file(run_id))):
            if draft.exists():
                draft.chmod(draft.stat().st_mode & 0o444)
                sync(draft)
                draft.replace(final)
                sync(final.parent)
        self.relink()

    def relink(self) -> None:
        """Point the link at the latest run, as a crash may have kept `install` from doing."""
        if (latest := self.latest()) is None or self.link.resolve() == self.file(latest):
            return
        self.check_link_is_ours()
        draft = self._results / "link"
        draft.unlink(missing_ok=True)
        draft.symlink_to(self.file(latest).relative_to(self.root))
        draft.replace(self.link)
        sync(self.root)

    def prune(self, keep: int) -> None:
        """Readers that have an old file open can go on reading it."""
        for run_id in self.run_ids()[:-keep]:
            self.snapshot(run_id).unlink(missing_ok=True)
            self.file(run_id).unlink()

    def delete(self) -> None:
        with suppress(WorkspaceError):
            self.check_link_is_ours()
            self.link.unlink(missing_ok=True)
        for folder in (self._results, self._private):
            if folder.exists():
                shutil.rmtree(folder)

    @property
    def _results(self) -> Path:
        return self.root / "versions" / self.name

    @property
    def _private(self) -> Path:
        return self.root / "private" / self.name

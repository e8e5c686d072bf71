"""One visitor's files, settings, results and jobs. Nothing here is shared or written to disk."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from core.jobs.background import Job
from core.results import Result
from core.settings import Settings
from core.tables.upload import Upload

SettingsType = TypeVar("SettingsType", bound=Settings)
Value = TypeVar("Value")


@dataclass(frozen=True)
class Finished:
    uses: tuple[str, ...]
    fingerprint: str
    result: Result


@dataclass
class Workspace:
    """Uploads and settings are kept under keys such as "study" and "study.read".

    A result names the keys that it uses, where "study" covers "study.read" too, and is current
    for as long as nothing under them changes. An entry such as "-impute.method" exempts a field.
    """

    uploads: dict[str, Upload] = field(default_factory=dict)
    settings: dict[str, Settings] = field(default_factory=dict)
    results: dict[str, Finished] = field(default_factory=dict)
    jobs: dict[str, tuple[tuple[str, ...], str, Job]] = field(default_factory=dict)
    revision: int = 0
    """Part of every form widget's key, so that raising it redraws them from the settings."""
    saved: set[str] = field(default_factory=set)
    """The fingerprints of the results that a project file holds."""
    _derived: dict[str, tuple[str, Any]] = field(default_factory=dict)

    def get(self, model: type[SettingsType], key: str = "") -> SettingsType:
        stored = self.settings.get(key or model.section)
        return stored if isinstance(stored, model) else model()

    def apply(self, settings: Settings, key: str = "") -> None:
        """Changes settings from outside their form."""
        self.settings[key or settings.section] = settings
        self.revision += 1

    def fingerprint(self, uses: Sequence[str]) -> str:
        parts = [f"{key}={upload.digest}" for key, upload in self.uploads.items()]
        # Defaults are left out, so that merely opening a form changes nothing.
        parts += [
            f"{key}.{name}={value!r}"
            for key, settings in self.settings.items()
            for name, value in settings.model_dump(exclude_defaults=True).items()
            if f"-{key}.{name}" not in uses
        ]
        prefixes = tuple(use + mark for use in uses for mark in "=.")
        used = sorted(part for part in parts if part.startswith(prefixes))
        return hashlib.sha256("\n".join(used).encode()).hexdigest()

    def current(self, name: str) -> Any:
        """The finished result of that name, or None if there is none or it is out of date."""
        finished = self.results.get(name)
        if finished and finished.fingerprint == self.fingerprint(finished.uses):
            return finished.result
        return None

    @property
    def unsaved(self) -> bool:
        """Whether a current result on the visitor's own data is in no project file."""
        own = {key.split(".")[0] for key, upload in self.uploads.items() if not upload.is_demo}
        return any(
            own.intersection(finished.uses) and finished.fingerprint not in self.saved
            for name, finished in self.results.items()
            if self.current(name) is not None
        )

    def derived(self, name: str, uses: Sequence[str], compute: Callable[[], Value]) -> Value:
        """A quick value, such as a parsed table, kept until what it uses changes."""
        fingerprint = self.fingerprint(uses)
        if name not in self._derived or self._derived[name][0] != fingerprint:
            self._derived[name] = fingerprint, compute()
        return self._derived[name][1]

    def settle_jobs(self) -> None:
        """Keeps the results of finished jobs, and stops those whose inputs have changed."""
        for name, (uses, fingerprint, job) in list(self.jobs.items()):
            if job.result is not None:
                self.results[name] = Finished(uses, fingerprint, job.result)
            elif fingerprint == self.fingerprint(uses) and not job.abandoned:
                continue
            job.cancel()
            del self.jobs[name]


def workspace() -> Workspace:
    if "workspace" not in st.session_state:
        st.session_state["workspace"] = Workspace()
    return st.session_state["workspace"]

"""A user's files, settings and finished results, and which of those results are current."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from core.results import Result
from core.settings import Settings
from core.tables.upload import Upload

SettingsType = TypeVar("SettingsType", bound=Settings)


@dataclass(frozen=True)
class Finished:
    uses: tuple[str, ...]
    fingerprint: str
    result: Result


@dataclass
class Project:
    """Uploads and settings are kept under keys such as "study" and "study.read".

    A result names the keys that it uses, where "study" covers "study.read" too, and is current
    for as long as nothing under them changes. An entry such as "-impute.method" exempts a field.
    """

    uploads: dict[str, Upload] = field(default_factory=dict)
    settings: dict[str, Settings] = field(default_factory=dict)
    results: dict[str, Finished] = field(default_factory=dict)

    def get(self, model: type[SettingsType], key: str = "") -> SettingsType:
        stored = self.settings.get(key or model.section)
        return stored if isinstance(stored, model) else model()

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

    def snapshot(self) -> "Project":
        """A copy with only the current results, which later changes here leave alone."""
        current = {name: each for name, each in self.results.items() if self.current(name)}
        return Project(dict(self.uploads), dict(self.settings), current)

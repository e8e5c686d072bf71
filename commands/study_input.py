"""The flags of every command that reads a study."""

from dataclasses import dataclass
from pathlib import Path

from cyclopts import Parameter

from commands.run import Flags, Run
from core.settings import Settings
from core.study.build import build_study
from core.study.settings import StudySettings
from core.study.study import Study
from core.tables.read import read_table
from core.tables.table import ReadSettings


@Parameter(name="*")
@dataclass
class StudyInput:
    study: Flags[StudySettings] = None
    read: Flags[ReadSettings] = None

    def load(self, data: Path, run: Run) -> tuple[Study, list[Settings]]:
        """The study, and the settings that belong in settings.toml."""
        read = run.resolve(ReadSettings, self.read)
        study = build_study(
            read_table(run.open(data), read), run.resolve(StudySettings, self.study)
        )
        return study, [read, study.settings]

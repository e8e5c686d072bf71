"""The loaded study, for every page that needs it."""

from components.widgets.state import workspace
from components.widgets.upload import loaded_table
from core.demo.cohort import demo_cohort
from core.settings import Settings
from core.study.build import build_study
from core.study.settings import StudySettings
from core.study.study import Study
from core.tables.table import ReadSettings


def current_study() -> Study:
    """The loaded study, or the demo with its label."""
    space, table = workspace(), loaded_table("study", demo_cohort)
    assert table is not None
    return space.derived("study", ["study"], lambda: build_study(table, space.get(StudySettings)))


def study_settings() -> list[Settings]:
    """What settings.toml needs for a command to read the study as the dashboard has."""
    return [workspace().get(ReadSettings, "study.read"), workspace().get(StudySettings)]

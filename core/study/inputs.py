"""A study's files and settings, put together the same way for a page and a command."""

from core.study.build import build_study
from core.study.outline_file import read_outlines
from core.study.settings import StudySettings
from core.study.study import Study
from core.tables.join import JoinSettings
from core.tables.read import read_table
from core.tables.table import RawTable, ReadSettings
from core.tables.upload import Upload


def second_table(upload: Upload, read: ReadSettings, join: JoinSettings) -> RawTable:
    return read_table(upload, read.changed(sheet=join.join_sheet))


def study_with_outlines(table: RawTable, settings: StudySettings, upload: Upload | None) -> Study:
    if upload is None:
        return build_study(table, settings)
    outlines, column, _ = read_outlines(upload, settings.outline_name)
    return build_study(table, settings.changed(outline_name=column), outlines)

"""Chemical mixtures: which groups of chemicals go with an outcome, despite non-detects."""

from functools import partial

import streamlit as st

from components.widgets.form import settings_download
from components.widgets.jobs import analysis
from components.widgets.mixtures_input import DATA, LIMITS, mixture_form
from components.widgets.mixtures_results import show_answer, show_details
from components.widgets.mixtures_simulation import show_simulation
from components.widgets.shell import run_app
from components.widgets.state import workspace
from components.widgets.text import page_header, show_decisions
from components.widgets.upload import table_input
from core.demo.mixtures import demo_mixture
from core.jobs.progress import Progress
from core.mixtures.results import MixtureResult
from core.mixtures.settings import MixtureSettings
from core.tables.table import RawTable


def render() -> None:
    page_header(
        "Chemical mixtures",
        "Which groups of chemicals go with an outcome, when many values are below detection?",
    )
    views = ["Analyze a study", "Compare the methods by simulation"]
    view = st.radio(
        "View", views, horizontal=True, label_visibility="collapsed", key="mixtures.view"
    )
    if view == views[1]:
        show_simulation()
        return
    label = "One row for each subject and one column for each chemical; non-detects such as <0.5"
    table = table_input(DATA, demo_mixture, label)
    if table is None:
        return
    is_demo, lead = workspace().uploads[DATA].is_demo, st.container()
    settings = mixture_form(table)
    if not settings.group:
        lead.info("Choose the chemicals of each group, such as all PCBs or all metals.")
        return
    with lead:
        compute, button = partial(_fit, table, settings), "" if is_demo else "Fit the model"
        result = analysis("mixtures", [DATA, LIMITS, settings.section], compute, button)
        if not result:
            return
        show_answer(result)
    show_decisions(result.decisions)
    show_details(result)
    settings_download(table.settings, result.settings)


def _fit(table: RawTable, settings: MixtureSettings, progress: Progress) -> MixtureResult:
    # Imported here so that the page opens without waiting for Numba.
    from core.mixtures.run import run_mixture

    return run_mixture(table, settings, progress)


if __name__ == "__main__":
    run_app()

"""Impute: pick a method, tune it, and see the result on a map."""

import streamlit as st

from components.maps.points import imputed_map
from components.widgets.display import show_table
from components.widgets.imputation import USES, current_imputation, current_validation
from components.widgets.inside import show_participant, show_region
from components.widgets.map import show_map
from components.widgets.method import method_form
from components.widgets.shell import run_app
from components.widgets.state import workspace
from components.widgets.study import current_study
from components.widgets.text import answer, next_step, page_header, show_decisions
from core.validation.compare import error_by_precision
from core.validation.output import describe_imputation


def render() -> None:
    page_header("Impute", "What level does each unmeasured home probably have?")
    study = current_study()
    controls, results = st.columns([1, 2.4], gap="large")
    with controls:
        method_form(study)
    with results:
        lead = st.container()
        with lead:
            imputation = current_imputation(study)
        if imputation is None:
            return
        scene = workspace().derived("imputed map", USES, lambda: imputed_map(study, imputation))
        clicked = show_map(scene, "impute", clickable=True)
        with lead:
            finding = st.empty()
            with finding:
                answer(describe_imputation(imputation))
            if validation := current_validation(study):
                with finding:
                    answer(f"{describe_imputation(imputation)} {validation.describe()}")
        with st.container(horizontal=True):
            next_step("threshold", "Next: choose a confidence threshold")
            next_step("compare", "Or compare and tune the methods")
        show_decisions((*imputation.decisions, *(validation.decisions if validation else ())))
        if validation and (by_precision := error_by_precision(study, validation)) is not None:
            st.subheader("Error by geocode precision", anchor=False)
            show_table(by_precision, "error-by-precision", {by_precision.columns[-1]: "percent"})

    participant, region = st.tabs(
        ["Why this level?", "Inside a region"], key="inside", on_change="rerun"
    )
    if participant.open:
        with participant:
            show_participant(study, imputation, clicked)
    if region.open:
        with region:
            show_region(study)


if __name__ == "__main__":
    run_app()

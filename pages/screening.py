"""The Screening page."""

import streamlit as st

from components.widgets import screening_train, screening_use
from components.widgets.display import download
from components.widgets.shell import run_app
from components.widgets.state import workspace
from components.widgets.text import answer, literal, page_header
from components.widgets.upload import file_input
from core.screening.settings import TOOLKIT_NAMES, DraggedCutoffs
from core.screening.toolkit import Toolkits
from core.screening.toolkit_file import load_toolkits, toolkit_bytes

SAVED = "screening_toolkit"
SOURCES = ("Train a toolkit", "Open a saved toolkit")
USE_TABS = ["Nomogram", "One child", "A whole school"]


def render() -> None:
    page_header("Screening", "Which children should see a dentist, judging by a short survey?")
    source = st.radio(
        "Start from",
        SOURCES,
        horizontal=True,
        key="screening.source",
        label_visibility="collapsed",
        persist_state="session",
    )
    result = screening_train.trained_result() if source == SOURCES[0] else None
    if result:
        toolkits = screening_train.with_dragged_cutoffs(result.toolkits)
        uses, scores = [*screening_train.USES, DraggedCutoffs.section], "screening_scores"
    elif source == SOURCES[1] and (saved := _saved_toolkits()):
        toolkits, uses, scores = saved, [SAVED], "screening_saved_scores"
    else:
        return

    lead, names = st.container(), [each.name for each in toolkits.toolkits]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Toolkit to show",
            names,
            names.index(toolkits.fullest.name),
            TOOLKIT_NAMES.__getitem__,
            width=320,
        )
        download("Save the toolkits", "toolkit.json", lambda: toolkit_bytes(toolkits))
    toolkit = toolkits.toolkits[names.index(name)]
    with lead:
        if result:
            answer(result.findings(name))
        (st.warning if toolkits.is_demo else st.caption)(toolkits.notice)

    *judge, nomogram, child, school = st.tabs(["Judge", *USE_TABS] if result else USE_TABS)
    if result:
        with judge[0]:
            screening_train.show_judgment(result, toolkit)
    with nomogram:
        screening_use.show_nomogram(toolkits, toolkit)
    with child:
        screening_use.one_child(toolkits)
    with school:
        screening_use.whole_school(toolkits, uses, scores)


def _saved_toolkits() -> Toolkits | None:
    space = workspace()
    file_input(SAVED, "A toolkit.json saved by Fluorimap", load_toolkits, lambda *_: None, "JSON")
    if SAVED not in space.uploads:
        return None
    st.caption(literal(space.uploads[SAVED].name))
    return space.derived(SAVED, [SAVED], lambda: load_toolkits(space.uploads[SAVED]))


if __name__ == "__main__":
    run_app()

"""What surrounds every page."""

import logging
import runpy
import traceback
from collections.abc import Callable

import streamlit as st

from components.widgets.state import workspace
from components.widgets.text import literal
from core.assets import ASSETS
from core.errors import InputError


def show_page(render: Callable[[], None]) -> None:
    """Runs a page so that no visitor sees a traceback."""
    st.html(ASSETS / "dashboard.css")
    try:
        render()
    except InputError as error:
        st.error(literal(error))
    except Exception as error:
        # An exception's own message may quote a cell, so only its kind and place are logged.
        place = "".join(traceback.format_tb(error.__traceback__))
        logging.getLogger("fluorimap").error("%s\n%s", type(error).__name__, place)
        st.error(
            "Something went wrong inside Fluorimap. Your data and finished results are still "
            "here. Try other settings, and report the lines printed where Fluorimap was started."
        )
    workspace().settle_jobs()


def run_app() -> None:
    """Streamlit runs a file of pages/ directly when a fresh server's first visit is a deep link."""
    runpy.run_path(str(ASSETS.parent / "app.py"), run_name="__main__")

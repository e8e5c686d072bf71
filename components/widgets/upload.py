"""The one uploader."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from components.widgets.state import workspace
from core.tables.read import read_table
from core.tables.table import RawTable, ReadSettings
from core.tables.upload import Upload
from core.tables.write import csv_bytes

Demo = Callable[[], pd.DataFrame]


def table_input(slot: str, demo: Demo | None = None, label: str = "Your file") -> RawTable | None:
    if file := st.file_uploader(label, key=f"upload.{slot}"):
        workspace().uploads[slot] = Upload(file.name, file.getvalue())
    return loaded_table(slot, demo)


def loaded_table(slot: str, demo: Demo | None = None) -> RawTable | None:
    space = workspace()
    if slot not in space.uploads:
        if demo is None:
            return None
        space.uploads[slot] = Upload("synthetic-demo.csv", csv_bytes(demo()), is_demo=True)
    if space.uploads[slot].is_demo:
        st.badge("Synthetic demo data: no real people", color="orange")
    settings = space.get(ReadSettings, f"{slot}.read")
    return space.derived(f"{slot}.table", [slot], lambda: read_table(space.uploads[slot], settings))

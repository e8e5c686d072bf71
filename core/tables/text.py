"""Typed values as the text that a person would see, and text that spreadsheets must not run."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# A sign starts a formula only before a name or a calculation, so -1.5 and a lone dash are safe.
_FORMULA = r"\s*(?:[=@]|[+-]+\s*[\pL@$_'\"{]|[+-].*[(|!=]|[+-]+[\d.,\s]+[-+*/^&])"


def as_text(values: pd.Series | pd.Index | pa.Array | pa.ChunkedArray) -> pa.Array:
    """Empty where missing. A number gets its shortest spelling, so a 32-bit 0.2 reads 0.2."""
    if isinstance(values, pd.Series | pd.Index):
        if values.dtype == object and pd.api.types.infer_dtype(values) != "string":
            return pa.array([value_text(value) for value in values], pa.large_string())
        values = pa.array(values, from_pandas=True)
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    if pa.types.is_dictionary(values.type):
        return as_text(values.dictionary).take(values.indices).fill_null("")
    if pa.types.is_nested(values.type) or "binary" in str(values.type):
        return pa.array([value_text(value) for value in values.to_pylist()], pa.large_string())
    text = values.cast(pa.large_string())
    if pa.types.is_boolean(values.type):
        text = pc.utf8_upper(text)
    elif pa.types.is_timestamp(values.type):
        text = pc.replace_substring_regex(text, r"( 00:00:00)?(\.0+)?$", "", max_replacements=1)
    elif pa.types.is_floating(values.type):
        # Long ids are often stored as floats, which would otherwise be spelled 1.2345e+11.
        numbers = values.to_numpy(zero_copy_only=False)
        whole = (np.abs(numbers) >= 1e9) & (np.abs(numbers) < 1e18) & (numbers == np.floor(numbers))
        if whole.any():
            digits = pa.array(numbers[whole].astype(np.int64)).cast(text.type)
            text = pc.replace_with_mask(text, whole, digits)
        text = pc.if_else(np.isnan(numbers), None, text)
    return text.fill_null("")


def value_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return "" if value != value else str(value).removesuffix(".0")
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, bytes):
        return value.hex()
    return "" if value is None or value is pd.NA or value is pd.NaT else str(value)


def text_frame(columns: list[pa.Array], first_row: int = 1) -> pd.DataFrame:
    """Columns of text, numbered from 0, with rows numbered as the user sees them."""
    frame = pd.DataFrame({index: pd.array(text, "str") for index, text in enumerate(columns)})
    frame.index += first_row
    return frame


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(text, pattern).to_numpy(zero_copy_only=False)


def guard_formulas(text: pa.Array) -> pa.Array:
    """Puts an apostrophe before anything that a spreadsheet would calculate."""
    risky = matches(text, f"(?s)^'*{_FORMULA}")
    if not risky.any():
        return text
    # R's -Inf, and ditto marks such as --do--, which no spreadsheet can calculate.
    risky &= ~matches(text, r"^([+-][Ii]nf|-+[\pL ]+-+)$")
    return pc.if_else(risky, pc.utf8_replace_slice(text, 0, 0, "'"), text)


def unguard_formulas(text: pa.Array) -> pa.Array:
    if not pc.any(pc.starts_with(text, "'")).as_py():
        return text
    return pc.if_else(matches(text, f"(?s)^'+{_FORMULA}"), pc.utf8_slice_codeunits(text, 1), text)

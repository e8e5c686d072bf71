import json

import pandas as pd
import pytest

import cli
from commands import folder
from tests.studies import small_frame


@pytest.fixture
def data(tmp_path):
    small_frame().to_csv(tmp_path / "study.csv", index=False)
    return tmp_path / "study.csv"


def run(command, data, out, *flags):
    cli.main([command, str(data), "--out", str(out), *map(str, flags)])
    return {path.name: path.read_bytes() for path in out.iterdir()}


def refused(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        run(*arguments)
    assert stop.value.code == 2
    return capsys.readouterr().err


def test_impute_keeps_every_cell_and_its_settings_repeat_the_run(data, tmp_path):
    first = run(
        "impute",
        data,
        tmp_path / "a",
        "--method",
        "pamrf",
        "--threshold",
        0.8,
        "--imputations",
        3,
        "--seed",
        5,
    )
    given, imputed = (pd.read_csv(each, dtype=str) for each in (data, tmp_path / "a/imputed.csv"))
    pd.testing.assert_frame_equal(imputed[given.columns], given)
    assert set(imputed["imp_status"]) == {"measured", "imputed", "below_threshold"}
    assert imputed["imp_level"].isna().equals(imputed["imp_status"] == "below_threshold")
    assert len(pd.read_csv(tmp_path / "a/imputations.csv")) == 4 * len(given)
    assert json.loads(first["summary.json"])["counts"]["rows"] == len(given)
    second = run("impute", data, tmp_path / "b", "--settings", tmp_path / "a/settings.toml")
    assert first | {"summary.json": b""} == second | {"summary.json": b""}


def test_each_command_writes_its_table_and_clears_the_last_runs(data, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "notes.txt").write_text("mine")
    compared = run("compare", data, out, "--methods", "idw", "knn", "--preset", "published")
    assert compared["comparison.csv"].startswith(
        b"method,error,error_low,error_high,n,spearman,seconds"
    )
    associated = run(
        "associate", data, out, "--outcome", "caries", "--method", "knn", "--threshold", 0.85
    )
    assert associated["associations.csv"].startswith(
        b"outcome,dataset,contrast,estimate,se,low,high,p,fmi,n"
    )
    assert set(pd.read_csv(out / "associations.csv")["dataset"]) == {
        "observed",
        "threshold 0.85",
        "all",
    }
    simulated = run("simulate", data, out, "--replicates", 2, "--missing", 0.5, "--methods", "knn")
    assert simulated["simulation.csv"].startswith(b"missing,method,mean,se,see,coverage")
    assert set(simulated) == {
        "notes.txt",
        "simulation.csv",
        "replicates.csv",
        "settings.toml",
        "summary.json",
    }


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--value", "lead"], "no column named lead"),
        (["--threshold", "2"], "--threshold"),
        (["--method", "magic"], "pamrf"),
        (["--method", "knn", "--allowed-error", "0.0001"], "No threshold qualifies"),
        (["--settings", "absent.toml"], "Cannot read"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(data, tmp_path, capsys, flags, message):
    assert message in refused(capsys, "impute", data, tmp_path / "out", *flags)
    assert list(tmp_path.iterdir()) == [data]


def test_neither_an_input_nor_a_users_file_is_replaced(data, tmp_path, capsys):
    out = tmp_path / "out"
    before = run("impute", data, out, "--method", "idw")
    assert "replace its input" in refused(capsys, "compare", out / "imputed.csv", out)
    (out / "comparison.csv").write_text("mine")
    assert "not written by an earlier run" in refused(
        capsys, "compare", data, out, "--methods", "idw"
    )
    assert {path.name: path.read_bytes() for path in out.iterdir()} == before | {
        "comparison.csv": b"mine"
    }


def test_a_failure_while_writing_leaves_the_folder_as_it_was(data, tmp_path):
    def failing():
        raise OSError("disk full")

    before = run("compare", data, tmp_path / "out", "--methods", "idw")
    for out in (tmp_path / "out", tmp_path / "new"):
        with pytest.raises(OSError, match="disk full"):
            folder.write_folder(out, {"first.csv": b"1", "second.csv": failing})
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[imput]\nmethod = "idw"', "Did you mean [impute]"),
        ("[impute]\npowr = 2", "no setting named powr"),
        ("[impute]\npower = -1", "Power (power)"),
        ('method = "idw"', "under a [section]"),
        ("format = 2", "newer Fluorimap"),
        ("[impute", "not valid TOML"),
    ],
)
def test_a_bad_settings_file_names_its_fault(data, tmp_path, capsys, content, message):
    (path := tmp_path / "settings.toml").write_text(content)
    assert message in refused(capsys, "impute", data, tmp_path / "out", "--settings", path)

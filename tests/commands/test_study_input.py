import pandas as pd
import pytest

import cli
from tests.tables import csv_of, homes


def test_a_joined_study_repeats_from_its_settings(tmp_path, capsys):
    ids = ["007", "7", *map(str, range(10, 20))]
    (tmp_path / "homes.csv").write_text(csv_of({"id": ids, "note": ["=1+1"] * 12} | homes(12)))
    (tmp_path / "lab.csv").write_text(csv_of({"ID": ids[1:10], "F (ug/L)": [100, 400, 900] * 3}))
    command = ["impute", str(tmp_path / "homes.csv"), "--method", "idw", "--out"]
    join = ["--join", str(tmp_path / "lab.csv")]
    saved = ["--settings", str(tmp_path / "first" / "settings.toml")]
    cli.main([*command, str(tmp_path / "first"), *join])
    cli.main([*command, str(tmp_path / "second"), *join, *saved])
    first, second = (tmp_path / name / "imputed.csv" for name in ("first", "second"))
    assert first.read_bytes() == second.read_bytes()
    output = pd.read_csv(first, dtype=str)
    assert output["id"].tolist() == ids
    assert set(output["note"]) == {"'=1+1"}
    assert output["imp_status"].tolist() == ["imputed"] + ["measured"] * 9 + ["imputed"] * 2
    assert output["imp_level"][1:4].tolist() == ["0", "1", "2"]

    with pytest.raises(SystemExit, match="2"):
        cli.main([*command, str(tmp_path / "third"), *saved])
    assert "--join" in capsys.readouterr().err
    assert not (tmp_path / "third").exists()

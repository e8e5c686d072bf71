from tests.tables import csv_of, homes, results

SCRIPT = "<img src=x onerror=window.ran=1>"


def test_from_the_demo_to_a_repaired_study(visitor, tmp_path):
    columns = {"id": range(21)} | homes(21) | results(21) | {SCRIPT: [0.7] * 9 + [""] * 12}
    columns["longitude"][0] *= -1
    study, broken = tmp_path / "study.csv", tmp_path / "broken.csv"
    study.write_text(csv_of(columns))
    broken.write_bytes(b"%PDF-1.7")

    visitor.open("data")
    assert "Synthetic demo" in visitor.text()
    assert "1,501 of 6,307 rows" in visitor.text()

    visitor.upload(study)
    visitor.page.get_by_text("21 of 21 rows").wait_for()
    visitor.settle()
    assert "Synthetic demo" not in visitor.text()
    assert "1 row with a wrong or lost minus sign" in visitor.text()
    visitor.click("Fix coordinates in 1 row")
    assert "21 of 21 rows have a measurement." in visitor.text()

    visitor.upload(broken)
    visitor.page.get_by_text("is a PDF document").wait_for()
    visitor.settle()
    assert "21 of 21 rows have a measurement." in visitor.text()

    visitor.choose("Measurement", SCRIPT)
    assert f"{SCRIPT} states no unit" in visitor.text()
    visitor.click("Levels", "tab")
    visitor.fill("Unit", "mg/L")
    assert "which leaves 12 to impute" in visitor.text()
    assert visitor.page.evaluate("window.ran") is None

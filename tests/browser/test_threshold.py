import io

import pandas as pd
from playwright.sync_api import expect

from tests.map_studies import towns

PICTURE = "canvas => canvas.toDataURL()"


def test_numbers_and_map_follow_the_handle_and_targets_move_it(visitor, tmp_path):
    page = visitor.page
    towns().to_csv(tmp_path / "towns.csv", index=False)
    visitor.open("data")
    visitor.upload(tmp_path / "towns.csv")
    visitor.go("Threshold")
    handle, sentence = (
        page.get_by_role("slider", name="Confidence threshold"),
        page.locator(".sentence"),
    )
    frame = page.frame_locator("iframe")
    expect(frame.locator("body")).to_have_attribute("data-drawn", "0")
    everyone = frame.locator("canvas.drawing").last.evaluate(PICTURE)
    assert page.locator(".plots svg").count() == 4
    drawn = page.locator("iframe").bounding_box()
    assert drawn["y"] + drawn["height"] <= page.viewport_size["height"]

    box = handle.bounding_box()
    page.mouse.move(box["x"] + 12, box["y"] + 16)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.8 * box["width"], box["y"] + 16, steps=4)
    position, total = int(handle.input_value()), page.locator(".readouts b").nth(2).inner_text()
    assert 75 < position < 85
    assert frame.locator("body").get_attribute("data-drawn") == str(position)
    assert frame.locator("canvas.drawing").last.evaluate(PICTURE) != everyone
    page.mouse.up()
    visitor.settle()
    page.get_by_text("Every threshold").click()
    curve = pd.read_csv(io.BytesIO(visitor.download("Download threshold.csv")))
    assert total == f"{curve['total'][position]:,}"

    visitor.fill("Allowed error (%)", 0.1)
    assert "No threshold qualifies" in visitor.text()
    visitor.fill("Wanted sample size", 300)
    wanted = int(curve.index[curve["total"] >= 300].max())
    expect(handle).to_have_value(str(wanted))
    handle.press("ArrowLeft")
    expect(sentence).to_contain_text(f"At {(wanted - 1) / 100:.2f}")
    expect(page.get_by_label("Wanted sample size", exact=True)).to_have_value("")
    visitor.go("Map")
    assert f"{curve['total'][wanted - 1]:,} participants have a level" in visitor.text()

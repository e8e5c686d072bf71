import numpy as np
from playwright.sync_api import expect

from components.maps.interactive import scene_html
from components.maps.points import marked_map
from components.maps.scene import Mark
from tests.browser.driver import Visitor
from tests.map_studies import towns, unpacked

CENTERS = "() => fluorimap.panels.map(({ map }) => map.getCenter().lng)"


def test_layers_draw_and_a_presentation_downloads_and_opens_offline(visitor, browser, tmp_path):
    page, errors = visitor.page, []
    page.on("pageerror", lambda error: errors.append(error))
    towns().to_csv(tmp_path / "towns.csv", index=False)
    visitor.open("data")
    visitor.upload(tmp_path / "towns.csv")
    visitor.go("Map")
    frame = page.frame_locator("iframe")

    def choose(text):
        page.get_by_text(text, exact=True).first.click()
        visitor.settle()

    for layer, entry in (("Predicted surface", "Middling"), ("Where to sample next", "Test next")):
        choose(layer)
        expect(frame.locator(".legend")).to_contain_text(entry)
    assert b"child-" in visitor.download("Download sample-next.csv")

    other = Visitor(browser, visitor.url)
    other.open("data")
    assert "Synthetic demo" in other.text()
    assert "towns" not in other.text()
    other.context.close()

    choose("Participants")
    choose("Four panels")
    choose("Present and download")
    expect(frame.locator("h1")).to_have_text("Most common fluoride level")
    assert visitor.download("Download PNG").startswith(b"\x89PNG")
    html = visitor.download("Download interactive HTML")
    assert b"child-" not in html
    assert [panel["layers"][0]["kind"] for panel in unpacked(html)["panels"]] == ["shapes"] * 4

    (tmp_path / "map.html").write_bytes(html)
    page.goto((tmp_path / "map.html").as_uri())
    page.locator("body[data-drawn]").wait_for()
    before = page.evaluate(CENTERS)
    page.mouse.move(300, 300)
    page.mouse.down()
    page.mouse.move(420, 300, steps=3)
    after = page.evaluate(CENTERS)
    assert np.ptp(after) < 0.01 < before[0] - after[0]
    assert errors == []


def test_a_point_is_drawn_where_leaflet_puts_it_and_its_tooltip_is_plain_text(visitor, tmp_path):
    page, name = visitor.page, "<i>Ann</i> {{ 1 + 1 }}"
    xy = np.array([[-79.0, 35.0], [-78.2, 35.9], [-78.0, 35.2]])
    details = {"Name": np.array(["", name, ""])}
    scene = marked_map(xy, True, [Mark("Home", "#ff0000", 4)], np.zeros(3, int), details)
    (tmp_path / "map.html").write_bytes(scene_html(scene))
    page.goto((tmp_path / "map.html").as_uri())
    page.locator("body[data-drawn]").wait_for()
    zoom = page.evaluate("fluorimap.panels[0].map.getZoom()")
    page.set_viewport_size({"width": 700, "height": 450})
    page.wait_for_function("fluorimap.panels[0].view.width === 700")
    assert page.evaluate("fluorimap.panels[0].map.getZoom()") < zoom
    spot = page.evaluate("fluorimap.panels[0].map.latLngToContainerPoint([35.9, -78.2])")
    pixel = "({ x, y }) => [...fluorimap.panels[0].upper.getImageData(x, y, 1, 1).data]"
    assert page.evaluate(pixel, spot) == [255, 0, 0, 255]
    page.evaluate("() => { fluorimap.onClick = (row) => (window.clicked = row); }")
    page.mouse.click(spot["x"], spot["y"])
    expect(page.locator(".tip")).to_contain_text(f"Name: {name}")
    assert page.evaluate("window.clicked") == 1

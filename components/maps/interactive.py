"""The folium page that draws scenes. It holds Leaflet and our scripts, so it needs no internet."""

import html
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import folium
from xstatic.pkg import leaflet

from components.maps.packing import scene_json
from components.maps.scene import Scene
from core.assets import ASSETS

STREET_TILES = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
SCRIPTS = ("map_points.js", "map_layers.js", "map.js")


class _OfflineMap(folium.Map):
    default_js: ClassVar[list[tuple[str, str]]] = []  # type: ignore[misc]
    default_css: ClassVar[list[tuple[str, str]]] = []  # type: ignore[misc]
    glyphicons_css = ""


class _Verbatim(folium.Element):
    """folium would otherwise read the text as a template."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text

    def render(self, **kwargs: Any) -> str:
        return self.text


@cache
def empty_page(panels: int, geographic: bool) -> str:
    """It stays loaded while scenes change, so pan and zoom survive a rerun."""
    figure = folium.Figure()
    maps = [
        _OfflineMap(
            tiles=None,
            crs="EPSG3857" if geographic else "Simple",
            zoom_control=False,
            zoom_snap=0,
            track_resize=False,  # Leaflet's own resizing would pass for the user's pan.
            zoom_animation=False,
            attribution_control=False,
            scroll_wheel_zoom=False,
        ).add_to(figure)
        for _ in range(panels)
    ]
    figure.render()  # Puts folium's own parts first.
    library = Path(leaflet.BASE_DIR)
    styles = [library / "leaflet.css", ASSETS / "map.css"]
    scripts = [library / "leaflet.js", *(ASSETS / name for name in SCRIPTS)]
    for tag, paths in (("style", styles), ("script", scripts)):
        for path in paths:
            text = path.read_text("utf-8").partition("//# sourceMappingURL")[0]
            figure.header.add_child(_Verbatim(f"<{tag}>{text}</{tag}>"))
    names = ", ".join(each.get_name() for each in maps)
    figure.script.add_child(_Verbatim(f"window.fluorimap = new MapSheet([{names}]);"))
    return figure.render()


def scene_html(scene: Scene) -> bytes:
    """One file that opens offline."""
    page = empty_page(len(scene.panels), scene.backdrop.plane.geographic)
    page = page.replace("<head>", f"<head><title>{html.escape(scene.title)}</title>", 1)
    data = scene_json(scene).replace("<", "\\u003c")
    return (
        f'{page.rpartition("</html>")[0]}<script type="application/json" id="scene">{data}</script>'
        '<script>fluorimap.show(document.getElementById("scene").textContent);</script></html>'
    ).encode()

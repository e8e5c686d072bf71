// One or four Leaflet maps that pan together, with a title and a legend.
// Text from a scene is only ever set as textContent.

const PACKED_ARRAYS = { f4: Float32Array, u1: Uint8Array, u4: Uint32Array };
// In pixels. A point that touches the edge is not drawn, so the outermost need room.
const MARGIN = 10;

function unpack(_, value) {
  if (!value?.packed) return value;
  const text = atob(value.bytes);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new PACKED_ARRAYS[value.packed](bytes.buffer);
}

function addElement(parent, tag, className = "", text = "") {
  return Object.assign(L.DomUtil.create(tag, className, parent), { textContent: text });
}

class MapSheet {
  position = 0;
  onClick = null;

  constructor(maps) {
    this.header = addElement(document.body, "header");
    this.grid = addElement(document.body, "main", maps.length > 1 ? "several" : "");
    this.legend = addElement(document.body, "div", "legend");
    this.footer = addElement(document.body, "footer");
    this.tip = addElement(document.body, "div", "tip");
    this.panels = maps.map((map) => this.addPanel(map));
    L.control.zoom({ position: "topright" }).addTo(maps[Math.min(1, maps.length - 1)]);
    L.control.scale({ imperial: false, maxWidth: 140 }).addTo(maps.at(maps.length > 1 ? -2 : 0));
    this.credit = addElement(maps.at(-1).getContainer(), "div", "credit");
    const enlarge = addElement(document.body, "button", "enlarge", "Full screen");
    enlarge.onclick = () => document.documentElement.requestFullscreen();
    new ResizeObserver(() => this.scene && this.resize()).observe(this.grid);
  }

  addPanel(map) {
    const panel = new MapPanel(map);
    const container = this.grid.appendChild(map.getContainer());
    container.setAttribute("aria-label", "Map. Arrow keys pan; plus and minus zoom.");
    map.on("move", () => this.follow(map));
    // The wheel scrolls the page until the map is chosen.
    map.on("focus click", () => map.scrollWheelZoom.enable());
    map.on("blur", () => map.scrollWheelZoom.disable());
    map.on("mouseout movestart", () => this.showTip(null));
    map.on("mousemove click", ({ type, containerPoint, originalEvent }) => {
      const found = panel.find(containerPoint, this.position);
      const clickable = this.onClick && found?.row !== undefined;
      container.style.cursor = clickable ? "pointer" : "";
      this.showTip(found, originalEvent);
      if (type === "click" && clickable) this.onClick(found.row);
    });
    return panel;
  }

  show(json, dark = false) {
    if (json === this.json && dark === this.dark) return;
    const scene = JSON.parse(json, unpack);
    const moved = String(scene.bounds) !== String(this.scene?.bounds);
    Object.assign(this, { json, dark, scene });
    // A presentation looks as its downloads will.
    const colors = scene.colors[dark && !scene.title ? "dark" : "light"];
    this.color = (name) => colors[name] ?? name;
    const { style } = document.documentElement;
    for (const name in colors) style.setProperty(`--${name}`, colors[name]);
    document.body.classList.toggle("presenting", Boolean(scene.title));
    document.body.classList.toggle("planar", !scene.geographic);
    const build = (layers) => layers.map((data) => new LAYERS[data.kind](data, () => this.redraw()));
    const [ground, borders] = [build(scene.ground), build(scene.borders)];
    this.panels.forEach((panel, index) => {
      panel.heading.textContent = scene.panels[index].title;
      panel.layers = [...ground, ...build(scene.panels[index].layers), ...borders];
      panel.view = null;
      this.setTiles(panel, scene.tiles);
    });
    this.writeText(scene);
    if (moved) this.explored = false;
    this.resize();
  }

  setTiles(panel, address) {
    if (address === panel.address) return;
    panel.address = address;
    panel.tiles?.remove();
    panel.tiles = address ? L.tileLayer(address, { maxZoom: 19 }).addTo(panel.map) : null;
  }

  writeText(scene) {
    this.header.replaceChildren();
    if (scene.title) addElement(this.header, "h1", "", scene.title);
    if (scene.subtitle) addElement(this.header, "p", "", scene.subtitle);
    this.footer.textContent = scene.note;
    this.credit.textContent = scene.tiles ? "© OpenStreetMap contributors" : scene.credit;
    this.legend.replaceChildren();
    for (const [heading, marks] of scene.legend) {
      const group = addElement(this.legend, "div");
      if (heading) addElement(group, "b", "", heading);
      for (const mark of marks) {
        const entry = addElement(group, "span");
        const swatch = Object.assign(addElement(entry, "canvas"), { width: 64, height: 64 });
        const radius = mark.shape === "square" ? 28 : Math.min(24, 7.5 * mark.radius);
        drawMark(swatch.getContext("2d"), mark, 32, 32, radius, this.color);
        entry.append(mark.label);
      }
    }
  }

  // Frames the scene, unless the user has panned or zoomed.
  resize() {
    const [west, south, east, north] = this.scene.bounds;
    this.leading = true;
    for (const { map, heading } of this.panels) {
      map.invalidateSize({ animate: false });
      if (this.explored || !map.getSize().x || !map.getSize().y) continue;
      const corner = (x, y) => map.options.crs.unproject(L.point(x, y));
      const [minZoom, maxZoom] = this.scene.geographic ? [0, 18] : [-20, 3];
      Object.assign(map.options, { minZoom, maxZoom });
      map.fitBounds([corner(west, south), corner(east, north)], {
        animate: false,
        paddingTopLeft: [MARGIN, MARGIN + heading.offsetHeight],
        paddingBottomRight: [MARGIN, MARGIN],
      });
    }
    this.leading = false;
    this.redraw();
  }

  follow(leader) {
    if (this.leading) return;
    this.leading = this.explored = true;
    for (const { map } of this.panels) {
      if (map !== leader) map.setView(leader.getCenter(), leader.getZoom(), { animate: false });
    }
    this.leading = false;
    this.redraw();
  }

  redraw() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => {
      for (const panel of this.panels) panel.draw(this.scene, this.color);
      this.moveTo(this.position);
    });
  }

  moveTo(position) {
    this.position = position;
    for (const panel of this.panels) {
      if (!panel.view) return;
      panel.drawPoints(position, this.color);
    }
    document.body.dataset.drawn = position;
  }

  showTip(found, event) {
    this.tip.replaceChildren();
    if (!found) return;
    for (const line of found.lines) addElement(this.tip, "div", "", line);
    const { offsetWidth: width, offsetHeight: height } = this.tip;
    const fits = event.clientX + 14 + width < innerWidth;
    this.tip.style.left = `${fits ? event.clientX + 14 : event.clientX - 14 - width}px`;
    this.tip.style.top = `${Math.max(0, Math.min(event.clientY + 10, innerHeight - height - 4))}px`;
  }
}

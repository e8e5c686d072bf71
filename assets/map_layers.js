// The layers of a scene (see components/maps/packing.py), and the canvases of one panel.

class ShapeLayer {
  constructor(data) {
    Object.assign(this, data);
    this.paths = Array.from({ length: this.count }, () => new Path2D());
    let at = 0;
    this.lengths.forEach((length, line) => {
      const path = this.paths[this.owners[line]];
      path.moveTo(this.places[at], this.places[at + 1]);
      for (const end = at + 2 * length; at < end; at += 2) {
        path.lineTo(this.places[at], this.places[at + 1]);
      }
    });
  }

  draw(context, view, color) {
    this.fills.forEach((fill, index) => {
      context.fillStyle = color(fill);
      context.fill(this.paths[index]);
    });
    if (!this.edge) return;
    context.strokeStyle = color(this.edge);
    context.lineWidth = this.width / view.scale;
    context.lineJoin = "round";
    for (const path of this.paths) context.stroke(path);
  }

  find(x, y) {
    ShapeLayer.probe ??= new OffscreenCanvas(1, 1).getContext("2d");
    const tip = this.tips.find((_, index) => ShapeLayer.probe.isPointInPath(this.paths[index], x, y));
    return tip ? { lines: tip.split("\n") } : null;
  }
}

class PictureLayer {
  constructor(data, redraw) {
    this.corners = data.corners;
    this.window = new ShapeLayer(data.window).paths[0];
    this.image = Object.assign(new Image(), { onload: redraw, src: data.source });
  }

  draw(context) {
    const [west, south, east, north] = this.corners;
    context.save();
    context.clip(this.window);
    context.scale(1, -1);
    context.drawImage(this.image, west, -north, east - west, north - south);
    context.restore();
  }
}

class LabelLayer {
  constructor(data) {
    Object.assign(this, data);
  }

  write(context, view, color) {
    const size = Math.max(10, Math.min(17, view.width / 95));
    Object.assign(context, {
      font: `600 ${size}px ${getComputedStyle(document.body).fontFamily}`,
      textAlign: "center",
      textBaseline: "middle",
      lineJoin: "round",
      lineWidth: size / 3,
      strokeStyle: `${color("paper")}e8`,
      fillStyle: color("ink"),
    });
    const written = [];
    this.texts.forEach((text, index) => {
      const x = view.left + view.scale * this.places[2 * index];
      const y = view.top - view.scale * this.places[2 * index + 1];
      const half = context.measureText(text).width / 2 + size * 0.8;
      const clear = (other) =>
        Math.abs(other.x - x) > other.half + half || Math.abs(other.y - y) > 2.4 * size;
      if (!written.every(clear)) return;
      written.push({ x, y, half });
      context.strokeText(text, x, y);
      context.fillText(text, x, y);
    });
  }
}

const LAYERS = { points: PointLayer, shapes: ShapeLayer, picture: PictureLayer, labels: LabelLayer };

// Shapes go on the lower canvas. Points and labels go on the upper, which alone follows a drag.
class MapPanel {
  constructor(map) {
    this.map = map;
    [this.lower, this.upper] = [0, 1].map(() => {
      return L.DomUtil.create("canvas", "drawing", map.getContainer()).getContext("2d");
    });
    this.heading = L.DomUtil.create("h2", "", map.getContainer());
  }

  measure(scene) {
    const { crs } = this.map.options;
    const [west, south, east, north] = scene.bounds;
    const pixel = (x, y) => crs.transformation
      .transform(L.point(x, y), crs.scale(this.map.getZoom()))
      .subtract(this.map.getPixelBounds().min);
    const [near, far] = [pixel(west, south), pixel(east, north)];
    const room = ((far.x - near.x) * (near.y - far.y)) / scene.crowd;
    const size = this.map.getSize();
    // A crowd is drawn a little less sharply, so that it keeps up with a drag.
    const ratio = Math.min(devicePixelRatio, scene.crowd > 30000 ? 1.5 : 3);
    return {
      left: near.x,
      top: near.y,
      scale: ((far.x - near.x) * scene.unit) / (east - west),
      pointScale: Math.max(0.45, Math.min(1.5, room ** 0.25 / 2.7)),
      ratio,
      width: size.x,
      pixelWidth: Math.round(size.x * ratio),
      pixelHeight: Math.round(size.y * ratio),
    };
  }

  draw(scene, color) {
    const view = (this.view = this.measure(scene));
    for (const { canvas } of [this.lower, this.upper]) {
      Object.assign(canvas, { width: view.pixelWidth, height: view.pixelHeight });
    }
    const scale = view.ratio * view.scale;
    this.lower.setTransform(scale, 0, 0, -scale, view.ratio * view.left, view.ratio * view.top);
    this.upper.scale(view.ratio, view.ratio);
    for (const layer of this.layers) {
      layer.draw?.(this.lower, view, color);
      layer.locate?.(view, color);
    }
  }

  drawPoints(position, color) {
    const { pixelWidth, pixelHeight } = this.view;
    if (!pixelWidth || !pixelHeight) return;
    const image = new ImageData(pixelWidth, pixelHeight);
    const pixels = new Int32Array(image.data.buffer);
    for (const layer of this.layers.toReversed()) layer.stamp?.(pixels, position);
    this.upper.putImageData(image, 0, 0);
    for (const layer of this.layers) layer.write?.(this.upper, this.view, color);
  }

  find({ x, y }, position) {
    if (!this.view) return null;
    const { left, top, scale } = this.view;
    for (const layer of this.layers.toReversed()) {
      const found = layer.find?.((x - left) / scale, (top - y) / scale, this.view, position);
      if (found) return found;
    }
    return null;
  }
}

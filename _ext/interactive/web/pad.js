// A pad to draw a digit on, and the conversion of a drawing into the data set's 8 by 8 pixels.
"use strict";

{
  const { svg, range, sum, clamp, picture, dot, text, curve, pointerIn, arrowOf } = fwd;

  // The data set's digits were scaled to a bitmap of 32 by 32, and its 4 by 4 blocks counted.
  // These sizes, in that bitmap's dots, give a drawing about as much ink as those digits have.
  const BITMAP = 32;
  const BLOCK = 4;
  const PEN = 5.8;
  const WIDTH = 21.5;
  const CENTRE = 17; // a little right of the middle, where the network reads a plain 7 best
  const MOST_STRETCH = 1.5; // so that a 1 stays narrow
  const MOST_SLANT = 0.8;

  const mean = (values) => sum(values) / values.length;
  const extent = (values) =>
    values.reduce(([low, high], v) => [Math.min(low, v), Math.max(high, v)], [Infinity, -Infinity]);

  /** Evenly spaced points along a stroke, however fast it was drawn. The pad is 100 wide. */
  const along = (stroke) =>
    stroke.flatMap(([x, y], k) => {
      const [toX, toY] = stroke[k + 1] ?? [x, y];
      const count = Math.max(1, Math.round(Math.hypot(toX - x, toY - y)));
      return range(count).map((n) => [x + ((toX - x) * n) / count, y + ((toY - y) * n) / count]);
    });

  /** Strokes of [x, y] points as 64 pixels from 0 to 16: upright, centred and of full height. */
  fwd.toPixels = (strokes) => {
    const pixels = Array(64).fill(0);
    const points = strokes.flatMap(along);
    if (points.length === 0) return pixels;
    const [xs, ys] = [0, 1].map((axis) => {
      const values = points.map((point) => point[axis]);
      const centre = mean(values);
      return values.map((value) => value - centre);
    });
    const slant = sum(xs.map((x, k) => x * ys[k])) / sum(ys.map((y) => y * y)) || 0;
    const upright = xs.map((x, k) => x - clamp(slant, -MOST_SLANT, MOST_SLANT) * ys[k]);
    const [[left, right], [top, bottom]] = [upright, ys].map(extent);
    const scaleY = (BITMAP + 1 - PEN) / Math.max(bottom - top, (right - left) / 2, 1);
    const scaleX = Math.min((WIDTH - PEN) / (right - left), scaleY * MOST_STRETCH);
    const placed = upright.map((x, k) => [
      CENTRE + x * scaleX,
      BITMAP / 2 + (ys[k] - (top + bottom) / 2) * scaleY,
    ]);
    for (const row of range(BITMAP)) {
      const near = placed.filter(([, y]) => Math.abs(y - row - 0.5) <= PEN / 2);
      for (const column of range(BITMAP)) {
        const isInk = near.some(
          ([x, y]) => (x - column - 0.5) ** 2 + (y - row - 0.5) ** 2 <= PEN ** 2 / 4,
        );
        pixels[8 * Math.floor(row / BLOCK) + Math.floor(column / BLOCK)] += isInk;
      }
    }
    return pixels;
  };

  /** Collects strokes from a mouse, a finger or the keyboard, and calls `onChange` as they grow. */
  fwd.Pad = class {
    strokes = [];
    pen = [50, 20];
    isDown = false;

    constructor(onChange) {
      const place = (event) =>
        pointerIn(this.element, event).map((pixel) => (100 * pixel) / this.element.clientWidth);
      const moveTo = (point) => {
        this.pen = point.map((value) => clamp(value, 0, 100));
        if (!this.isDown) return this.paint();
        this.strokes.at(-1).push(this.pen);
        onChange();
      };
      const lower = (point) => {
        this.isDown = true;
        this.strokes.push([]);
        moveTo(point);
      };
      const lift = () => (this.isDown = false);
      this.element = picture({
        class: "pad",
        role: "application",
        tabindex: 0,
        viewBox: "0 0 100 100",
        onpointerdown: (event) => {
          this.element.setPointerCapture(event.pointerId);
          lower(place(event));
        },
        onpointermove: (event) =>
          this.element.hasPointerCapture(event.pointerId) && moveTo(place(event)),
        onlostpointercapture: lift,
        // Otherwise a quick stroke counts as a fling, and the next tap is spent on stopping it.
        ontouchstart: (event) => event.preventDefault(),
        onkeydown: (event) => {
          const arrow = arrowOf(event);
          if (arrow) moveTo(this.pen.map((value, axis) => value + 10 * arrow[axis]));
          else if (event.key !== " ") return;
          else if (this.isDown) lift();
          else lower(this.pen);
          event.preventDefault();
          this.paint();
        },
      });
    }

    clear() {
      this.strokes = [];
      this.isDown = false;
    }

    paint() {
      this.element.paint(
        this.element.clientWidth,
        "Drawing pad. The arrow keys move the pen, and the space bar lowers or lifts it.",
        this.strokes.length === 0 && text(50, 50, "Draw a digit here", "quiet"),
        this.strokes.map((stroke) => curve([stroke[0], ...stroke], "ink")),
        svg("g", { class: "pen" }, dot(...this.pen, 3, this.isDown ? "handle role-b" : "corner")),
      );
    }
  };
}

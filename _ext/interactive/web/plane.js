// A square of the plane, on which affine functions are drawn exactly by clipping polygons.
"use strict";

{
  const { svg, range, number, scale, line, text } = fwd;

  /** The part of a convex polygon where the affine function f is at least 0. */
  function clip(polygon, f) {
    return polygon.flatMap((p, k) => {
      const q = polygon[(k + 1) % polygon.length];
      const [here, next] = [f(p), f(q)];
      const crossing = p.map((value, axis) => value + (here / (here - next)) * (q[axis] - value));
      return [...(here >= 0 ? [p] : []), ...(here * next < 0 ? [crossing] : [])];
    });
  }

  /** A square of the plane from `low` to `high`, drawn as large as `target` allows. */
  function plane(target, low, high, names) {
    const size = Math.min(target.clientWidth, 380);
    const x = scale([low, high], [24, size - 2]);
    const y = scale([low, high], [size - 24, 2]);
    const at = (point) => [x(point[0]), y(point[1])];
    const square = [
      [low, low],
      [high, low],
      [high, high],
      [low, high],
    ];
    const shape = (polygon, kind, more) =>
      svg("polygon", { points: polygon.map(at).join(" "), class: kind, ...more });
    const stride = Math.ceil((high - low) / 6);
    const ticks = range(13)
      .map((k) => (k - 6) * stride)
      .filter((t) => t > low && t < high);
    const frame = [
      ticks.map((t) => [
        line(x(t), y(low), x(t), y(high), t ? "grid" : "axis"),
        line(x(low), y(t), x(high), y(t), t ? "grid" : "axis"),
        text(x(t), size - 12, number(t), "tick"),
        text(18, y(t), number(t), "tick end"),
      ]),
      shape(square, "axis"),
      text(size - 16, y(0) - 16, names[0], "role-a"),
      text(x(0) + 17, 18, names[1], "role-a"),
    ];
    /** The line within `polygon` on which the affine function f is 0. */
    const zeroLine = (f, kind, polygon = square) => {
      const [start, ...others] = clip(polygon, f).filter((point) => Math.abs(f(point)) < 1e-9);
      // A line through a corner meets that corner more than once.
      const end = others.find(([p, q]) => Math.hypot(p - start[0], q - start[1]) > 1e-6);
      return end && line(...at(start), ...at(end), kind);
    };
    /** Shade `polygon` in bands, darker as the affine function f rises above 0. */
    const bands = (f, gap, kind, polygon = square) =>
      range(7).map((k) =>
        shape(
          clip(polygon, (p) => f(p) - k * gap),
          kind,
          { opacity: k ? 0.05 : 0.16 },
        ),
      );
    return { size, x, y, at, square, frame, zeroLine, bands };
  }

  Object.assign(fwd, { clip, plane });
}

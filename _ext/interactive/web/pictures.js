// Drawing in SVG, in the pixels of the page.
"use strict";

{
  const { svg, show, range, number } = fwd;

  /** An SVG that fills its box's width. `paint(height, label, ...shapes)` replaces its content. */
  function picture(attributes = {}) {
    const element = svg("svg", { class: "picture", role: "img", ...attributes });
    element.paint = (height, label, ...shapes) => {
      element.setAttribute("height", height);
      element.setAttribute("aria-label", label);
      show(element, shapes);
    };
    return element;
  }

  /** The map from one interval to another, with its inverse. */
  function scale([from, to], [start, end]) {
    const forward = (value) => start + ((value - from) / (to - from)) * (end - start);
    forward.invert = (pixel) => from + ((pixel - start) / (end - start)) * (to - from);
    return forward;
  }

  const line = (x1, y1, x2, y2, kind, more) =>
    svg("line", { x1, y1, x2, y2, class: kind, ...more });
  const dot = (cx, cy, r, kind, more) => svg("circle", { cx, cy, r, class: kind, ...more });
  const text = (x, y, content, kind = "") => svg("text", { x, y, class: kind }, content);
  const box = (x, y, width, height, kind, more) =>
    svg("rect", { x, y, width, height, class: kind, ...more });
  const curve = (points, kind) => svg("polyline", { points: points.join(" "), class: kind });

  /** A letter of the maths with its subscript and its layer, as in z, 1, [2]. */
  const symbol = (letter, below = "", layer = "") => [
    svg("tspan", { class: "letter" }, letter),
    below && svg("tspan", { class: "script", dy: 4 }, below),
    layer &&
      svg("tspan", { class: "script", dy: below ? -11 : -7, dx: below ? -5 : 1 }, `[${layer}]`),
  ];

  /** Where a pointer event happened, in pixels from an element's top left corner. */
  function pointerIn(element, event) {
    const { left, top } = element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  /** The direction of an arrow key as [right, down], or undefined for any other key. */
  const arrowOf = ({ key }) =>
    ({ ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] })[key];

  /** The graph of an activation, with a dot at each of the pre-activations `zs`. */
  function paintActivation(target, activation, zs, height) {
    const g = fwd.activations[activation];
    const isRelu = activation === "relu";
    const reach = Math.ceil(Math.max(isRelu ? 1 : 5, ...zs.map(Math.abs)));
    const top = isRelu ? reach : 1;
    const x = scale([-reach, reach], [16, target.clientWidth - 16]);
    const y = scale([0, top], [height - 26, 14]);
    const samples = range(81).map((i) => reach * (i / 40 - 1));
    target.paint(
      height,
      `The graph of ${activation}, marked at z = ${zs.map((z) => number(z)).join(" and ")}`,
      line(x(-reach), y(0), x(reach), y(0), "axis"),
      line(x(0), y(0), x(0), y(top), "axis"),
      [-reach, 0, reach].map((z) => text(x(z), y(0) + 15, number(z), "tick")),
      text(x(0) - 6, y(top), number(top), "tick end"),
      text(x(-reach), y(top), isRelu ? "ReLU" : activation, "start quiet"),
      curve(
        g(samples).map((a, i) => [x(samples[i]), y(a)]),
        "graph",
      ),
      g(zs).map((a, i) => [
        line(x(zs[i]), y(0), x(zs[i]), y(a), "dashed role-z"),
        line(x(0), y(a), x(zs[i]), y(a), "dashed role-a"),
        dot(x(zs[i]), y(0), 3.5, "solid role-z"),
        dot(x(zs[i]), y(a), 5, "solid role-a"),
      ]),
    );
  }

  Object.assign(fwd, { picture, scale, line, dot, text, box, curve, symbol });
  Object.assign(fwd, { pointerIn, arrowOf, paintActivation });
}

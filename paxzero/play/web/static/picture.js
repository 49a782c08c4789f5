// Draws a board from the shapes that its game gives.

import { svg } from "./dom.js";

export function picture({ style, box, cells, lines, labels }, justPlayed, human) {
  const [x, y, width, height] = box;
  const drawn = svg("svg", { viewBox: box.join(" "), "aria-hidden": true });
  drawn.append(
    svg("rect", { class: "ground", x, y, width, height, rx: 0.2 }),
    ...lines.map(({ points, player }) =>
      svg("polyline", { class: `line player-${player}`, points: points.join(" ") })),
    ...cells.filter((cell) => !cell.is_gap).map((cell) =>
      svg("g", { transform: `translate(${cell.x} ${cell.y})` }, hollow(style, cell, human), ...content(style, cell))),
    ...justPlayed.flatMap((target) => [target, target.from ?? []].flat()).map((place) =>
      svg("circle", { class: "played", cx: place.x, cy: place.y, r: 0.47 })),
    ...labels.map((label) => svg("text", { x: label.x, y: label.y }, label.text)),
  );
  return drawn;
}

function hollow(style, cell, human) {
  if (style === "hexagons") {
    const points = "0,-.577 .5,-.289 .5,.289 0,.577 -.5,.289 -.5,-.289";
    return svg("polygon", { class: "cell", points });
  }
  const isRound = ["rack", "pits", "points"].includes(style);
  const width = isRound ? 0.84 : 0.95;
  const height = cell.is_store ? 2.14 : width;
  const rx = isRound ? width / 2 : 0.06;
  const look = `cell ${style === "pits" && cell.territory === human ? "own" : ""}`;
  const shape = svg("rect", { class: look, x: -width / 2, y: -height / 2, width, height, rx });
  shape.style.setProperty("--shade", cell.shade ?? 0);
  return shape;
}

function content(style, { piece, seeds, text = seeds, territory, is_last, is_marked }) {
  const shapes = [];
  const look = { class: `piece player-${piece}` };
  if (piece === 0 && style === "marks") {
    shapes.push(svg("path", { ...look, d: "M-.24-.24l.48.48m0-.48l-.48.48" }));
  } else if (Number.isInteger(piece)) {
    shapes.push(svg("circle", { ...look, r: { marks: 0.26, stones: 0.47 }[style] ?? 0.42 }));
  } else if (Number.isInteger(territory) && style !== "pits") {
    const square = { x: -0.15, y: -0.15, width: 0.3, height: 0.3 };
    shapes.push(svg("rect", { class: `piece territory player-${territory}`, ...square }));
  }
  if (is_marked) shapes.push(svg("circle", { class: "marked", r: 0.44 }));
  if (text || text === 0) {
    const size = `${Math.min(0.44, 1.3 / String(text).length)}px`;
    shapes.push(svg("text", { class: `seeds on-player-${piece}` }, String(text)));
    shapes.at(-1).style.fontSize = size;
  } else if (is_last && Number.isInteger(piece)) {
    shapes.push(svg("circle", { class: "last", r: 0.11 }));
  }
  return shapes;
}

// Draws a board from the shapes that its game gives. Lengths are in cells.

import { paint, seatColours } from "./colours.js";
import { svg } from "./dom.js";
import { isPlace } from "./geometry.js";

const HEXAGON = "0,-.577 .5,-.289 .5,.289 0,.577 -.5,.289 -.5,-.289";
// For each face, the places of its pips on a 3x3 grid
const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };
const MOST_STOREYS = 4; // that are drawn. A higher level has only its number.

const isGiven = (value) => value !== undefined && value !== null && value !== "";
const rectangle = (look, width, height, rx) => svg("rect", { class: look, x: -width / 2, y: -height / 2, width, height, rx });

// For a view that `arrange` gave
export function picture(view, human) {
  const { style, box: [x, y, width, height], cells } = view;
  const colours = seatColours(view);
  const outline = (tag, kind) => ({ points, player, is_dark, is_last }) => {
    const look = `${kind} ${isGiven(player) ? `owned player-${player}` : ""} ${is_dark ? "dark" : ""} ${is_last ? "newest" : ""}`;
    return paint(svg(tag, { class: look, points: points.join(" ") }), colours[player]);
  };
  const at = (cell, look, shapes) =>
    Object.assign(svg("g", { class: look, transform: `translate(${cell.x} ${cell.y})` }, ...shapes), { place: cell });
  return svg(
    "svg", { viewBox: view.box.join(" "), "aria-hidden": true },
    svg("rect", { class: "ground", x, y, width, height, rx: 0.2 }),
    ...view.areas.map(outline("polygon", "area")),
    ...view.lines.map(outline("polyline", "line")),
    ...cells.map((cell) => at(cell, "", ground(style, cell, colours, human))),
    ...view.edges.map(outline("polyline", "edge")),
    ...cells.flatMap((cell) => {
      const shapes = content(style, cell);
      const look = `content ${cell.is_dim ? "dim" : ""} ${cell.is_new ? "new" : ""}`;
      return shapes.length ? paint(at(cell, look, shapes), cell.colour ?? colours[cell.piece]) : [];
    }),
    ...view.justPlayed.map(({ clicks, player }) => paint(trace(clicks.filter(isPlace), style), colours[player])),
    ...view.labels.map((label) => svg("text", { class: "label", x: label.x, y: label.y }, label.text)),
  );
}

function ground(style, cell, colours, human) {
  const { level, territory } = cell;
  const isRound = ["rack", "pits", "points"].includes(style);
  const gap = isRound ? 0.16 : style === "squares" ? 0 : 0.05;
  const [width, height] = [(cell.width ?? 1) - gap, (cell.height ?? 1) - gap];
  const isOwn = style === "pits" && territory === human;
  const look = `cell ${isOwn ? "own" : ""} ${cell.is_dark ? "dark" : ""} ${cell.is_last ? "newest" : ""} ${cell.is_new ? "new" : ""}`;
  const shape = (kind) => (style === "hexagons" ? svg("polygon", { class: kind, points: HEXAGON })
    : rectangle(kind, width, height, isRound ? Math.min(width, height) / 2 : gap));
  const shapes = [shape(look)];
  shapes[0].style.setProperty("--shade", cell.shade ?? 0);
  if (isGiven(territory) && style !== "pits" && !(style === "stones" && isGiven(cell.piece))) {
    const mark = style === "stones" ? rectangle("piece territory", 0.3, 0.3, 0) : shape("territory tint");
    mark.classList.add(`player-${territory}`);
    shapes.push(paint(mark, colours[territory]));
  }
  for (let storey = 0; storey < Math.min(level ?? 0, MOST_STOREYS); storey += 1) {
    shapes.push(rectangle(`storey storey-${storey}`, 0.9 - 0.14 * storey, 0.9 - 0.14 * storey, 0.06));
  }
  return shapes;
}

// What is on a cell, or what an item of a panel is. The caller paints it.
export function content(style, thing) {
  const { piece, colour, symbol, seeds, text = seeds, die, card, level, is_last, is_marked } = thing;
  const look = `piece player-${piece}`;
  const isPiece = (isGiven(piece) || isGiven(colour)) && !isGiven(die) && !isGiven(card);
  const shapes = [];
  if (isGiven(die)) shapes.push(...dieFace(die));
  else if (isGiven(card)) shapes.push(...cardFace(thing));
  else if (isGiven(symbol)) shapes.push(svg("text", { class: `symbol ${isPiece ? look : ""}` }, solid(symbol)));
  else if (piece === 0 && style === "marks") shapes.push(svg("path", { class: look, d: "M-.24-.24l.48.48m0-.48l-.48.48" }));
  else if (isPiece) shapes.push(svg("circle", { class: look, r: level ? 0.28 : { marks: 0.26, stones: 0.47 }[style] ?? 0.42 }));
  if (is_marked) shapes.push(svg("circle", { class: "marked", r: 0.44 }));
  if (level) shapes.push(svg("text", { class: "level", x: -0.34, y: -0.33 }, String(level)));
  if (isGiven(text) && !isGiven(card)) {
    const isCrowded = isGiven(symbol) || isGiven(die);
    const size = Math.min(isCrowded ? 0.26 : 0.44, ((isPiece ? 1.2 : 1.4) * (thing.width ?? 1)) / String(text).length);
    const attributes = isCrowded ? { class: "level", x: 0.32, y: 0.34 } : { class: `seeds ${isPiece ? "on-piece" : ""}` };
    shapes.push(words(text, size, attributes));
  } else if (is_last && isPiece && !isGiven(symbol)) {
    shapes.push(svg("circle", { class: "last", r: 0.11 }));
  }
  return shapes;
}

function words(text, size, attributes) {
  const element = svg("text", attributes, String(text));
  element.style.fontSize = `${size}px`;
  return element;
}

// Chess pieces in outline would show the square through them, and some systems draw the pawn as an emoji.
const solid = (symbol) => String(symbol)
  .replace(/[♔-♙]/g, (outlined) => String.fromCharCode(outlined.charCodeAt(0) + 6))
  .replace(/[♚-♟]/g, "$&\uFE0E");

function dieFace(face) {
  const pip = (i) => svg("circle", { class: "pip", cx: 0.22 * ((i % 3) - 1), cy: 0.22 * (Math.floor(i / 3) - 1), r: 0.075 });
  const marks = Object.hasOwn(PIPS, face) ? PIPS[face].map(pip) : [words(face, Math.min(0.5, 1.1 / String(face).length), { class: "pip" })];
  return [rectangle("die", 0.84, 0.84, 0.14), ...marks];
}

function cardFace({ card, text, width = 1, height = 1 }) {
  const rows = [card, ...(isGiven(text) ? String(text).split("\n") : [])];
  const step = Math.min(0.4, (0.8 * height) / rows.length);
  const row = (line, i) =>
    words(line, Math.min(0.85 * step, (1.4 * width) / String(line).length), { class: "on-card", y: step * (i - (rows.length - 1) / 2) });
  return [rectangle("card", width - 0.1, height - 0.1, 0.1), ...rows.map(row)];
}

// A move that was just made: a ring round its last place, and a line that leads there through the others
function trace(places, style) {
  const end = places.at(-1);
  if (!end) return svg("g");
  const radius = Math.min(0.47, end.width / 2, end.height / 2);
  const isOwned = style === "hexagons" ? "owned" : "";
  return svg(
    "g", { class: isOwned },
    svg("polyline", { class: "path", points: places.map(({ x, y }) => [x, y]).join(" ") }),
    places.length > 1 ? svg("circle", { class: "origin", cx: places[0].x, cy: places[0].y, r: 0.1 }) : "",
    svg("circle", { class: "played", cx: end.x, cy: end.y, r: radius }),
  );
}

// Draws a board from the shapes that its game gives, with a button for each legal move.

import { byId, html, percent, svg } from "./dom.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LEAST_SHARE = 0.015; // of the policy, for a move to be marked
let lastPlace = null; // of the target that had the focus, which the next board's nearest one gets

export function drawBoard({ view, text, legal }, canMove, onMove) {
  const board = byId("board");
  const buttons = (canMove ? legal : []).map(({ action, name }) => {
    const target = view?.targets.find((candidate) => candidate.action === action);
    const button = target ? targetButton(target, name, view.box) : html("button", {}, name);
    button.dataset.action = action;
    button.addEventListener("click", () => onMove(action));
    return button;
  });
  const targets = buttons.filter((button) => button.place);
  board.className = view?.style ?? "";
  board.style.maxWidth = view ? `${(68 * view.box[2]) / view.box[3]}vh` : "";
  board.replaceChildren(view ? picture(view) : html("pre", {}, text), ...targets);
  byId("other-moves").replaceChildren(...buttons.filter((button) => !button.place));

  const first = targets.length ? nearest(targets, lastPlace ?? centre(view.box)) : buttons[0];
  if (!first) return;
  first.tabIndex = 0;
  const hasLostFocus = lastPlace && document.activeElement === document.body;
  if (hasLostFocus) first.focus({ preventScroll: true });
}

export function markMoves(policy, hintedAction) {
  const most = policy?.reduce((a, b) => Math.max(a, b));
  for (const button of document.querySelectorAll("[data-action]")) {
    const action = Number(button.dataset.action);
    const share = policy?.[action] >= LEAST_SHARE ? policy[action] : 0;
    button.classList.toggle("hinted", action === hintedAction);
    button.style.setProperty("--heat", share && Math.sqrt(share / most));
    if (button.place) button.replaceChildren(share ? html("span", {}, percent(share)) : "");
  }
}

function targetButton(target, name, [left, top, width, height]) {
  const button = html("button", { class: "target", "aria-label": name, title: name, tabindex: -1 });
  button.place = target;
  Object.assign(button.style, {
    left: `${(100 * (target.x - target.width / 2 - left)) / width}%`,
    top: `${(100 * (target.y - target.height / 2 - top)) / height}%`,
    width: `${(100 * target.width) / width}%`,
    height: `${(100 * target.height) / height}%`,
  });
  button.addEventListener("focus", () => {
    for (const other of document.querySelectorAll(".target")) other.tabIndex = other === button ? 0 : -1;
    lastPlace = target;
  });
  button.addEventListener("keydown", (event) => followArrow(event, target));
  return button;
}

function followArrow(event, from) {
  if (!(event.key in ARROWS)) return;
  event.preventDefault();
  const [right, down] = ARROWS[event.key];
  const ahead = ({ place }) => (place.x - from.x) * right + (place.y - from.y) * down > 0.1;
  const candidates = [...document.querySelectorAll(".target")].filter(ahead);
  // A step to the side costs more than one straight on.
  if (candidates.length) nearest(candidates, from, right ? 1 : 4, right ? 4 : 1).focus();
}

function nearest(buttons, { x, y }, weightX = 1, weightY = 1) {
  const distance = ({ place }) => weightX * Math.abs(place.x - x) + weightY * Math.abs(place.y - y);
  return buttons.reduce((best, button) => (distance(button) < distance(best) ? button : best));
}

const centre = ([left, top, width, height]) => ({ x: left + width / 2, y: top + height / 2 });

function picture({ style, box, cells, lines, labels }) {
  const [x, y, width, height] = box;
  const drawn = svg("svg", { viewBox: box.join(" "), "aria-hidden": true });
  drawn.append(
    svg("rect", { class: "ground", x, y, width, height, rx: 0.2 }),
    ...lines.map(({ points, player }) =>
      svg("polyline", { class: `line player-${player}`, points: points.join(" ") })),
    ...cells.map((cell) =>
      svg("g", { transform: `translate(${cell.x} ${cell.y})` }, hollow(style, cell), ...content(style, cell))),
    ...labels.map((label) => svg("text", { x: label.x, y: label.y }, label.text)),
  );
  return drawn;
}

function hollow(style, cell) {
  if (style === "hexagons") {
    const points = "0,-.577 .5,-.289 .5,.289 0,.577 -.5,.289 -.5,-.289";
    return svg("polygon", { class: "cell", points });
  }
  const isRound = style === "rack" || style === "pits";
  const width = isRound ? 0.84 : 0.95;
  const height = cell.is_store ? 2.14 : width;
  const rx = isRound ? width / 2 : 0.06;
  return svg("rect", { class: "cell", x: -width / 2, y: -height / 2, width, height, rx });
}

function content(style, { piece, seeds, is_last }) {
  if (seeds !== undefined) return [svg("text", { class: "seeds" }, String(seeds))];
  if (piece === null) return [];
  const look = { class: `piece player-${piece}` };
  const r = { marks: 0.26, stones: 0.47 }[style] ?? 0.42;
  const shape = style === "marks" && piece === 0
    ? svg("path", { ...look, d: "M-.24-.24l.48.48m0-.48l-.48.48" })
    : svg("circle", { ...look, r });
  return is_last ? [shape, svg("circle", { class: "last", r: 0.11 })] : [shape];
}

// The numbered moves, the chart of the person's outlook, the verdict, and the top of the search tree.

import { byId, capital, html, percent, svg } from "./dom.js";
import { EVERYONE } from "./server.js";

const [LEFT, WIDTH] = [38, 277]; // of the chart's plot
const MOST_MOVES_LISTED = 400;

// What to call a seat in a sentence
export const nameOf = ({ model, human }, seat) =>
  seat === human ? "you" : model.sides.length === 2 && human !== EVERYONE ? "the agent" : model.sides[seat];

export const possessive = (line, seat) => (seat === line.human ? "your" : `${nameOf(line, seat)}'s`);

export function drawMoves(element, line, from, current, mistakes, onPick) {
  const first = Math.max(from, Math.min(current, line.moves.length) - MOST_MOVES_LISTED);
  const hadFocus = element.contains(document.activeElement);
  element.replaceChildren(...line.moves.slice(first, first + 2 * MOST_MOVES_LISTED).map((move, i) => {
    const [ply, mover] = [first + i + 1, line.movers[first + i]];
    const isMistake = mistakes?.some((mistake) => mistake.ply === ply);
    const look = `${mover === null ? "chance" : mover === line.human ? "own" : ""} ${isMistake ? "mistake" : ""}`;
    const title = mover === null ? "By chance" : `By ${nameOf(line, mover)}`;
    const attributes = { class: look, title, "aria-current": ply === current, tabindex: -1 };
    const button = html("button", attributes, html("small", {}, `${ply}.`), move, isMistake ? "?" : "");
    button.addEventListener("click", () => onPick(ply));
    return button;
  }));
  const marked = element.querySelector('[aria-current="true"]');
  if (marked) element.scrollTop = marked.offsetTop - element.clientHeight / 2;
  if (hadFocus) element.focus({ preventScroll: true });
}

export function drawAnalysis(analysis, line, ply, onPick) {
  const isChance = line.model.measure === "win chance";
  const write = isChance ? percent : (n) => n.toLocaleString("en", { maximumSignificantDigits: 3 });
  byId("chance").textContent = write(analysis.curve[ply]);
  drawChart(analysis, ply, isChance, write, onPick);
  byId("verdict").textContent = analysis.has_verdict ? `${verdict(analysis.decisive, line)} The judge is ${line.model.name}.` : "";
  byId("tree").replaceChildren(...analysis.tree.map((node, index) => branch(line, node, index === 0)));
}

function verdict(decisive, line) {
  if (!decisive) return "No single move lost the game.";
  const { player, number, move, better, before, after, allows_forced_win } = decisive;
  const whose = possessive(line, player);
  const reason = allows_forced_win && before - after < 0.05 ? "it allowed a forced win"
    : `${whose} win chance fell from ${percent(before)} to ${percent(after)}`;
  return `${capital(whose)} move ${number} (${move}) lost the game: ${reason}. ${better} was better.`;
}

function drawChart({ curve, decisive }, ply, isChance, write, onPick) {
  const known = curve.flatMap((value, move) => (value === null ? [] : [[move, value]]));
  const low = known.reduce((least, [, value]) => Math.min(least, value), 0);
  const high = isChance ? 1 : known.reduce((most, [, value]) => Math.max(most, value), low + 1e-9);
  const steps = Math.max(curve.length - 1, 8);
  const x = (move) => LEFT + (WIDTH * move) / steps;
  const y = (value) => 90 - (84 * (value - low)) / (high - low);
  const points = known.map(([move, value]) => [x(move), y(value)]);
  const under = [[points[0][0], y(low)], ...points, [points.at(-1)[0], y(low)]];
  const chart = byId("chart");
  chart.replaceChildren(
    ...[low, (low + high) / 2, high].flatMap((value) => [
      svg("line", { class: "even", x1: LEFT, x2: LEFT + WIDTH, y1: y(value), y2: y(value) }),
      svg("text", { x: LEFT - 4, y: y(value) + 3, "text-anchor": "end" }, write(value)),
    ]),
    svg("polygon", { class: "area", points: under.join(" ") }),
    svg("polyline", { class: "curve", points: points.join(" ") }),
    svg("line", { class: "cursor", x1: x(ply), x2: x(ply), y1: 2, y2: 94 }),
    decisive ? svg("circle", { class: "lost", cx: x(decisive.ply), cy: y(curve[decisive.ply]), r: 4 }) : "",
  );
  chart.onclick = ({ clientX, clientY }) => {
    const place = new DOMPoint(clientX, clientY).matrixTransform(chart.getScreenCTM().inverse());
    onPick(Math.round(((place.x - LEFT) * steps) / WIDTH));
  };
}

function branch(line, { move, player, is_chance, visits, outlook, win_chance, replies }, isOpen) {
  const parts = [
    html("b", {}, is_chance ? `if ${move}` : move),
    html("meter", { value: win_chance, "aria-hidden": true }),
    `${nameOf(line, player)}: ${outlook}`,
    html("span", { class: "visits" }, `${visits.toLocaleString("en")} ${visits === 1 ? "visit" : "visits"}`),
  ];
  if (!replies.length) return html("div", { class: "leaf" }, ...parts);
  const below = replies.map((reply) => branch(line, reply, false));
  return html("details", isOpen ? { open: "" } : {}, html("summary", {}, ...parts), ...below);
}

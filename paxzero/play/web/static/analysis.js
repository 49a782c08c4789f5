// The win chance through the game, and the top of the search tree.

import { byId, html, percent, svg } from "./dom.js";

export function drawAnalysis(analysis, game) {
  const chances = analysis.win_chances.map((chance) => (game.human === 0 ? chance : 1 - chance));
  const { decisive } = analysis;
  byId("chance").textContent = percent(chances.at(-1));
  drawChart(chances, decisive?.number);
  byId("verdict").textContent = decisive
    ? `Move ${decisive.number} (${decisive.move}) lost the game. ${decisive.better} was better.`
    : "";
  byId("tree").replaceChildren(...analysis.tree.map((node, index) => branch(node, index === 0)));
}

function drawChart(chances, markedMove) {
  const x = (move) => 30 + (285 * move) / Math.max(chances.length - 1, 8);
  const y = (chance) => 90 - 84 * chance;
  const points = chances.map((chance, move) => [x(move), y(chance)]);
  const under = [[x(0), y(0)], ...points, [x(chances.length - 1), y(0)]];
  const mark = points[markedMove];
  byId("chart").replaceChildren(
    ...[0, 0.5, 1].flatMap((share) => [
      svg("line", { class: "even", x1: 30, x2: 315, y1: y(share), y2: y(share) }),
      svg("text", { x: 25, y: y(share) + 3, "text-anchor": "end" }, percent(share)),
    ]),
    svg("polygon", { class: "area", points: under.join(" ") }),
    svg("polyline", { class: "curve", points: points.join(" ") }),
    mark ? svg("circle", { class: "lost", cx: mark[0], cy: mark[1], r: 4 }) : "",
  );
}

function branch({ move, visits, outlook, win_chance, replies }, isOpen) {
  const parts = [
    html("b", {}, move),
    html("meter", { value: win_chance, "aria-hidden": true }),
    outlook,
    html("span", { class: "visits" }, `${visits.toLocaleString("en")} visits`),
  ];
  if (!replies.length) return html("div", { class: "leaf" }, ...parts);
  const below = replies.map((reply) => branch(reply, false));
  return html("details", isOpen ? { open: "" } : {}, html("summary", {}, ...parts), ...below);
}

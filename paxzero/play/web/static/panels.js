// Draws what is no board, such as hands, a market, scores and dice.

import { paint, seatColours } from "./colours.js";
import { html, svg } from "./dom.js";
import { content } from "./picture.js";

export function drawPanels(view) {
  const colours = seatColours(view);
  return view.panels.map(({ label, player, items = [] }) => {
    const heading = label ? html("h3", {}, String(label)) : "";
    const shown = items.map((item) => panelItem(item instanceof Object ? item : { text: item }, colours));
    const panel = html("div", { class: `panel ${Number.isInteger(player) ? "owned" : ""}` }, heading, ...shown);
    if (Number.isInteger(player)) paint(panel, colours[player]);
    return panel;
  });
}

// An item that has a `name` is a button, which the board enables when it is a possible click.
function panelItem(item, colours) {
  const { card, text, piece, colour, symbol, die, count, name, label } = item;
  const isDrawn = [piece, colour, symbol, die].some((value) => (value ?? "") !== "");
  const description = [colour ?? colours[piece], symbol, die, text].filter((part) => part ?? false).join(" ");
  const face = card !== undefined ? [card === "" ? "" : html("b", {}, String(card)), text ? html("pre", {}, String(text)) : ""]
    : isDrawn ? [svg("svg", { viewBox: "-.5 -.5 1 1", role: "img", "aria-label": description }, ...content("", item))]
    : [String(text ?? "")];
  const look = `item ${card !== undefined ? "card" : isDrawn ? "token" : "words"} ${item.is_dim ? "dim" : ""}`;
  const parts = [label === undefined ? "" : html("small", {}, String(label)), ...face, count === undefined ? "" : html("small", {}, `×${count}`)];
  const element = name === undefined ? html("span", { class: look }, ...parts) : html("button", { class: look, disabled: "" }, ...parts);
  return paint(Object.assign(element, { choice: name === undefined ? null : String(name) }), colour ?? colours[piece] ?? "white");
}

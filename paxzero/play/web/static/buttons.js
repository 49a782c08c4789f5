// The row of buttons for the moves that are not made on the board.

import { byId, html } from "./dom.js";
import { isSecondOfADoubleClick } from "./pointer.js";

const MOST_PLACES = 64; // that are kept for the actions of a game with no board
const MOST_IDLE_BUTTONS = 6;
let numPlaces = 0;

// Each move keeps its button, so that none shifts under the pointer or loses the focus.
export function drawButtons(entries, onMove) {
  const row = byId("other-moves");
  for (const button of row.children) {
    button.setAttribute("aria-disabled", true);
    Object.assign(button, { onclick: null, actions: [] });
  }
  for (const entry of entries) {
    const button = buttonFor(entry);
    button.setAttribute("aria-disabled", false);
    Object.assign(button, { textContent: entry.name, title: entry.effect ?? "", actions: [entry.action] });
    button.onclick = (event) => isSecondOfADoubleClick(event) || onMove(entry);
  }
  const idle = [...row.children].filter((button) => !button.onclick);
  if (entries.length && idle.length > Math.max(numPlaces, MOST_IDLE_BUTTONS)) idle.forEach((button) => button.remove());
}

function buttonFor({ action, name }) {
  const buttons = [...byId("other-moves").children].filter((button) => !button.onclick);
  const kept = buttons.find(({ textContent }) => textContent === name)
    ?? buttons.find(({ textContent, order }) => !textContent && order === action);
  return kept ?? addButton(action);
}

function addButton(order) {
  const row = byId("other-moves");
  const button = Object.assign(html("button", { "aria-disabled": true }), { order });
  return row.insertBefore(button, [...row.children].find((other) => other.order > order) ?? null);
}

// For a new game. Each of `count` numbered actions has its place from the start.
export function clearButtons(count) {
  byId("other-moves").replaceChildren();
  numPlaces = count <= MOST_PLACES ? count : 0;
  for (let action = 0; action < numPlaces; action += 1) addButton(action);
}

// The board with a button for each move: on its cells where it has any, else in a row below.

import { byId, html, percent } from "./dom.js";
import { picture } from "./picture.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LEAST_SHARE = 0.015; // of the visits, for a move to be marked
const MOST_FIXED_BUTTONS = 64;
let lastPlace = null; // of the target that the keyboard was on, which the next board's nearest one gets
let marks = {};

// `on` has `move(entry)` for an entry of `legal`, and `refusal(reason)`. It is null if nobody may move.
export function drawBoard(position, on, source = null) {
  const { view, text, legal, illegal, just_played, human } = position;
  const targetOf = ({ action }) => view?.targets.find((target) => target.action === action);
  const targets = on && view ? targetButtons(position, targetOf, on, source) : [];
  for (const entry of on ? illegal.filter(targetOf) : []) {
    targets.push(targetButton(targetOf(entry), entry.reason, view.box, () => on.refusal(entry.reason)));
    targets.at(-1).classList.add("illegal");
  }
  const board = byId("board");
  board.className = view?.style ?? "";
  board.style.maxWidth = view ? `${(64 * view.box[2]) / view.box[3]}vh` : "";
  board.replaceChildren(view ? picture(view, just_played, human) : html("pre", {}, text), ...targets);
  drawOtherMoves(on ? legal.filter((entry) => !targetOf(entry)) : [], on);
  markMoves(marks);
  if (!targets.length) return;
  const first = nearest(targets, lastPlace ?? centre(view.box));
  first.tabIndex = 0;
  if (lastPlace && document.activeElement === document.body) first.focus({ preventScroll: true });
}

// A move that has a `from` takes two clicks. `source` is where the first was, if there has been one.
function targetButtons(position, targetOf, on, source) {
  const key = (place) => place && `${place.x} ${place.y}`;
  const [buttons, sources] = [new Map(), new Map()];
  for (const entry of position.legal.filter(targetOf)) {
    const target = targetOf(entry);
    if (target.from) {
      const place = key(target.from);
      sources.set(place, [...(sources.get(place) ?? []), entry]);
    }
    if ((key(target.from) ?? null) !== source) continue;
    const button = targetButton(target, entry.name, position.view.box, () => on.move(entry));
    buttons.set(key(target), Object.assign(button, { actions: [entry.action] }));
  }
  for (const [place, entries] of sources) {
    const target = { width: 1, height: 1, ...targetOf(entries[0]).from };
    const name = entries.map((entry) => entry.name).join(" or ");
    const button = targetButton(target, name, position.view.box, () =>
      drawBoard(position, on, place === source ? null : place));
    button.classList.add(place === source ? "chosen" : "source");
    button.actions = place === source ? [] : entries.map((entry) => entry.action);
    if (!buttons.has(place)) buttons.set(place, button);
  }
  return [...buttons.values()];
}

// Each action keeps its button, so that none moves under the pointer or loses the focus.
function drawOtherMoves(entries, on) {
  const row = byId("other-moves");
  const isOffered = ({ actions }) => entries.some(({ action }) => action === actions[0]);
  for (const button of [...row.children]) {
    button.setAttribute("aria-disabled", true);
    button.onclick = null;
    if (row.children.length > MOST_FIXED_BUTTONS && !isOffered(button)) button.remove();
  }
  for (const entry of entries) {
    const button = buttonFor(entry.action);
    button.textContent = entry.name;
    button.setAttribute("aria-disabled", false);
    button.onclick = ({ detail }) => detail < 2 && on.move(entry);
  }
}

function buttonFor(action) {
  const row = byId("other-moves");
  const next = [...row.children].find(({ actions }) => actions[0] >= action);
  if (next?.actions[0] === action) return next;
  return row.insertBefore(Object.assign(html("button", { "aria-disabled": true }), { actions: [action] }), next ?? null);
}

// For a new game. Where all moves are buttons, each has its place from the start.
export function clearOtherMoves(count) {
  byId("other-moves").replaceChildren();
  for (let action = 0; count <= MOST_FIXED_BUTTONS && action < count; action += 1) buttonFor(action);
}

export function markMoves({ policy, hinted }) {
  marks = { policy, hinted };
  const most = policy?.reduce((a, b) => Math.max(a, b));
  for (const button of document.querySelectorAll(".target, #other-moves button")) {
    const actions = button.actions ?? [];
    const total = actions.reduce((sum, action) => sum + (policy?.[action] ?? 0), 0);
    const share = total >= LEAST_SHARE ? total : 0;
    button.classList.toggle("hinted", actions.includes(hinted));
    button.style.setProperty("--heat", share && Math.min(Math.sqrt(share / most), 1));
    if (button.place) button.replaceChildren(share ? html("span", {}, percent(share)) : "");
  }
}

function targetButton(target, name, [left, top, width, height], onClick) {
  const button = html("button", { class: "target", "aria-label": name, title: name, tabindex: -1 });
  button.place = target;
  Object.assign(button.style, {
    left: `${(100 * (target.x - target.width / 2 - left)) / width}%`,
    top: `${(100 * (target.y - target.height / 2 - top)) / height}%`,
    width: `${(100 * target.width) / width}%`,
    height: `${(100 * target.height) / height}%`,
  });
  button.addEventListener("click", ({ detail }) => {
    // `detail` counts a mouse's clicks. After the mouse, the arrow keys step through the game.
    lastPlace = detail ? null : target;
    if (detail) button.blur();
    if (detail < 2) onClick();
  });
  button.addEventListener("focus", () => {
    for (const other of document.querySelectorAll(".target")) other.tabIndex = other === button ? 0 : -1;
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

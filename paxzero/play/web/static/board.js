// The board that a person moves on: by clicks, by dragging, or with the keyboard.

import { clearButtons, drawButtons } from "./buttons.js";
import { keyOf, Selection, waysToMove } from "./clicks.js";
import { byId, html, percent } from "./dom.js";
import { contains, isPlace } from "./geometry.js";
import { followDrag, isSecondOfADoubleClick, swipeDirection } from "./pointer.js";
import { drawScene } from "./scene.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const DIRECTIONS = ["left", "right", "up", "down"];
const LEAST_SHARE = 0.015; // of the visits, for a move to be marked
let table = null; // what is shown: {position, on, view, stage, frame, selection}
let lastPlace = null; // of the target that the keyboard was on, which the next board's nearest one gets
let slides = false; // are this game's moves named after directions?
let marks = {};

// `on` is null if nobody may move. It has `move(entry)` for an entry of `legal`, `refusal(reason)`, and perhaps
// `early(name)` for a direction that may be legal once the moves so far are in.
// A position that `is_review` is not the game's latest, and leaves the arrow keys to the page.
export function drawBoard(position, on) {
  const board = byId("board");
  const hadKeyboard = Boolean(lastPlace) && board.contains(document.activeElement) && !position.is_review;
  const scene = drawScene(board, position);
  const legal = on ? position.legal : [];
  const ways = waysToMove(scene.view.targets, legal);
  const onTheBoard = new Set(ways.map(({ entry }) => entry));
  const others = legal.filter((entry) => !onTheBoard.has(entry));
  slides ||= others.some(({ name }) => DIRECTIONS.includes(name.toLowerCase()));
  table = { position, on, ...scene };
  if (ways.some(({ clicks }) => clicks.some((click) => !isPlace(click) && !itemsNamed(click).length))) {
    scene.stage.append(html("div", { class: "choices row" }));
  }
  scene.frame.classList.toggle("slides", slides);
  scene.frame.onpointerdown = (press) => slides && followDrag(press, board, { end: (release) => slide(swipeDirection(press, release)) });
  drawButtons(others, (entry) => on.move(entry));
  select(new Selection(ways), hadKeyboard);
}

// For a new game, which has `count` actions if all of them are buttons
export function clearOtherMoves(count) {
  slides = false;
  clearButtons(count);
}

const itemsNamed = (name) => [...byId("board").querySelectorAll(".item")].filter((item) => item.choice === name);

function slide(direction) {
  const entry = table.position.legal.find(({ name }) => name.toLowerCase() === direction);
  if (entry) table.on?.move(entry);
  else if (direction) table.on?.early?.(direction);
}

// Makes the move if it is whole, and else offers the next clicks.
function select(selection, hasKeyboard = Boolean(lastPlace) && byId("board").contains(document.activeElement)) {
  const entry = selection.entry();
  table.selection = entry ? selection.upTo(0) : selection;
  offerClicks(table.selection);
  markMoves(marks);
  const targets = [...table.frame.querySelectorAll(".target")];
  const next = targets.filter((target) => target.matches(".next"));
  const first = targets.length ? nearest(next.length ? next : targets, lastPlace ?? centre(table.view.box)) : null;
  if (first) first.tabIndex = 0;
  if (hasKeyboard) {
    // With nothing to click, the frame holds the focus, so that the arrow keys stay on the board.
    table.frame.tabIndex = -1;
    const choice = byId("board").querySelector(".pop-up button, .choices .option, .item.option");
    ((next.length ? first : choice ?? first) ?? table.frame).focus({ preventScroll: true });
  }
  if (entry) table.on.move(entry);
}

function offerClicks(selection) {
  const { frame, stage, position, on, view } = table;
  const { chosen, made } = selection;
  for (const old of frame.querySelectorAll(".target, .pop-up")) old.remove();
  const places = new Map(); // one button for each, of which the first to claim it
  const offerPlace = (place, name, look, onClick, actions = []) => {
    if (!places.has(keyOf(place))) places.set(keyOf(place), Object.assign(targetButton(place, name, look, onClick), { actions }));
    return places.get(keyOf(place));
  };
  const offerOption = (from, { click, entries, isLast }, look) => {
    const name = entries.length > 4 ? `${entries[0].name} and ${entries.length - 1} more` : entries.map(describe).join(" or ");
    const button = offerPlace(click, name, `${look} ${isLast ? "" : "source"}`, () => select(from.after(click)), actionsOf(entries));
    if (!isLast) button.onpointerdown ??= (press) => drag(press, click, from.after(click));
  };
  const options = selection.options();
  const lastMade = made.findLast(isPlace);
  for (const option of options.filter(({ click }) => isPlace(click))) offerOption(selection, option, made.length ? "next" : "");
  for (const place of made.filter(isPlace)) {
    const back = () => select(selection.upTo(Math.max(chosen.indexOf(place), 0)));
    const button = offerPlace(place, "Chosen. Click again to let go.", "chosen", back);
    if (place === lastMade) button.onpointerdown ??= (press) => drag(press, place, selection);
  }
  // Another piece or card may be picked in place of the last one.
  const earlier = selection.upTo(Math.max(chosen.length - 1, 0));
  const alternatives = chosen.length ? earlier.options().filter(({ isLast }) => !isLast) : [];
  for (const option of alternatives.filter(({ click }) => isPlace(click))) offerOption(earlier, option, "other");
  for (const { action, reason } of on && !made.length ? position.illegal : []) {
    const clicks = view.targets.find((target) => target.action === action)?.clicks ?? [];
    if (clicks.length === 1 && isPlace(clicks[0])) offerPlace(clicks[0], reason, "illegal", () => on.refusal(reason));
  }
  frame.append(...places.values());

  const texts = options.filter(({ click }) => !isPlace(click));
  offerItems(selection, texts, earlier, alternatives);
  const buttons = texts.filter(({ click }) => !itemsNamed(click).length).map(({ click, entries }) =>
    choiceButton(html("button", { class: "option" }, click), () => select(selection.after(click)), entries));
  const popsUp = Boolean(lastMade) && buttons.length > 0 && texts.length === options.length;
  if (popsUp) frame.append(popUp(lastMade, buttons));
  const trail = chosen.filter((click) => !isPlace(click) && !itemsNamed(click).length).map((click) =>
    choiceButton(html("button", { class: "chosen", "aria-pressed": true }, click), () => select(selection.upTo(chosen.indexOf(click)))));
  stage.querySelector(".choices")?.replaceChildren(...trail, ...(popsUp ? [] : buttons));
}

function offerItems(selection, options, earlier, alternatives) {
  for (const item of byId("board").querySelectorAll("button.item")) {
    const [option, alternative] = [options, alternatives].map((list) => list.find(({ click }) => click === item.choice));
    const isChosen = !option && selection.made.includes(item.choice);
    item.disabled = !(option || alternative || isChosen);
    item.classList.toggle("option", Boolean(option));
    item.classList.toggle("chosen", isChosen);
    const next = () => (option ? selection.after(item.choice)
      : isChosen ? selection.upTo(Math.max(selection.chosen.indexOf(item.choice), 0)) : earlier.after(item.choice));
    choiceButton(item, () => select(next()), option?.entries);
  }
}

const describe = ({ name, effect }) => (effect ? `${name}, ${effect}` : name);
const actionsOf = (entries) => entries.map(({ action }) => action);

function choiceButton(button, onClick, entries = []) {
  button.onclick = (event) => {
    lastPlace = event.detail ? null : lastPlace ?? centre(table.view.box);
    if (!isSecondOfADoubleClick(event)) onClick();
  };
  return Object.assign(button, { actions: actionsOf(entries) });
}

// Beside the place, on the side where there is more room
function popUp(place, buttons) {
  const [left, top, width, height] = table.view.box;
  const element = html("div", { class: "pop-up row", role: "group", "aria-label": "Choose one" }, ...buttons);
  const [across, down, half] = [(place.x - left) / width, (place.y - top) / height, place.height / 2 / height];
  Object.assign(element.style, { left: `${100 * across}%`, translate: `${-100 * across}%` });
  Object.assign(element.style, down < 0.5 ? { top: `${100 * (down + half)}%` } : { bottom: `${100 * (1 - down + half)}%` });
  return element;
}

// `picked` is the selection in which `place` has been clicked.
function drag(press, place, picked) {
  const { frame } = table;
  const drawing = frame.querySelector("svg");
  const piece = [...drawing.querySelectorAll(".content:has(.piece)")].findLast((shape) => contains(place, shape.place));
  const at = ({ clientX, clientY }) => new DOMPoint(clientX, clientY).matrixTransform(drawing.getScreenCTM().inverse());
  const put = ({ x, y }) => piece?.setAttribute("transform", `translate(${x} ${y})`);
  if (picked.entry()) return;
  followDrag(press, byId("board"), {
    begin() {
      if (table.frame !== frame) return;
      lastPlace = null;
      select(picked);
      if (piece) drawing.append(piece); // above the others
    },
    move: (event) => table.frame === frame && put(at(event)),
    end(event) {
      if (table.frame !== frame) return; // the position has changed meanwhile
      if (piece) put(piece.place);
      const isHere = (click) => isPlace(click) && contains(click, at(event));
      if (isHere(place)) return;
      const [option, entry] = [picked.options().find(({ click }) => isHere(click)), picked.onlyMoveTo(isHere)];
      if (option) select(picked.after(option.click));
      else if (entry) table.on.move(entry);
    },
  });
}

export function markMoves({ policy, hinted }) {
  marks = { policy, hinted };
  const most = policy?.reduce((a, b) => Math.max(a, b));
  for (const button of document.querySelectorAll("#board button, #other-moves button")) {
    const actions = button.actions ?? [];
    const total = actions.reduce((sum, action) => sum + (policy?.[action] ?? 0), 0);
    const share = total >= LEAST_SHARE ? total : 0;
    button.classList.toggle("hinted", actions.includes(hinted));
    button.style.setProperty("--heat", share && Math.min(Math.sqrt(share / most), 1));
    if (button.place) button.replaceChildren(share ? html("span", {}, percent(share)) : "");
  }
}

function targetButton(place, name, look, onClick) {
  const { box: [left, top, width, height], cells } = table.view;
  const button = html("button", { class: `target ${look}`, "aria-label": name, title: name, tabindex: -1 });
  const isTaken = (cell) => [cell.piece, cell.colour, cell.symbol, cell.seeds, cell.card, cell.die].some((value) => (value ?? "") !== "");
  button.classList.toggle("covers", cells.some((cell) => isTaken(cell) && contains(place, cell)));
  button.place = place;
  Object.assign(button.style, {
    zIndex: place.width < 1 ? 1 : "", // a small target may lie on the corners of others
    left: `${(100 * (place.x - place.width / 2 - left)) / width}%`,
    top: `${(100 * (place.y - place.height / 2 - top)) / height}%`,
    width: `${(100 * place.width) / width}%`,
    height: `${(100 * place.height) / height}%`,
  });
  button.addEventListener("click", (event) => {
    // `detail` counts a mouse's clicks. After the mouse, the arrow keys step through the game.
    lastPlace = event.detail ? null : place;
    if (event.detail) button.blur();
    if (!isSecondOfADoubleClick(event)) onClick();
  });
  button.addEventListener("focus", () => {
    for (const other of document.querySelectorAll(".target")) other.tabIndex = other === button ? 0 : -1;
  });
  return button;
}

// Before the page's own handler, which leaves a key alone once its default is prevented
addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!table || event.altKey || event.ctrlKey || event.metaKey) return;
  if (key === "Escape" && table.selection.chosen.length) select(table.selection.upTo(0));
  if (!(key in ARROWS)) return;
  if (target.place) followArrow(key, target.place);
  else if (slides && !table.position.is_review && !target.closest?.("select, input, .moves")) slide(key.slice(5).toLowerCase());
  else if (!byId("board").contains(target)) return;
  event.preventDefault();
}, { capture: true });

function followArrow(key, from) {
  const [right, down] = ARROWS[key];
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

// A phone that is turned may have room for the board the other way round.
matchMedia("(orientation: portrait)").addEventListener("change", () => table && drawBoard(table.position, table.on));

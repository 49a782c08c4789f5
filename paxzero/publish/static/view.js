// A board in the form that board.js draws.

import { description, nameOf, play } from "./game.js";

const written = (number) => (Number.isNaN(number) ? "" : String(Number(number.toPrecision(6))));

export function describe(history, human) {
  const [board, before] = [history.at(-1), history.at(-2)];
  const legal = board.isChance ? [] : board.legal.map((action) => ({ action, name: nameOf(board, action) }));
  const position = { legal, illegal: [], just_played: [], human };
  const { owners, numbers } = board.arrays;
  if (!description.view) return { ...position, text: asTable(Array.from(numbers, written)) };
  const last = before && !before.isChance ? gesture(before, board)?.to : null;
  const cells = description.view.cells.map((cell, i) => ({
    ...cell,
    is_marked: false,
    piece: owners[i] < 0 ? null : owners[i],
    text: written(numbers[i]),
    is_last: i === last,
  }));
  const fixed = description.targets?.[board.player];
  const targets = fixed ? legal.flatMap(({ action }) => fixed[action] ?? []) : byGesture(board, legal);
  return { ...position, view: { ...description.view, cells, targets } };
}

function asTable(texts) {
  const width = Math.max(...texts.map((text) => text.length));
  return texts.map((text, i) => text.padStart(width) + ((i + 1) % description.columns ? " " : "\n")).join("");
}

// A piece that moves from one cell to another, or that is put on one empty cell
function gesture({ player, arrays: { owners: old } }, { arrays: { owners } }) {
  const cells = [...owners.keys()];
  const gained = cells.filter((i) => owners[i] === player && old[i] !== player);
  const lost = cells.filter((i) => owners[i] !== player && old[i] === player);
  const placed = gained.filter((i) => old[i] < 0);
  if (lost.length === 1 && [gained.length, placed.length].includes(1)) return { from: lost[0], to: placed[0] ?? gained[0] };
  return placed.length === 1 && !lost.length ? { to: placed[0] } : null;
}

// The targets of the moves that can be told apart by their cells
function byGesture(board, legal) {
  const { cells } = description.view;
  const rows = cells.at(-1).y + 1;
  const found = legal.map(({ action }) => ({ action, ...gesture(board, play(board, action)) }));
  const isAlone = ({ from, to }) => found.filter((other) => other.from === from && other.to === to).length === 1;
  return found.filter((move) => move.to !== undefined && isAlone(move)).map(({ action, from, to }) => ({
    action, x: cells[to].x, y: cells[to].y, width: 1, height: 1,
    ...(from !== undefined ? { from: cells[from] } : description.drops && { y: (rows - 1) / 2, height: rows }),
  }));
}

// The game and its agent, for a page of your own.

import { opening } from "./static/browser.js";

const script = (await opening).for_scripts();
const inPython = new WeakMap();

function toBoard(original) {
  const board = JSON.parse(script.describe(original));
  inPython.set(board, original);
  return board;
}

export const start = () => toBoard(script.start());

export function play(board, move) {
  if (!board.legal.includes(move)) throw new Error(`Move ${move} is not legal here.`);
  return toBoard(script.play(inPython.get(board), move));
}

export const drawOutcome = (board) => script.draw_outcome(inPython.get(board));

export const nameOf = (board, move) => script.name_of(inPython.get(board), move);

// Promises the `action`, `policy` and `value`. The page stays alive between the search's slices.
export async function search(board, simulations) {
  for (const found of script.search(inPython.get(board), simulations)) {
    if (found) return JSON.parse(found);
    await new Promise((resume) => setTimeout(resume));
  }
}

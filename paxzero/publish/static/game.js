// The game and its agent, for this page or for one of your own.

import { load } from "./programs.js";

const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
const crash = new Promise((resolve) => (worker.onerror = () => resolve({ data: { error: "worker.js did not load." } })));
const [rules, response] = await Promise.all([load("rules"), fetch(new URL("game.json", import.meta.url))]);
export const description = await response.json();

function toBoard(found, lastMove) {
  const legal = [...found.legal.keys()].filter((move) => found.legal[move]);
  return {
    legal,
    player: found.player[0],
    totals: Array.from(found.totals, (total) => Number(total.toPrecision(6))),
    isOver: !legal.length,
    isCutOff: Boolean(found.is_cut_off[0]), // by the limit on moves, and not by the rules
    isChance: legal[0] >= description.num_actions,
    lastMove,
    arrays: found,
  };
}

export const start = () => toBoard(rules.start(rules.first([])), null);

export function play({ legal, arrays: { positions, player, totals, owners } }, move) {
  if (!legal.includes(move)) throw new Error(`Move ${move} is not legal here.`);
  return toBoard(rules.step([...positions, player, totals, owners, [move]]), move);
}

export function drawOutcome({ legal, arrays: { chances } }) {
  let left = Math.random();
  return legal.find((move) => (left -= chances[move - description.num_actions]) < 0) ?? legal.at(-1);
}

async function ask({ arrays: { positions } }, simulations) {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage({ positions, simulations: Math.min(simulations, description.levels.at(-1)) }, [port2]);
  const { data } = await Promise.race([crash, new Promise((resolve) => (port1.onmessage = resolve))]);
  if (data.error) throw new Error(data.error);
  return { action: data.action[0], policy: [...data.policy], value: data.value[0] };
}

let firstAnswer = null;

export async function search(board, simulations) {
  const { value } = await (firstAnswer ??= ask(start(), 0));
  if (!(Math.abs(value - description.start_value) < 0.01)) throw new Error("Here the network does not work as it did in Python.");
  return ask(board, simulations);
}

// Each move has a decision tree, over the numbers of the state that its name depends on.
export function nameOf({ arrays: { positions } }, move) {
  const { names, num_actions } = description;
  let tree = names[move];
  while (tree?.cell) {
    const [array, place] = tree.cell;
    tree = tree.branches.find(([value]) => value === positions[array][place])?.[1];
  }
  return tree?.name ?? `@${move < num_actions ? move : move - num_actions}`;
}

for (const sample of description.samples) {
  let board = start();
  for (const [move, ...expected] of sample) {
    if (move !== null) board = play(board, move);
    const found = [board.legal.reduce((a, b) => a + b, 0), board.player, ...board.totals];
    const slack = (i) => (i < 2 ? 0 : 1e-3 * (1 + Math.abs(expected[i])));
    if (!found.every((number, i) => Math.abs(number - expected[i]) <= slack(i))) {
      throw new Error("Here the rules do not work as they did in Python.");
    }
  }
}

// The game and its agent, for this page or for one of your own.

import { load } from "./programs.js";

const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
const [rules, response] = await Promise.all([load("rules"), fetch(new URL("game.json", import.meta.url))]);
export const description = await response.json();

function toBoard(found, lastMove) {
  const legal = [...found.legal.keys()].filter((move) => found.legal[move]);
  return {
    legal,
    player: found.player[0],
    totals: Array.from(found.totals, (total) => Number(total.toPrecision(6))),
    isOver: !legal.length,
    isChance: legal[0] >= description.num_actions,
    lastMove,
    arrays: found,
  };
}

export const start = () => toBoard(rules.start([]), null);

export function play({ legal, arrays: { positions, player, totals, owners } }, move) {
  if (!legal.includes(move)) throw new Error(`Move ${move} is not legal here.`);
  return toBoard(rules.step([...positions, player, totals, owners, [move]]), move);
}

export function drawOutcome({ legal, arrays: { chances } }) {
  let left = Math.random();
  return legal.find((move) => (left -= chances[move - description.num_actions]) < 0) ?? legal.at(-1);
}

export async function search({ arrays: { positions } }, simulations) {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage({ positions, simulations: Math.min(simulations, description.levels.at(-1)) }, [port2]);
  const { data } = await new Promise((resolve) => (port1.onmessage = resolve));
  if (data.error) throw new Error(data.error);
  return { action: data.action[0], policy: [...data.policy], value: data.value[0] };
}

export function nameOf({ player }, move) {
  const { names, num_actions } = description;
  return names[player][move] ?? `@${move < num_actions ? move : move - num_actions}`;
}

description.sample.num_legal.reduce((board, count, ply) => {
  if (board.legal.length !== count) throw new Error("In this browser, the rules do not work as they did in Python.");
  const move = description.sample.moves[ply];
  return move === undefined ? board : play(board, move);
}, start());

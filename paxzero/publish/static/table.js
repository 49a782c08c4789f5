// One person's game against the agent. It outlives a reload.

import { clearOtherMoves, drawBoard, markMoves } from "./board.js";
import { byId, capital, html } from "./dom.js";

const tell = (text) => (byId("status").textContent = text);
const fail = (error) => tell(`That did not work. ${error.message}`);
byId("news").textContent = "";
const [{ description, drawOutcome, nameOf, play, search, start }, { describe }] =
  await Promise.all([import("./game.js"), import("./view.js")]).catch((error) => Promise.reject(fail(error)));

const storage = await (async () => sessionStorage)().catch(() => null); // a page inside another may have none
let history = [start()];
const human = () => Number(byId("side").value);
const isMine = (board) => !board.isOver && !board.isChance && board.player === human();
const opponent = (seat) => (description.sides.length === 2 ? "The agent" : capital(description.sides[seat]));

// Shows this game, and makes the next move unless it is the person's.
async function goOn(game = history) {
  const shown = (history = [...game]);
  const board = shown.at(-1);
  const waits = isMine(board) || board.isOver;
  const moves = shown.slice(1).map(({ lastMove }) => lastMove);
  storage?.setItem(location.pathname, JSON.stringify({ moves, side: human(), level: byId("level").value }));
  markMoves({});
  drawBoard(describe(shown, human()), isMine(board) ? { move: ({ action }) => goOn([...shown, play(board, action)]) } : null);
  tell(board.isOver ? result(shown) : waits ? "Your move." : board.isChance ? "Rolling…" : "The agent is thinking…");
  byId("news").textContent = news(shown);
  byId("undo").disabled = !shown.slice(0, -1).some(isMine);
  byId("hint").disabled = !isMine(board);
  document.body.setAttribute("aria-busy", !waits);
  if (waits) return;
  try {
    const move = board.isChance ? drawOutcome(board) : (await search(board, Number(byId("level").value))).action;
    if (history === shown) goOn([...shown, play(board, move)]);
  } catch (error) {
    fail(error);
  }
}

function result(game) {
  const { totals, isCutOff } = game.at(-1);
  const own = totals[human()];
  const limit = isCutOff ? `The game was cut off at its limit of ${(game.length - 1).toLocaleString("en")} moves. ` : "";
  if (totals.length === 1) return `${limit || "The game is over. "}You scored ${own}.`;
  const best = Math.max(...totals.filter((_, seat) => seat !== human()));
  return limit + (own > best ? "You win!" : own < best ? `${opponent(totals.indexOf(best))} wins.` : "It is a draw.");
}

// What others have done since the person last moved
function news(game) {
  const first = Math.max(game.slice(0, -1).findLastIndex(isMine) + 1, game.length - 7);
  return game.slice(first, -1).map((board, i) => {
    const name = nameOf(board, game[first + i + 1].lastMove);
    return board.isChance ? `Chance gives ${name}.` : `${opponent(board.player)} plays ${name}.`;
  }).join(" ");
}

byId("undo").onclick = ({ detail }) => detail < 2 && goOn(history.slice(0, history.slice(0, -1).findLastIndex(isMine) + 1));
byId("new-game").onclick = () => {
  const isUnderWay = !history.at(-1).isOver && history.slice(0, -1).some(isMine);
  if (!isUnderWay || confirm("This game is not over. Give it up, and start a new one?")) goOn([start()]);
};
byId("hint").onclick = () => {
  const shown = history;
  search(shown.at(-1), description.level).then(({ action, policy }) => {
    if (history !== shown) return;
    markMoves({ policy, hinted: action });
    tell(`Hint: ${nameOf(shown.at(-1), action)}. Each number is a move's share of the search.`);
  }, fail);
};
byId("side").onchange = byId("level").onchange = () => goOn();

document.title = byId("title").textContent = description.title;
byId("aim").textContent = description.aim;
byId("side").append(...description.sides.map((name, value) => html("option", { value }, name)));
byId("level").append(...description.levels.map((value) =>
  html("option", { value }, value ? `looks at ${value} positions` : "does not look ahead")));
clearOtherMoves(description.view ? 0 : description.num_actions);
const { moves = [], side = 0, level = description.level } = JSON.parse(storage?.getItem(location.pathname) ?? null) ?? {};
[byId("side").value, byId("level").value] = [side < description.sides.length ? side : 0, level];
for (const move of moves) {
  if (!history.at(-1).legal.includes(move)) break; // another game has been published here since
  history.push(play(history.at(-1), move));
}
goOn();

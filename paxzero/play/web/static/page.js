// Talks to the server, and keeps the page in step with this tab's game.

import { drawAnalysis } from "./analysis.js";
import { drawBoard, markMoves } from "./board.js";
import { byId, html } from "./dom.js";

const models = new Map();
let game = null;
let analysis = null; // of the position that is shown, once it has come
let showsHint = false;
let pending = Promise.resolve();
let numPending = 0;

async function request(method, path, body) {
  const response = await fetch(`api/${path}`, {
    method,
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => Promise.reject(new Error("The server does not answer.")));
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

// One thing at a time, in the order in which it was asked for.
function enqueue(work) {
  numPending += 1;
  document.body.setAttribute("aria-busy", true);
  pending = pending
    .then(() => (byId("error").textContent = ""))
    .then(work)
    .catch((error) => (byId("error").textContent = error.message))
    .then(() => document.body.setAttribute("aria-busy", --numPending > 0));
}

async function startGame(moves = []) {
  const model = byId("model").value;
  const human = Number(byId("side").value);
  show({ model, ...(await request("POST", "games", { model, human, moves })) });
}

async function inGame(method, command, body) {
  try {
    return await request(method, `games/${game.id}/${command}`, body);
  } catch (error) {
    if (error.status !== 404) throw error;
    const { model, human, moves } = game; // the server was restarted, or made room for other games
    game.id = (await request("POST", "games", { model, human, moves })).id;
    return request(method, `games/${game.id}/${command}`, body);
  }
}

const isMyTurn = () => !game.is_over && game.player === game.human;

async function goOn() {
  while (!game.is_over && !isMyTurn()) {
    show(await inGame("POST", "reply", { level: byId("level").value }));
  }
  if (numPending > 1) return; // the position is about to change
  analysis = await inGame("GET", "analysis");
  drawAnalysis(analysis, game);
  showAdvice();
}

// The moves, and not the id: a copy of this tab then has a game of its own.
function remember() {
  const { human, moves } = game;
  const saved = { model: models.get(game.model), level: byId("level").value, human, moves };
  sessionStorage.setItem("game", JSON.stringify(saved));
}

function show(changes) {
  game = { ...game, ...changes };
  [analysis, showsHint] = [null, false];
  remember();
  const { model, moves } = game;
  const shown = game;
  drawBoard(game, isMyTurn(), (action) =>
    enqueue(async () => {
      if (game === shown) show(await inGame("POST", "move", { action })); // not twice on a double click
      await goOn();
    }));
  byId("game-name").textContent = models.get(model).game;
  byId("moves").textContent = moves.length ? `Moves: ${moves.join(" ")}` : "";
  byId("tree").replaceChildren();
  byId("undo").disabled = !game.can_undo;
  byId("score").disabled = model === "served";
  byId("hint").disabled = !isMyTurn();
  showAdvice();
}

function showAdvice() {
  const hint = showsHint && analysis;
  markMoves(byId("heat").checked ? analysis?.policy : null, hint ? analysis.action : null);
  const side = game.view ? ` You are ${game.view.sides[game.human]}.` : "";
  const last = game.moves.length ? `Last move: ${game.moves.at(-1)}. ` : "";
  const result = game.reward > 0 ? "You win!" : game.reward < 0 ? "The agent wins." : "It is a draw.";
  byId("status").textContent = game.is_over ? result
    : !isMyTurn() ? "The agent is thinking…"
    : hint ? `Hint: ${analysis.move}, ${analysis.outlook}.`
    : `${last}Your move.${side}`;
}

function addModel(model) {
  models.set(model.id, model);
  byId("model").append(html("option", { value: model.id }, model.name));
  byId("model").value = model.id;
}

async function withNews(waiting, work) {
  byId("model-news").textContent = waiting;
  byId("model-news").textContent = await work().catch((error) => error.message);
}

async function upload() {
  const [file] = byId("upload").files;
  if (!file) return "";
  byId("upload").value = "";
  addModel(await request("POST", `models?name=${encodeURIComponent(file.name)}`, file));
  enqueue(newGame);
  return `You now play ${file.name}.`;
}

async function score() {
  const { id, name } = models.get(byId("model").value);
  const result = await request("POST", `models/${id}/score`);
  const [elo, low, high] = [result.elo, result.elo_low, result.elo_high].map(Math.round);
  return `${name}: ${result.wins} wins, ${result.draws} draws, ${result.losses} losses at `
    + `${result.simulations} simulations. Its lead is ${elo} Elo (95%: ${low} to ${high}).`;
}

async function newGame() {
  await startGame();
  await goOn();
}

async function begin() {
  const setup = await request("GET", "setup");
  addModel(setup.model);
  byId("level").append(...setup.levels.map((level) => html("option", {}, level)));
  const saved = JSON.parse(sessionStorage.getItem("game"));
  byId("level").value = setup.levels.includes(saved?.level) ? saved.level : setup.level;
  byId("side").value = saved?.human ?? 0;
  if (saved && saved.model.id !== setup.model.id) addModel(saved.model);
  const isSameGame = saved?.model.game === models.get(byId("model").value).game;
  await startGame(isSameGame ? saved.moves : []).catch(() => {
    byId("model").value = setup.model.id; // the server no longer has the upload
    return startGame();
  });
  await goOn();
}

const on = (id, type, handler) => byId(id).addEventListener(type, handler);
on("new-game", "click", () => enqueue(newGame));
on("level", "change", remember);
on("side", "change", () => enqueue(newGame));
on("model", "change", () => enqueue(newGame));
on("undo", "click", () =>
  enqueue(async () => {
    if (game.can_undo) show(await inGame("POST", "undo"));
    await goOn();
  }));
on("hint", "click", () => {
  showsHint = true;
  showAdvice();
});
on("heat", "change", showAdvice);
on("upload", "change", () => withNews("Loading the model…", upload));
on("score", "click", () => withNews("Playing the match…", score));
enqueue(begin);

// Keeps the page in step with this tab's game, and with the move or variation that is being looked at.

import { drawAnalysis, drawMoves, nameOf, possessive } from "./analysis.js";
import { clearOtherMoves, drawBoard, markMoves } from "./board.js";
import { byId, capital, html } from "./dom.js";
import { chooseModel, chosenModel, listModels, score, tell, upload } from "./models.js";
import { Line, persist, request } from "./server.js";

let game = null; // a Line
let variation = null; // another, which leaves the game after `from` moves
let position = null; // the one that is shown, of the variation if there is one
let analysis = null; // of that position, once it has come
let isFinished = false;
let showsHint = false;
let pending = Promise.resolve();
let numPending = 0;

const showError = (text) => (byId("error").textContent = text);
const shownLine = () => variation ?? game;
const isLive = () => !variation && position.ply === game.moves.length;
const isAChoice = () => !position.is_over && !position.is_chance;
const isMyTurn = () => isAChoice() && position.player === game.human;

// One thing at a time, in the order in which it was asked for.
function enqueue(work) {
  numPending += 1;
  document.body.setAttribute("aria-busy", true);
  pending = pending
    .then(work)
    .catch((error) => (error.status === 410 ? enqueue(() => begin(error.message)) : fail(error)))
    .then(() => document.body.setAttribute("aria-busy", --numPending > 0));
}

function fail(error) {
  showError(error.message);
  byId("status").textContent = "That did not work. Undo, or start a new game.";
}

// A change that the person asked for, and all that follows from it
function act(change) {
  enqueue(async () => {
    showError("");
    byId("question").hidden = true;
    await change();
    await goOn();
  });
}

async function goOn() {
  const line = shownLine();
  const waitsForTheServer = () => position.ply === line.moves.length
    && (position.is_chance || (!variation && isAChoice() && !isMyTurn()));
  while (waitsForTheServer()) show(await line.ask("POST", "/reply", { level: byId("level").value }));
  if (numPending > 1) return; // the position is about to change
  analysis = await line.ask("GET", `/analysis?ply=${position.ply}`);
  drawAnalysis(analysis, line, position.ply, (ply) => look(ply));
  showAdvice();
  if (analysis.curve.includes(null)) enqueue(goOn);
}

function show(answer) {
  [position, analysis, showsHint] = [answer, null, false];
  if (isLive()) isFinished = position.is_over;
  remember();
  const mayMove = isLive() ? isMyTurn() : isAChoice();
  markMoves({});
  drawBoard(position, mayMove ? { move: (entry) => offer(entry, answer), refusal: showError } : null);
  byId("news").textContent = position.news;
  byId("tree").replaceChildren();
  byId("undo").disabled = !position.can_undo || Boolean(variation);
  byId("hint").disabled = !mayMove;
  byId("resume").disabled = isLive();
  showAdvice();
}

function showAdvice() {
  const hint = showsHint && analysis?.move;
  const hasHeat = byId("heat").checked && isAChoice();
  markMoves({ policy: hasHeat ? analysis?.policy : null, hinted: hint ? analysis.action : null });
  const whose = possessive(game, position.player);
  byId("legend").textContent = hasHeat ? `Each number is that move's share of the search's visits, for ${whose} move.` : "";
  const place = variation ? "A variation" : `After move ${position.ply} of ${game.moves.length}`;
  const side = game.model.sides.length > 1 ? ` You are ${game.model.sides[game.human]}.` : "";
  byId("status").textContent =
    hint ? `Hint: ${analysis.move}. For ${nameOf(game, position.player)}: ${analysis.outlook}.`
    : !isLive() ? `${place}. ${position.result ?? (isAChoice() ? `${capital(whose)} move.` : "")}`
    : position.result ?? (isMyTurn() ? `Your move.${side}` : position.is_chance ? "Rolling…" : "The agent is thinking…");
  const mistakes = analysis?.mistakes;
  drawMoves(byId("moves"), game, 0, variation?.from ?? position.ply, !variation && mistakes || null, (ply) => look(ply, true));
  byId("variation").hidden = !variation;
  if (variation) drawMoves(byId("variation"), variation, variation.from, position.ply, mistakes, (ply) => look(ply));
}

function ask(question, onYes) {
  const answer = (work) => ({ detail }) => {
    if (detail > 1) return; // the rest of a double click
    byId("question").hidden = true;
    work();
  };
  byId("question-text").textContent = question;
  [byId("yes").onclick, byId("no").onclick] = [answer(onYes), answer(() => {})];
  byId("question").hidden = false;
  byId("no").focus({ preventScroll: true });
}

function offer({ action, name, warning }, seen) {
  const move = () => act(async () => {
    if (position !== seen) return; // the click was meant for an earlier board
    const isAtItsEnd = variation?.moves.length === position.ply;
    if (!isLive() && !isAtItsEnd) {
      const from = Math.min(variation?.from ?? Infinity, position.ply);
      const moves = shownLine().moves.slice(0, position.ply);
      variation = Object.assign(new Line(game.model, game.human, moves, showError), { from });
    }
    show(await shownLine().ask("POST", "/move", { action, for_anyone: Boolean(variation) }));
  });
  if (warning && isLive()) ask(`${warning} Play ${name} all the same?`, move);
  else move();
}

// Shows the board after `ply` moves, which may be a function of the number that is shown by then.
function look(ply, inTheGame = false) {
  act(async () => {
    const wanted = typeof ply === "function" ? ply(position.ply) : ply;
    if (inTheGame || wanted <= variation?.from) variation = null;
    const line = shownLine();
    show(await line.ask("GET", `?ply=${Math.max(0, Math.min(wanted, line.moves.length))}`));
  });
}

// Each game keeps its own moves, and not its id: a copy of this tab then has a game of its own.
function remember() {
  sessionStorage.setItem("choices", JSON.stringify({ model: game.model.id, level: byId("level").value }));
  sessionStorage.setItem(`game ${game.model.game}`, JSON.stringify({ human: game.human, moves: game.moves }));
}

// Takes up the chosen model's game where this tab left it, with `changes`.
async function sitDown(changes = {}) {
  const model = chosenModel();
  const { human, moves } = { human: 0, moves: [], ...JSON.parse(sessionStorage.getItem(`game ${model.game}`)), ...changes };
  const line = new Line(model, human, moves, showError);
  const answer = await line.ask("GET", "").catch((error) => {
    if (error.status !== 400 || !moves.length) throw error;
    showError(`The game cannot go on, and a new one has begun. ${error.message}`); // its rules were edited
    return Object.assign(line, { moves: [] }).ask("GET", "");
  });
  if (model.game !== game?.model.game) clearOtherMoves(answer.view ? 0 : model.num_actions);
  [game, variation] = [line, null];
  for (const id of ["title", "aim", "advice"]) byId(id).textContent = model[id];
  byId("title").title = model.game;
  byId("measure").textContent = `Your ${model.measure}`;
  byId("side").replaceChildren(...model.sides.map((name, seat) => html("option", { value: seat }, name)));
  byId("side").value = human;
  show(answer);
}

async function begin(notice = "") {
  const setup = await persist(() => request("GET", "setup"), showError);
  const choices = JSON.parse(sessionStorage.getItem("choices"));
  await listModels(setup);
  chooseModel(choices?.model);
  byId("level").replaceChildren(...setup.levels.map((level) => html("option", {}, level)));
  byId("level").value = setup.levels.includes(choices?.level) ? choices.level : setup.level;
  showError(notice);
  await sitDown();
  await goOn();
}

function changeModel(id) {
  chooseModel(id);
  act(sitDown);
}

const on = (id, type, handler) => byId(id).addEventListener(type, handler);
on("new-game", "click", () => {
  const start = () => act(() => sitDown({ moves: [] }));
  if (isFinished || !game.movers.includes(game.human)) start();
  else ask("This game is not over. Give it up, and start a new one?", start);
});
on("level", "change", remember);
on("side", "change", ({ target: { value } }) => act(() => sitDown({ human: Number(value) })));
on("model", "change", ({ target: { value } }) => {
  tell();
  changeModel(value);
});
on("undo", "click", ({ detail }) => detail < 2 && act(async () => {
  if (!variation && game.movers.includes(game.human)) show(await game.ask("POST", "/undo"));
}));
on("hint", "click", () => {
  showsHint = true;
  showAdvice();
});
on("heat", "change", showAdvice);
on("back", "click", () => look((ply) => ply - 1));
on("forward", "click", () => look((ply) => ply + 1));
on("resume", "click", () => look(Infinity, true));
on("upload", "change", ({ target }) => {
  const [file] = target.files;
  if (file) upload(file, changeModel);
  target.value = "";
});
on("score", "click", score);
document.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
  const isTaken = event.defaultPrevented || event.altKey || event.metaKey || event.target.matches("select, .target");
  if (!step || isTaken || !position) return;
  event.preventDefault();
  look((ply) => ply + step);
});
enqueue(begin);

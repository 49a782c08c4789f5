// Keeps the page in step with this tab's game, and with the move or variation that is being looked at.

import { drawAnalysis, drawMoves, nameOf, possessive } from "./analysis.js";
import { clearOtherMoves, drawBoard, markMoves } from "./board.js";
import { byId, capital, html } from "./dom.js";
import { keep, recall } from "./memory.js";
import { chooseModel, chosenModel, listModels, score, tell, upload } from "./models.js";
import { ask, closeNotices, showError } from "./notices.js";
import { EVERYONE, Line, persist, request } from "./server.js";
import { download, linkTo, readGameFile, takeLinkedGame } from "./sharing.js";

let game = null; // a Line
let variation = null; // another, which leaves the game after `from` moves
let position = null; // the one that is shown, of the variation if there is one
let analysis = null; // of that position, once it has come
let isFinished = false;
let showsHint = false;
let pending = Promise.resolve();
let numPending = 0;
let numMovesUnderWay = 0; // the person's moves that have not had their reply yet
let isAnalysing = false;

const shownLine = () => variation ?? game;
const isLive = () => !variation && position.ply === game.moves.length;
const isAChoice = () => !position.is_over && !position.is_chance;
const isMyTurn = () => isAChoice() && game.isPerson(position.player);
const hasMoved = () => game.movers.some((seat) => game.isPerson(seat));
const waitsForTheServer = () => position.ply === shownLine().moves.length
  && (position.is_chance || (!variation && isAChoice() && !isMyTurn()));
const showIfBusy = () => document.body.setAttribute("aria-busy", numPending > 0 || isAnalysing);

// One thing at a time, in the order in which it was asked for.
function enqueue(work) {
  numPending += 1;
  showIfBusy();
  pending = pending.then(work).then(() => true, recover).then((hasWorked) => {
    numPending -= 1;
    if (hasWorked) analyse();
    showIfBusy();
  });
  return pending;
}

function recover(error) {
  if (error.status === 410) return void enqueue(() => begin(error.message));
  showError(error.message);
  byId("status").textContent = "That did not work. Undo, or start a new game.";
}

// A change that the person asked for, and all that follows from it
const act = (change) => enqueue(async () => {
  closeNotices();
  await change();
  await goOn();
});

async function goOn() {
  while (waitsForTheServer()) show(await shownLine().ask("POST", "/reply", { level: byId("level").value }));
}

// Beside the queue, so that no move waits for it
async function analyse() {
  if (isAnalysing) return;
  isAnalysing = true;
  while (!numPending && (!analysis || analysis.curve.includes(null))) {
    const [line, seen] = [shownLine(), position];
    const found = await line.ask("GET", `/analysis?ply=${seen.ply}`).catch((error) => error);
    if (position !== seen || numPending) continue;
    if (found instanceof Error) {
      recover(found);
      break;
    }
    analysis = found;
    drawAnalysis(analysis, line, position.ply, (ply) => look(ply));
    showAdvice();
  }
  isAnalysing = false;
  showIfBusy();
}

function show(answer) {
  [position, analysis, showsHint] = [answer, null, false];
  if (isLive()) isFinished = position.is_over;
  remember();
  if (position.is_chance && waitsForTheServer()) return; // the board stays until chance has moved
  const mayMove = isLive() ? isMyTurn() : isAChoice();
  const on = { move: (entry) => offer(entry, answer), early: (name) => offer({ name }, answer), refusal: showError };
  markMoves({});
  drawBoard({ ...position, is_review: !isLive() }, mayMove ? on : null);
  byId("news").textContent = position.news;
  byId("tree").replaceChildren();
  byId("link").hidden = true;
  byId("undo").disabled = !position.can_undo || Boolean(variation);
  byId("hint").disabled = !mayMove;
  byId("resume").disabled = isLive();
  showAdvice();
}

function describeStatus() {
  const whose = capital(possessive(game, position.player));
  if (showsHint && analysis?.move) return `Hint: ${analysis.move}. For ${nameOf(game, position.player)}: ${analysis.outlook}.`;
  if (!isLive()) {
    const place = variation ? "A variation" : `After move ${position.ply} of ${game.moves.length}`;
    return `${place}. ${position.result ?? (isAChoice() ? `${whose} move.` : "")}`;
  }
  if (position.result) return position.result;
  if (!isMyTurn()) return position.is_chance ? "Rolling…" : `${capital(nameOf(game, position.player))} is thinking…`;
  const { sides } = game.model;
  return `${whose} move.${sides.length > 1 && game.human !== EVERYONE ? ` You are ${sides[game.human]}.` : ""}`;
}

function showAdvice() {
  const hasHeat = byId("heat").checked && isAChoice();
  markMoves({ policy: hasHeat ? analysis?.policy : null, hinted: showsHint ? analysis?.action : null });
  const whose = possessive(game, position.player);
  byId("legend").textContent = hasHeat ? `Each number is that move's share of the search's visits, for ${whose} move.` : "";
  byId("status").textContent = describeStatus();
  const mistakes = analysis?.mistakes;
  drawMoves(byId("moves"), game, 0, variation?.from ?? position.ply, !variation && mistakes || null, (ply) => look(ply, true));
  byId("variation").hidden = !variation;
  if (variation) drawMoves(byId("variation"), variation, variation.from, position.ply, mistakes, (ply) => look(ply));
}

// A move that was made on an earlier board still counts if only its player and chance have moved since.
function stillMeant(entry, seen) {
  if (position === seen && "action" in entry) return entry;
  const follows = seen.ply === seen.moves.length && seen.moves.every((move, i) => move === game.moves[i]);
  const isSameTurn = [position.player, ...game.movers.slice(seen.ply)].every((seat) => [null, seen.player].includes(seat));
  const same = position.legal.find(({ name, warning }) => name.toLowerCase() === entry.name.toLowerCase() && !warning);
  return isLive() && follows && isSameTurn ? same : undefined;
}

function offer(entry, seen) {
  const move = async () => {
    numMovesUnderWay += 1;
    await act(() => play(stillMeant(entry, seen)));
    numMovesUnderWay -= 1;
  };
  if (entry.warning && isLive()) ask(`${entry.warning} Play ${entry.name} all the same?`, move);
  else move();
}

async function play(entry) {
  if (!entry) return;
  if (!isLive() && variation?.moves.length !== position.ply) {
    const from = Math.min(variation?.from ?? Infinity, position.ply);
    const moves = shownLine().moves.slice(0, position.ply);
    variation = Object.assign(new Line(game.model, game.human, moves, showError), { from });
  }
  show(await shownLine().ask("POST", "/move", { action: entry.action, for_anyone: Boolean(variation) }));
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
  keep("choices", { model: game.model.id, level: byId("level").value });
  keep(`game ${game.model.game}`, { human: game.human, moves: game.moves });
}

// Takes up the chosen model's game where this tab left it, with `changes`.
async function sitDown(changes = {}) {
  const model = chosenModel();
  const { human, moves } = { human: 0, moves: [], ...recall(`game ${model.game}`), ...changes };
  const line = new Line(model, human, moves, showError);
  const answer = await line.ask("GET", "").catch((error) => {
    if (error.status !== 400 || !moves.length || changes.moves) throw error;
    showError(`The game cannot go on, and a new one has begun. ${error.message}`); // its rules were edited
    return Object.assign(line, { moves: [] }).ask("GET", "");
  });
  if (model.game !== game?.model.game) clearOtherMoves(answer.view?.targets?.length ? 0 : model.num_actions);
  [game, variation] = [line, null];
  for (const id of ["title", "aim", "advice"]) byId(id).textContent = model[id] ?? "";
  [document.title, byId("title").title] = [model.title, model.game];
  byId("measure").textContent = `${capital(possessive(game, Math.max(human, 0)))} ${model.measure}`;
  const options = [...model.sides.entries(), ...(model.sides.length > 1 ? [[EVERYONE, "every side, with friends"]] : [])];
  byId("side").replaceChildren(...options.map(([value, name]) => html("option", { value }, name)));
  byId("side").value = human;
  byId("level").disabled = human === EVERYONE;
  show(answer);
}

// `read` gives a game from a link or a file, or null. If that cannot be played, the tab's own game stays.
async function openShared(read) {
  try {
    const shared = await read();
    if (shared) await sitDown(shared);
    return Boolean(shared);
  } catch (error) {
    if (error.status > 400) throw error;
    showError(`That game cannot be opened. ${error.message}`);
    return false;
  }
}

async function begin(notice = "") {
  const setup = await persist(() => request("GET", "setup"), showError);
  const choices = recall("choices");
  await listModels(setup);
  chooseModel(choices?.model);
  byId("level").replaceChildren(...setup.levels.map((level) => html("option", {}, level)));
  byId("level").value = setup.levels.includes(choices?.level) ? choices.level : setup.level;
  showError(notice);
  if (!(await openShared(() => takeLinkedGame(chosenModel())))) await sitDown();
  await goOn();
}

function changeModel(id) {
  chooseModel(id);
  act(sitDown);
}

function replaceGame(withWhat, change) {
  if (isFinished || !hasMoved()) act(change);
  else ask(`This game is not over. Give it up, and ${withWhat}?`, () => act(change));
}

async function shareLink() {
  Object.assign(byId("link"), { value: linkTo(game), hidden: false }).select();
  await navigator.clipboard?.writeText(byId("link").value).catch(() => {}); // it can still be copied by hand
}

const on = (id, type, handler) => byId(id).addEventListener(type, handler);
const onFile = (id, handler) => on(id, "change", ({ target }) => {
  const [file] = target.files;
  if (file) handler(file);
  target.value = "";
});
on("new-game", "click", () => replaceGame("start a new one", () => sitDown({ moves: [] })));
on("level", "change", remember);
// A finished game's result belongs to those who played it, so another side means another game.
on("side", "change", ({ target: { value } }) => act(() => sitDown({ human: Number(value), ...(isFinished && { moves: [] }) })));
on("model", "change", ({ target: { value } }) => {
  tell();
  changeModel(value);
});
on("undo", "click", () => act(async () => {
  if (!variation && hasMoved()) show(await game.ask("POST", "/undo"));
}));
on("hint", "click", () => {
  showsHint = true;
  showAdvice();
});
on("heat", "change", showAdvice);
on("back", "click", () => look((ply) => ply - 1));
on("forward", "click", () => look((ply) => ply + 1));
on("resume", "click", () => look(Infinity, true));
on("share", "click", shareLink);
on("save", "click", () => download(game));
on("open", "click", () => byId("game-file").click());
onFile("game-file", (file) => replaceGame(`open ${file.name}`, () => openShared(() => readGameFile(file, game.model))));
onFile("upload", (file) => upload(file, changeModel));
on("score", "click", score);
addEventListener("hashchange", () => replaceGame("open the link's", () => openShared(() => takeLinkedGame(game.model))));
document.addEventListener("keydown", (event) => {
  if (!position) return;
  if (event.key === "Escape") {
    [showsHint, byId("link").hidden] = [false, true];
    showAdvice();
  }
  const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
  const isTaken = event.defaultPrevented || event.altKey || event.metaKey || event.target.matches("select, input[type=text], .target");
  // While the agent thinks, a key is meant for the next move, and not for looking back.
  if (!step || isTaken || numMovesUnderWay || waitsForTheServer()) return;
  event.preventDefault();
  look((ply) => ply + step);
});
enqueue(begin);

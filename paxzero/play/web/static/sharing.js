// A game as a link or as a file. Both hold its moves in the game's own notation.

import { html } from "./dom.js";

const FORMAT_VERSION = 1; // of a position's JSON file
const MOST_BYTES = 2 ** 24;

// The moves are after the #, so no server sees them.
export function linkTo({ model, human, moves }) {
  const address = location.href.split("#")[0];
  return `${address}#moves=${moves.map(escaped).join(",")}&side=${human}&game=${escaped(model.game)}`;
}

// Chat programs end a link at a bracket or a quote.
const escaped = (text) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);

// The game in this page's address as {moves, human}, if there is one. The address is cleared, so that a reload goes on with the game.
export function takeLinkedGame(model) {
  const fields = new Map(location.hash.slice(1).split("&").map((field) => field.split("=")));
  if (!fields.has("moves")) return null;
  history.replaceState(null, "", location.href.split("#")[0]);
  const plain = (text) => {
    try {
      return decodeURIComponent(text);
    } catch {
      throw new Error("The link is damaged. Perhaps only a part of it was copied.");
    }
  };
  const game = plain(fields.get("game") ?? "") || model.game;
  if (game !== model.game) throw new Error(`The link is to a game of ${game}, and this page plays ${model.game}.`);
  const human = Number(fields.get("side") ?? 0);
  const moves = (fields.get("moves") ?? "").split(",").filter(Boolean).map(plain);
  return { moves, human: Number.isInteger(human) && human >= -1 && human < model.sides.length ? human : 0 };
}

export function download(line) {
  const { model, moves } = line;
  const players = model.sides.map((_, seat) => (line.isPerson(seat) ? "human" : "paxzero"));
  const record = JSON.stringify({ format_version: FORMAT_VERSION, ...model.record, players, moves }, null, 1);
  const href = URL.createObjectURL(new Blob([record, "\n"], { type: "application/json" }));
  const time = new Date().toLocaleString("sv").replaceAll(":", "");
  html("a", { href, download: `${model.title} ${time}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// The game in a file, as {moves}. The terminal's `save` writes such files too.
export async function readGameFile(file, model) {
  if (file.size > MOST_BYTES) throw new Error(`${file.name} is larger than the limit of ${MOST_BYTES / 2 ** 20} MiB.`);
  const record = await file.text().then(JSON.parse).catch(() => null);
  if (!Array.isArray(record?.moves)) throw new Error(`${file.name} is not a saved game, which is JSON in UTF-8 with a list of "moves".`);
  if (record.format_version > FORMAT_VERSION) throw new Error(`${file.name} has a newer format than this page reads.`);
  const { game, game_args } = model.record;
  const other = Object.entries(record.game_args ?? {}).find(([name, value]) => JSON.stringify(value) !== JSON.stringify(game_args[name]));
  if (record.game !== game || other) {
    throw new Error(`${file.name} is a game of ${record.game}${other ? ` with ${other.join("=")}` : ""}, and this page plays ${model.game}.`);
  }
  return { moves: record.moves.map((move) => (Number.isInteger(move) ? `@${move}` : String(move))) };
}

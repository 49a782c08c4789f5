// Steps through the games that a page holds in its #games element. It needs no server.

import { byId, html } from "./dom.js";
import { drawScene } from "./scene.js";

const games = JSON.parse(byId("games").textContent);

function draw() {
  const board = games[byId("game").value].boards[byId("ply").value];
  drawScene(byId("board"), board);
  byId("caption").textContent = board.caption;
}

function open() {
  const { boards, first } = games[byId("game").value];
  Object.assign(byId("ply"), { max: boards.length - 1, value: first });
  draw();
}

byId("game").append(...games.map(({ name }, value) => html("option", { value }, name)));
byId("game").addEventListener("change", open);
byId("ply").addEventListener("input", draw);
open();

// Puts a position into an element: its board, and beside that its panels.

import { html } from "./dom.js";
import { arrange } from "./geometry.js";
import { drawPanels } from "./panels.js";
import { picture } from "./picture.js";

// Gives the view as it is drawn, and the frame round the board. With no `view`, the `text` is shown.
export function drawScene(element, { view, text, just_played = [], human = null }) {
  const shown = arrange(view ?? {}, human, element.clientWidth, just_played);
  const [, , width, height] = shown.box;
  const drawing = shown.isBlank ? (text ? html("pre", {}, text) : "") : picture(shown, human);
  const frame = html("div", { class: "frame" }, drawing);
  const stage = html("div", { class: `stage ${shown.isBlank ? "blank" : ""} ${shown.standsOnEnd ? "on-end" : ""}` }, frame);
  stage.style.setProperty("--shape", width / height);
  stage.style.setProperty("--cells", width);
  element.className = shown.style ?? "squares";
  element.replaceChildren(stage, shown.panels.length ? html("div", { class: "panels" }, ...drawPanels(shown)) : "");
  return { view: shown, stage, frame };
}

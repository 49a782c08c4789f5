// The error and the question that lie over the page. Escape closes both, and so does a click on the error.

import { byId } from "./dom.js";
import { isSecondOfADoubleClick } from "./pointer.js";

export const showError = (text) => (byId("error").textContent = text);

export function closeNotices() {
  showError("");
  byId("question").hidden = true;
}

export function ask(question, onYes) {
  const answer = (work) => (event) => {
    if (isSecondOfADoubleClick(event)) return; // of the click that raised the question
    byId("question").hidden = true;
    work();
  };
  byId("question-text").textContent = question;
  [byId("yes").onclick, byId("no").onclick] = [answer(onYes), answer(() => {})];
  byId("question").hidden = false;
  byId("no").focus({ preventScroll: true });
}

addEventListener("keydown", ({ key }) => key === "Escape" && closeNotices());
byId("error").addEventListener("click", () => showError(""));

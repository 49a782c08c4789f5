// The list of opponents, with uploads and their scores.

import { byId, html } from "./dom.js";
import { keep, recall } from "./memory.js";
import { request } from "./server.js";

const models = new Map();
let limits = null;

export const chosenModel = () => models.get(byId("model").value);

export function chooseModel(id) {
  byId("model").value = models.has(id) ? id : "served";
  byId("score").disabled = byId("model").value === "served";
}

export const tell = (...content) => byId("model-news").replaceChildren(...content);

// The served model, and those of this tab's uploads that the server still has.
export async function listModels(setup) {
  limits = setup.uploads;
  byId("models").hidden = !limits;
  byId("upload").accept = limits?.endings.join() ?? "";
  models.clear();
  models.set(setup.model.id, setup.model);
  for (const model of (limits && recall("uploads")) ?? []) {
    const isGone = await request("GET", `models/${model.id}`).then(() => false, (e) => e.status === 404);
    if (!isGone) models.set(model.id, model);
  }
  showList();
}

function showList() {
  const chosen = byId("model").value;
  byId("model").replaceChildren(...[...models.values()].map(({ id, name }) => html("option", { value: id }, name)));
  keep("uploads", [...models.values()].slice(1));
  chooseModel(chosen);
}

export async function upload(file, onAdded, inside = "") {
  if (file.size > limits.most_bytes) {
    return tell(`${file.name} is larger than the limit of ${limits.most_bytes / 2 ** 20} MiB.`);
  }
  tell(`Loading ${file.name}…`);
  try {
    const model = await request("POST", `models?${new URLSearchParams({ name: file.name, inside })}`, file);
    const known = models.get(model.id);
    const { name, title, game } = known ?? { ...model, name: freeName(model.name) };
    models.set(model.id, { ...model, name });
    showList();
    const news = known && name !== model.name ? `${model.name} is the same model as ${name}, which` : name;
    tell(`${news} is in the list.`, game === models.get("served").game ? "" : ` It plays another game: ${title}.`);
    onAdded(model.id);
  } catch (error) {
    if (!error.choices) return tell(error.message);
    const list = html("select", { "aria-label": "Model in the archive" }, html("option", { value: "" }, "…"));
    list.append(...error.choices.map((choice) => html("option", {}, choice)));
    list.addEventListener("change", () => upload(file, onAdded, list.value));
    tell(error.message, " ", list);
  }
}

// Such as "model.zip (2)"
function freeName(name) {
  const taken = new Set([...models.values()].map((model) => model.name));
  let free = name;
  for (let count = 2; taken.has(free); count += 1) free = `${name} (${count})`;
  return free;
}

export async function score() {
  const { id, name } = chosenModel();
  tell("Playing the match…");
  tell(await request("POST", `models/${id}/score`).then((result) => describeScore(name, result), (e) => e.message));
}

function describeScore(name, { mean_scores, wins, draws, losses, simulations, elo, elo_low, elo_high }) {
  const interval = ([mean, low, high], digits) =>
    `${mean.toFixed(digits)} (95%: ${low.toFixed(digits)} to ${high.toFixed(digits)})`;
  if (mean_scores) {
    return `${name} has a mean score of ${interval(mean_scores[0], 1)}, and the served model `
      + `${interval(mean_scores[1], 1)}.`;
  }
  return `${name}: ${wins} wins, ${draws} draws, ${losses} losses at ${simulations} simulations. `
    + `Its lead in Elo is ${interval([elo, elo_low, elo_high], 0)}.`;
}

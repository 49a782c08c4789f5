// Requests to the server. The page holds a game's moves, so a game outlives any failure there.

import { send } from "./transport.js";

export const EVERYONE = -1; // in the place of the person's seat: people play every side
const LONGEST_PAUSE = 3000;
const LONGEST_WAIT = 300_000; // for a move. After that the request counts as lost.
const MOST_FAILURES = 4; // of a server that does answer

export async function request(method, path, body) {
  try {
    const response = await send(`api/${path}`, {
      method,
      body: body instanceof Blob ? body : JSON.stringify(body),
      signal: path.startsWith("games") ? AbortSignal.timeout(LONGEST_WAIT) : null,
    });
    const answer = await response.json();
    if (response.ok) return answer;
    throw Object.assign(new Error(answer.error), answer, { status: response.status });
  } catch (error) {
    throw error.status ? error : new Error("The server does not answer.");
  }
}

// Runs `attempt` until the server answers it. `onTrouble` is told why it waits, and then "".
export async function persist(attempt, onTrouble, mayRetry = () => false) {
  for (let count = 0, failures = 0; ; count += 1) {
    try {
      const answer = await attempt();
      if (count) onTrouble("");
      return answer;
    } catch (error) {
      const isPassing = error.status >= 500 || mayRetry(error);
      if (error.status && !(isPassing && ++failures < MOST_FAILURES)) throw error;
      if (!error.status) onTrouble(`${error.message} Trying again…`);
      await new Promise((resume) => setTimeout(resume, Math.min(200 * count, LONGEST_PAUSE)));
    }
  }
}

// A list of moves, with a copy on the server that is made anew whenever it is in doubt.
export class Line {
  constructor(model, human, moves, onTrouble) {
    Object.assign(this, { model, human, moves, onTrouble, movers: [], id: null });
  }

  // Requests that only read may overlap with the others.
  async ask(method, command, body) {
    const answer = await persist(async () => {
      const { moves, id: known } = this;
      const id = known ?? (await this.#create());
      try {
        const result = await request(method, `games/${id}${command}`, body);
        if (method === "POST" || (!known && this.moves === moves)) this.id = id;
        return result;
      } catch (error) {
        if (this.id === id) this.id = null; // a request that fails may have been carried out all the same
        throw error;
      }
    }, this.onTrouble, ({ status }) => status === 404 || status === 409);
    if (answer.moves) [this.moves, this.movers] = [answer.moves, answer.movers];
    return answer;
  }

  isPerson(seat) {
    return seat !== null && [seat, EVERYONE].includes(this.human);
  }

  async #create() {
    const { model: { id: model, game }, human, moves } = this;
    try {
      return (await request("POST", "games", { model, game, human, moves })).id;
    } catch (error) {
      throw error.status === 404 ? Object.assign(error, { status: 410 }) : error; // the model is gone
    }
  }
}

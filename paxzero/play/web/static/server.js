// Requests to the server. The page holds a game's moves, so a game outlives any failure there.

const LONGEST_PAUSE = 3000;
const LONGEST_WAIT = 300_000; // for a move. After that the request counts as lost.
const MOST_FAILURES = 4; // of a server that does answer

export async function request(method, path, body) {
  try {
    const response = await fetch(`api/${path}`, {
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

  async ask(method, command, body) {
    const answer = await persist(async () => {
      const id = this.id ?? (await this.#create());
      this.id = null; // a request that fails may have been carried out all the same
      const result = await request(method, `games/${id}${command}`, body);
      this.id = id;
      return result;
    }, this.onTrouble, ({ status }) => status === 404 || status === 409);
    if (answer.moves) [this.moves, this.movers] = [answer.moves, answer.movers];
    return answer;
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

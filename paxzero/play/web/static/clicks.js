// How a move is put together from clicks. A click is a place on the board, or a text to choose.

import { isPlace } from "./geometry.js";

export const keyOf = (click) => (isPlace(click) ? `${click.x.toFixed(2)} ${click.y.toFixed(2)}` : `"${click}`);

// Each way to click a legal move, as {entry, clicks}. Where the clicks of one are the same as another's, or
// the beginning of them, its name is the last click.
export function waysToMove(targets, legal) {
  const entries = new Map(legal.map((entry) => [entry.action, entry]));
  const ways = targets.filter(({ action, clicks }) => entries.has(action) && clicks.length);
  const path = (clicks) => clicks.map(keyOf).join("\n");
  const actionsByPath = new Map();
  for (const { action, clicks } of ways) {
    clicks.forEach((_, i) => {
      const key = path(clicks.slice(0, i + 1));
      actionsByPath.set(key, (actionsByPath.get(key) ?? new Set()).add(action));
    });
  }
  return ways.map(({ action, clicks }) => {
    const entry = entries.get(action);
    return { entry, clicks: actionsByPath.get(path(clicks)).size > 1 ? [...clicks, entry.name] : clicks };
  });
}

// The clicks so far, and what may follow them
export class Selection {
  // `chosen` has the person's own clicks. Between them, a text that leaves no choice is taken as clicked,
  // and so is the first place if all moves begin there.
  constructor(ways, chosen = []) {
    Object.assign(this, { all: ways, ways, chosen, made: [] });
    this.#skipForcedClicks();
    for (const click of chosen) {
      this.#take(click);
      this.#skipForcedClicks();
    }
  }

  #take(click) {
    const [depth, key] = [this.made.length, keyOf(click)];
    this.ways = this.ways.filter(({ clicks }) => depth < clicks.length && keyOf(clicks[depth]) === key);
    this.made.push(click);
  }

  #skipForcedClicks() {
    for (let options = this.options(); options.length === 1; options = this.options()) {
      const [{ click, isLast }] = options;
      const hasBegun = this.made.some((made) => this.chosen.includes(made));
      if (isPlace(click) ? isLast || this.made.some(isPlace) || hasBegun : isLast && !hasBegun) return;
      this.#take(click);
    }
  }

  // The possible next clicks, each with the entries of the moves that it leads to
  options() {
    const [depth, found] = [this.made.length, new Map()];
    for (const { entry, clicks } of this.ways.filter((way) => way.clicks.length > depth)) {
      const key = keyOf(clicks[depth]);
      if (!found.has(key)) found.set(key, { click: clicks[depth], entries: [], isLast: clicks.length === depth + 1 });
      if (!found.get(key).entries.includes(entry)) found.get(key).entries.push(entry);
    }
    return [...found.values()];
  }

  // The move, once it is whole
  entry() {
    return this.ways.find(({ clicks }) => clicks.length === this.made.length)?.entry;
  }

  after(click) {
    return new Selection(this.all, [...this.chosen, click]);
  }

  // As it was when the person had made so many clicks
  upTo(count) {
    return new Selection(this.all, this.chosen.slice(0, count));
  }

  // The only move that goes on from here to end on a place that passes `test`, however many are between
  onlyMoveTo(test) {
    const ends = this.ways.filter(({ clicks }) => isPlace(clicks.at(-1)) && test(clicks.at(-1)));
    return new Set(ends.map(({ entry }) => entry)).size === 1 ? ends[0].entry : undefined;
  }
}

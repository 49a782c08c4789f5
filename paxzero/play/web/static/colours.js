// The colours of the players and of pieces.

const DARK = "#16181d";
// Each with the colour of text on it
const PALETTE = {
  red: ["#e5484d", "#fff"], blue: ["#2f6fe4", "#fff"], green: ["#22994b", "#fff"], yellow: ["#fbd23c", DARK],
  purple: ["#8e4ec6", "#fff"], orange: ["#f5821f", DARK], teal: ["#12a594", "#fff"], pink: ["#f59ac4", DARK],
  brown: ["#8d5a2b", "#fff"], grey: ["#8b93a3", DARK], cyan: ["#5fd3f3", DARK], lime: ["#b5e04a", DARK],
  navy: ["#1b2f6b", "#fff"], gold: ["#d4a017", DARK], white: ["#f8f8f5", DARK], black: [DARK, "#fff"],
};
const FIRST_TWO = {
  stones: ["black", "white"], discs: ["black", "white"], rack: ["red", "yellow"],
  points: ["white", "black"], squares: ["white", "black"],
};

// The colour that a text names, as "Red" and "the red player" do
const colourIn = (text) =>
  String(text ?? "").toLowerCase().replace("gray", "grey").split(/[^a-z]+/).find((word) => Object.hasOwn(PALETTE, word));

// A colour for each seat: the one that it is named after, or else the style's next one that is free
export function seatColours({ style, sides = [] }) {
  const named = sides.map(colourIn).map((colour, seat, all) => (all.indexOf(colour) === seat ? colour : undefined));
  const free = [...new Set([...(FIRST_TWO[style] ?? []), ...Object.keys(PALETTE)])].filter((name) => !named.includes(name));
  return Object.keys(PALETTE).map((_, seat) => named[seat] ?? free.shift());
}

// Sets --piece and --on-piece, which the style sheet uses.
export function paint(element, colour) {
  const [fill, ink] = PALETTE[colourIn(colour)] ?? [];
  if (fill) element.style.setProperty("--piece", fill);
  if (ink) element.style.setProperty("--on-piece", ink);
  return element;
}

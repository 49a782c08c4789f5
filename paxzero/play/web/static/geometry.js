// Brings a game's view into one form: with every key, each target as its clicks, and turned to face the person.

const MARGIN = 0.2;
const LEAST_PIXELS_A_CELL = 32;

export const isPlace = (click) => typeof click !== "string";

export const contains = (place, { x, y }) =>
  Math.abs(x - place.x) < place.width / 2 - 0.01 && Math.abs(y - place.y) < place.height / 2 - 0.01;

// `pixels` is the width that there is for the board.
export function arrange(view, seat, pixels, justPlayed) {
  const { cells = [], areas = [], lines = [], edges = [], labels = [], panels = [], targets = [] } = view;
  const corners = [...areas, ...lines, ...edges].flatMap(({ points }) => points).map(([x, y]) => ({ x, y, width: 0.4, height: 0.4 }));
  const [left, top, width, height] = view.box ?? boxAround([...cells.filter((cell) => !cell.is_gap), ...labels, ...corners]);
  const standsOnEnd = Boolean(view.is_long) && pixels / width < LEAST_PIXELS_A_CELL;
  const sign = Number.isInteger(seat) && view.seat_on_top === seat ? -1 : 1;
  const point = ([x, y]) => (standsOnEnd ? [-sign * y, sign * x] : [sign * x, sign * y]);
  const place = (shape) => {
    const [x, y] = point([shape.x, shape.y]);
    return { ...shape, x, y, ...(standsOnEnd && { width: shape.height, height: shape.width }) };
  };
  const sized = ({ x, y, width = 1, height = view.style === "hexagons" ? 0.866 : 1 }) => place({ x, y, width, height });
  const outline = (shape) => ({ ...shape, points: shape.points.map(point) });
  const withClicks = (target) => ({
    ...target,
    clicks: (target.clicks ?? [target.from ?? [], target].flat()).map((click) => (isPlace(click) ? sized(click) : click)),
  });
  return {
    ...view,
    box: boxAround([place({ x: left + width / 2, y: top + height / 2, width, height })], 0),
    isBlank: !(cells.length || labels.length || corners.length),
    standsOnEnd,
    cells: cells.filter((cell) => !cell.is_gap).map((cell) => place(cell.is_store ? { ...cell, height: 2.3 } : cell)),
    areas: areas.map(outline),
    lines: lines.map(outline),
    edges: edges.map(outline),
    labels: labels.map(place),
    panels,
    targets: targets.map(withClicks),
    justPlayed: justPlayed.map(withClicks),
  };
}

function boxAround(shapes, margin = MARGIN) {
  if (!shapes.length) return [0, 0, 1, 1];
  const reach = (axis, size) => shapes.flatMap((shape) => [-1, 1].map((way) => shape[axis] + way * ((shape[size] ?? 1) / 2 + margin)));
  const [xs, ys] = [reach("x", "width"), reach("y", "height")];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return [left, top, Math.max(...xs) - left, Math.max(...ys) - top];
}

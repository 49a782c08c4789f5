// Drags, swipes and double clicks.

const LEAST_DRAG = 8; // pixels
const LEAST_SWIPE = 24;
const DOUBLE_CLICK = 250; // milliseconds. Slower clicks are meant one by one, though the browser counts them on.
let lastClick = -Infinity;

export function isSecondOfADoubleClick({ detail, timeStamp }) {
  const isSecond = detail === 2 && timeStamp - lastClick < DOUBLE_CLICK;
  lastClick = timeStamp;
  return isSecond;
}

// Follows the pointer from a `press` until it lets go. If it hardly moves, that is a click, and nothing is called.
export function followDrag(press, holder, { begin = () => {}, move = () => {}, end }) {
  if (!press.isPrimary || press.button) return;
  const listening = new AbortController();
  let isDragging = false;
  const listen = (type, handler) =>
    addEventListener(type, (event) => event.pointerId === press.pointerId && handler(event), { signal: listening.signal });
  listen("pointermove", (event) => {
    if (!isDragging && Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) >= LEAST_DRAG) {
      isDragging = true;
      holder.setPointerCapture(press.pointerId); // what was pressed may be replaced
      begin();
    }
    if (isDragging) move(event);
  });
  for (const type of ["pointerup", "pointercancel"]) {
    listen(type, (event) => {
      listening.abort();
      if (isDragging) end(type === "pointerup" ? event : press);
    });
  }
}

// "left", "right", "up" or "down", unless the pointer has not come far
export function swipeDirection(press, release) {
  const [right, down] = [release.clientX - press.clientX, release.clientY - press.clientY];
  if (Math.hypot(right, down) < LEAST_SWIPE) return null;
  return Math.abs(right) > Math.abs(down) ? (right > 0 ? "right" : "left") : down > 0 ? "down" : "up";
}

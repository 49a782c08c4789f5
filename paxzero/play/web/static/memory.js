// What this tab remembers through a reload. A page inside another may have no storage, and then forgets.

const storage = await (async () => sessionStorage)().catch(() => null);
const fallback = new Map();

export function keep(key, value) {
  if (storage) storage.setItem(key, JSON.stringify(value));
  else fallback.set(key, value);
}

export const recall = (key) => (storage ? JSON.parse(storage.getItem(key)) : fallback.get(key) ?? null);

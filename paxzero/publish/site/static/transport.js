// In place of the served page's file of this name: requests go to a worker, and not to a host.

const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
const NO_WORKER = JSON.stringify([500, { error: "Python did not start. A file is missing, or this browser is too old." }]);
const crash = new Promise((resolve) => (worker.onerror = () => resolve({ data: NO_WORKER })));

export async function send(path, { method, body }) {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage({ method, path, body: body ?? "{}" }, [port2]);
  const { data } = await Promise.race([crash, new Promise((resolve) => (port1.onmessage = resolve))]);
  const [status, answer] = JSON.parse(data);
  return new Response(JSON.stringify(answer), { status });
}

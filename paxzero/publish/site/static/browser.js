// Starts the page's Python in a browser, on the thread that imports this file.

import createPyodideModule from "./pyodide/pyodide.asm.js";
import "./pyodide/pyodide.js";
import startPython from "./python.js";
import makePrograms from "./search.js";

// Streaming would need the host to know the type of a .wasm file, and not all do.
WebAssembly.instantiateStreaming = async (response, imports) =>
  WebAssembly.instantiate(await (await response).arrayBuffer(), imports);

async function read(name) {
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok) throw new Error(`The file ${name} is missing.`);
  return response.arrayBuffer();
}

export const opening = startPython({
  options: { createPyodideModule, indexURL: new URL("pyodide/", import.meta.url).href },
  read,
  makePrograms,
});

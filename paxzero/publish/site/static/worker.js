// The server of `paxzero serve`, on a thread of its own in the visitor's browser.

import { opening } from "./browser.js";

onmessage = ({ data: { method, path, body }, ports: [reply] }) => opening
  .then((page) => page.respond(method, path, body))
  .catch(({ message }) => JSON.stringify([500, { error: message.trim().split("\n").at(-1) }]))
  .then((text) => reply.postMessage(text));

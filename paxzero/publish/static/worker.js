// Searches on a thread of its own, so that the page stays alive.

import { load } from "./programs.js";

const loading = load("search");

onmessage = ({ data: { positions, simulations }, ports: [reply] }) => loading
  .then(({ search }) => reply.postMessage(search([...positions, [simulations]])))
  .catch(({ message }) => reply.postMessage({ error: message }));

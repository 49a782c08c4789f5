// Loads rules.js or search.js, which paxzero wrote from the JAX programs, with its data.

export async function load(name) {
  const [module, response] = await Promise.all([
    import(`./${name}.js`),
    fetch(new URL(`${name}.bin`, import.meta.url)),
  ]);
  if (!response.ok) throw new Error(`${name}.bin is missing.`);
  const unpacked = new Response(response.body.pipeThrough(new DecompressionStream("deflate")));
  return module.default(await unpacked.arrayBuffer());
}

// Starts Python with paxzero and the game in it. The export's check runs this file too.

// `read` promises a file's ArrayBuffer, and `makePrograms` is the default export of search.js.
export default async function startPython({ options, read, makePrograms }) {
  // With no packages listed, Pyodide has nothing to fetch. `info` is that of the release in runtime.py.
  const lockFileContents = { info: { abi_version: "2026_0", python: "3.14.2" }, packages: {} };
  const [python, numpy, installed, rules, packed] = await Promise.all([
    globalThis.loadPyodide({ ...options, lockFileContents }),
    ...["pyodide/numpy.zip", "installed.zip", "rules.zip", "search.bin"].map(read),
  ]);
  const sitePackages = python.runPython("import site; site.getsitepackages()[0]");
  for (const archive of [numpy, installed]) python.unpackArchive(archive, "zip", { extractDir: sitePackages });
  python.unpackArchive(rules, "zip", { extractDir: "/game" });
  const page = python.pyimport("paxzero.publish.in_page.start");
  const take = (proxy) => {
    try {
      return proxy.toJs();
    } finally {
      proxy.destroy();
    }
  };
  const data = take(python.runPython("import zlib; lambda packed: zlib.decompress(packed.to_bytes())")(packed));
  const programs = makePrograms(data.buffer, (number, arrays) => take(page.call_back(number, arrays)));
  page.prepare((name, arrays) => programs[name](arrays.toJs()));
  return page;
}

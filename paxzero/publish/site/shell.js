// What Pyodide expects of V8's command-line shell, for the export's check. It reads from `files`.

globalThis.readbuffer = (path) => files[path.replace("./", "")];
globalThis.read = globalThis.load = globalThis.print = () => {};
globalThis.performance = { now: Date.now };
// Pyodide asks `head -cN /dev/urandom | base64` for its seeds. These are N zeros.
globalThis.os = {
  system: (_, [, command]) => {
    const count = Number(command.match(/\d+/)[0]);
    return "AAAA".repeat(count / 3) + ["", "AA==", "AAA="][count % 3];
  },
};
// For the two encodings that it decodes in the check
globalThis.TextDecoder = class {
  constructor(encoding = "utf-8") {
    this.encoding = encoding;
  }

  decode(bytes) {
    const text = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
    return this.encoding === "latin1" ? text : decodeURIComponent(escape(text));
  }
};

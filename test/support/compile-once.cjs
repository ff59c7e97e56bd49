// The tests start the command a thousand times, and V8 would spend half of each run compiling it again.
// Node loads this first, and keeps the code of the first run for the rest. From Node 22 on, NODE_COMPILE_CACHE does the same.
const { existsSync, readFileSync, statSync, writeFileSync } = require("node:fs");
const Module = require("node:module");
const { dirname, join } = require("node:path");
const { Script } = require("node:vm");

const BIN = join(__dirname, "../../dist/claimcheck.js");
const { _compile } = Module.prototype;

Module.prototype._compile = function (text, filename, ...rest) {
  if (filename !== BIN) return _compile.call(this, text, filename, ...rest);
  const kept = `${process.env.COMPILED_CODE}-${statSync(BIN).mtimeMs}`;
  const cachedData = existsSync(kept) ? readFileSync(kept) : undefined;
  // Kept code cannot import(), which the parser of Terraform does for Node's own modules.
  const source = text.replace(/^#!.*/, "").replaceAll("await import(", "await process.mainModule.require(");
  const script = new Script(Module.wrap(source), { filename, cachedData });
  if (!cachedData) process.once("exit", () => writeFileSync(kept, script.createCachedData()));
  return script.runInThisContext()(this.exports, Module.createRequire(filename), this, filename, dirname(filename));
};

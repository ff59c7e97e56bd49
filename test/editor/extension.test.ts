import { join } from "node:path";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { ROOT, VsCode } from "./vscode";

test("the extension suite passes in VS Code", async () => {
  const editor = new VsCode();
  onTestFinished(() => editor.close());
  // VS Code gives a module the API of the extension whose folder it is in.
  const outfile = join(ROOT, ".vscode-test/suite.js");
  const entryPoints = [join(ROOT, "test/editor/suite.ts")];
  await build({ entryPoints, outfile, bundle: true, platform: "node", external: ["vscode"] });
  expect(await editor.runSuite(outfile)).toBe(0);
});

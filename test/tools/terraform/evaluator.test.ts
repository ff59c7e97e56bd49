import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { loadHclParser } from "../../../server/src/builds/terraform/syntax";
import { analyse } from "../../support/analysis";
import { temporaryFolder } from "../../support/workspace";

const names = readdirSync(import.meta.dirname).filter((name) => !name.endsWith(".ts"));
const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(import.meta.dirname, name), "utf8")]));

const RELEASE = `resource "helm_release" "all" {
  name   = "all"
  chart  = "./chart"
  values = [yamlencode(local.cases)]
}`;

it("gives each expression the value that OpenTofu does", async () => {
  // The module that tofu sees has no provider, so it needs no init and no registry.
  const printed = execFileSync("tofu", ["console"], {
    cwd: temporaryFolder(files),
    input: "base64encode(jsonencode(local.cases))",
    encoding: "utf8",
    stdio: "pipe",
  });
  const theirs = JSON.parse(Buffer.from(JSON.parse(printed), "base64").toString());

  await loadHclParser();
  const [{ recipe }] = analyse({ ...files, "release.tf": RELEASE }).service.revision.buildSet.builds;
  expect(recipe.renderer.values[0].value.toJSON()).toEqual(theirs);
});

import { expect, test } from "vitest";
import { claimcheck, commitAll } from "../../support/command";
import { startEditor } from "../../support/editor";
import { temporaryFolder, writeFiles } from "../../support/workspace";
import { applyFix, chart, findingsIn, read } from "../helm/charts";

const module = (values, more = "") => `provider "helm" {}

variable "size" { default = "2Gi" }

resource "helm_release" "shop" {
  name      = "shop"
  namespace = "shop"
  chart     = "\${path.module}/app"
  values    = [${values}]
  ${more}
}
`;

const HEREDOC = `<<-EOT
    persistence:
      size: \${var.size}
    replicaCount: 3
  EOT
  `;

test.each([
  ["a values file", { "main.tf": module('file("prod.yaml")'), "prod.yaml": "replicaCount: 3\n" }, "prod.yaml"],
  ["a heredoc", { "main.tf": module(HEREDOC) }, "main.tf"],
  [
    "a template",
    {
      "main.tf": module('templatefile("prod.tftpl", { size = var.size })'),
      "prod.tftpl": "%{ if true ~}\npersistence: { size: ${size} }\n%{ endif ~}\nreplicaCount: 3\n",
    },
    "prod.tftpl",
  ],
])("a finding sits in %s, and a fix edits it", (_, files, name) => {
  const root = temporaryFolder({ ...chart("app"), ...files });
  expect(findingsIn(root)).toEqual([`rwo-multi-replica @ ${name}: replicaCount: 3`]);
  expect(applyFix(root, "single-replica").status).toBe(0);
  expect(read(root, name)).toBe(files[name].replace("replicaCount: 3", "replicaCount: 1"));
});

test("a block that a fix adds to a heredoc keeps its margin", () => {
  const root = temporaryFolder({ ...chart("app"), "main.tf": module(HEREDOC) });
  expect(applyFix(root, "colocate").status).toBe(0);
  expect(read(root, "main.tf")).toContain("${var.size}\n    replicaCount: 3\n    affinity:\n      podAffinity:\n");
  expect(findingsIn(root)).toEqual([]);
});

test.each([
  ["yamlencode({ replicaCount = 3 })", "", "replicaCount = 3"],
  ["", 'set = [{ name = "replicaCount", value = 3 }]', "value = 3"],
  ["<<EOT\nreplicaCount: ${1 + 2}\nEOT\n", "", "replicaCount: ${1 + 2}"],
])("a finding sits on the expression in %j %j, which no fix rewrites", (values, more, underlined) => {
  const root = temporaryFolder({ ...chart("app"), "main.tf": module(values, more) });
  expect(findingsIn(root)).toEqual([`rwo-multi-replica @ main.tf: ${underlined}`]);
  applyFix(root, "single-replica");
  expect(read(root, "main.tf")).toBe(module(values, more));
});

test("the plan reads Terraform that only the git revision has", () => {
  const root = temporaryFolder({ ...chart("app"), "main.tf": module("") });
  commitAll(root);
  writeFiles(root, { "main.tf": "" });
  const { status, stdout } = claimcheck(root, ["plan", "--since", "HEAD", "--format", "json"]);
  expect(status).toBe(1);
  expect(JSON.parse(stdout).claims).toMatchObject([{ action: "destroy", name: "shop-app" }]);
});

test("`fetch` asks for the chart of a release", () => {
  const remote = module("", 'repository = "https://charts.example.com"\n  version = "1.2.3"');
  const root = temporaryFolder({ "main.tf": remote.replace("${path.module}/app", "postgresql") });
  expect(claimcheck(root, ["fetch", "--dry-run"]).stdout).toMatch(/postgresql.*1\.2\.3/);
});

test("the editor follows an unsaved heredoc, and navigates from it", async () => {
  const mounting = HEREDOC.replace("size: ${var.size}", "existingClaim: shared");
  const claim =
    "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: { name: shared, namespace: shop }\nspec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }\n";
  const editor = await startEditor({ ...chart("app"), "main.tf": module(mounting), "claim.yaml": claim });
  await editor.open("main.tf", editor.text("main.tf"), "terraform");
  await editor.expectRules("main.tf", "rwo-multi-replica");
  expect(JSON.stringify(await editor.ask("definition", "main.tf", "shared"))).toContain("claim.yaml");
  expect(JSON.stringify(await editor.request("claimcheck/map", {}))).toContain("shop-app");
  await editor.type("main.tf", editor.text("main.tf").replace("replicaCount: 3", "replicaCount: 1"));
  await editor.expectRules("main.tf");
});

test("a change that only a doubt shows reaches the release", () => {
  const withTrigger = (input) =>
    module("", "lifecycle { replace_triggered_by = [terraform_data.v] }") +
    `resource "terraform_data" "v" { input = ${input} }\n`;
  const root = temporaryFolder({ ...chart("app"), "main.tf": withTrigger(1) });
  commitAll(root);
  writeFiles(root, { "main.tf": withTrigger(2) });
  const { status, stdout } = claimcheck(root, ["plan", "--since", "HEAD"]);
  expect([status, stdout]).toEqual([1, expect.stringContaining("whether terraform_data.v has it replaced")]);
});

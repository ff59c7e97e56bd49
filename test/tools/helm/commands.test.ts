import { expect, test } from "vitest";
import { claimcheck, commitAll } from "../../support/command";
import { temporaryFolder, writeFiles } from "../../support/workspace";
import { applyFix, chart, findingsIn, read } from "./charts";

const UPGRADE = "helm upgrade --install shop ./app -n shop";
const workflow = (run) => `on: push\njobs:\n  deploy:\n    steps:\n      - run: |\n          ${run}\n`;

test.each([
  ["deploy.sh", (run) => `#!/bin/sh\n${run}\n`],
  [".github/workflows/deploy.yml", workflow],
  [".gitlab-ci.yml", (run) => `deploy:\n  script:\n    - ${run}\n`],
])("a release in %s is checked, fixed and planned", (name, around) => {
  const files = { ...chart("app"), [name]: around(`${UPGRADE} -f prod.yaml`), "prod.yaml": "replicaCount: 3\n" };
  const root = temporaryFolder(files);
  expect(findingsIn(root)).toEqual(["rwo-multi-replica @ prod.yaml: replicaCount: 3"]);
  expect(applyFix(root, "single-replica").status).toBe(0);
  expect(read(root, "prod.yaml")).toBe("replicaCount: 1\n");

  commitAll(root);
  writeFiles(root, { [name]: around(`${UPGRADE} -f prod.yaml --set replicaCount=2`) });
  expect(findingsIn(root)).toEqual([`rwo-multi-replica @ ${name}: --set replicaCount=2`]);

  writeFiles(root, { [name]: around(`${UPGRADE} -f prod.yaml --set persistence.enabled=false`) });
  const { status, stdout } = claimcheck(root, ["plan", "--since", "HEAD", "--format", "json"]);
  expect(status).toBe(1);
  expect(JSON.parse(stdout).claims).toMatchObject([{ action: "destroy", name: "shop-app", file: name }]);
});

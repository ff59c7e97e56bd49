import { expect, test } from "vitest";
import { claim } from "../../support/objects";
import { cluster, data, folder, holds, kustomization, planBetween, release } from "./support";

const LIVE = { ...cluster([kustomization("shop")]), ...folder([data()]) };
const OLD = { "apps/old/claim.yaml": [claim("old")] };
const REMOTE = release("wiki", []);
REMOTE.spec.chart.spec = { chart: "wiki", version: "1.0.0", sourceRef: { kind: "HelmRepository", name: "stable" } };

test.each([
  ["files that no cluster lists go", { ...LIVE, ...OLD }, LIVE, ""],
  ["the same files go, with no tool in sight", { ...folder([data()]), ...OLD }, folder([data()]), "destroy old"],
  [
    "they go, and a script applies them",
    { ...LIVE, ...OLD, "up.sh": "kubectl apply -f apps/old\n" },
    LIVE,
    "destroy old",
  ],
  ["files outside the delivered tree go", { ...LIVE, "manual/claim.yaml": [claim("old")] }, LIVE, "destroy old"],
  ["an app that cannot be read is added", LIVE, { ...LIVE, "apps/shop/wiki.yaml": [REMOTE] }, ""],
  ["an app that cannot be read goes", { ...LIVE, "apps/shop/wiki.yaml": [REMOTE] }, LIVE, "unread"],
  [
    "a claim goes that a kustomization only gathers",
    { ...LIVE, "apps/kustomization.yaml": "resources: [shop/app.yaml]\n" },
    { ...LIVE, ...folder([claim("next")]), "apps/kustomization.yaml": "resources: [shop/app.yaml]\n" },
    "destroy data, create next",
  ],
])("%s", holds);

test("what was left out is listed", () => {
  expect(planBetween({ ...LIVE, ...OLD }, LIVE)).toMatchObject({
    fails: false,
    notDeployed: ["/repo/apps/old/claim.yaml"],
  });
});

import { expect, test } from "vitest";
import { claimcheck } from "../support/command";
import * as k from "../support/objects";
import { temporaryFolder, yamlOf } from "../support/workspace";

const claim = (namespace, name, size = "1Gi") =>
  k.inNamespace(namespace, k.claim(name, { size, storageClassName: "disk" }));

const FILES = {
  "apps/app.yaml": yamlOf(
    k.annotated(claim("shop", "orders", "10Gi"), { "kustomize.toolkit.fluxcd.io/prune": "disabled" }),
    k.inNamespace("shop", k.deployment("orders", { claims: ["orders"] })),
    claim("media", "music"),
    claim("media", "films", "2Gi"),
  ),
  "system/velero.yaml": yamlOf(
    k.schedule({ includedNamespaces: ["shop"], defaultVolumesToFsBackup: true }),
    k.storageClass("disk", k.EBS),
  ),
  ".git/HEAD": "",
};
const run = (files, ...args) => claimcheck(temporaryFolder(files), ["inventory", ...args]);

test("the most exposed come first, and a folder's schedule may lie outside it", () => {
  const { status, stdout } = run(FILES, "apps");
  expect(status).toBe(0);
  expect(stdout.replace(/ +/g, " ").replace(/:\d+/g, ""))
    .toBe(`NAMESPACE CLAIM SIZE CLASS MOUNTED BY IF REMOVED BACKUPS FILE
media films 2Gi disk destroyed none apps/app.yaml
media music 1Gi disk destroyed none apps/app.yaml
shop orders 10Gi disk Deployment/orders kept velero apps/app.yaml

3 claims, 13Gi: 2 with no backup, 2 that one merge would destroy.
`);
});

test("in JSON, what is not known is null, and none is an empty list", () => {
  const { claims } = JSON.parse(run({ ...FILES, "b.yaml": yamlOf(k.claim("loose")) }, "--format", "json").stdout);
  expect(Object.fromEntries(claims.map((one) => [one.name, one]))).toMatchObject({
    films: { backups: [], survivesRemoval: false },
    loose: { backups: null, namespace: null, class: null, reclaimPolicy: null, survivesRemoval: null },
    orders: {
      backups: [{ tool: "velero", schedule: "0 2 * * *", kind: "copy", file: "system/velero.yaml" }],
      reclaimPolicy: "Delete",
    },
  });
});

test("a name stays text in a spreadsheet and in a wiki", () => {
  const files = { "a.yaml": yamlOf(["=cmd|x", "1e5", 'a,"b'].map((name) => k.claim(name))) };
  const names = run(files, "--format", "csv").stdout.match(/^,,.*?,1Gi/gm);
  expect(names).toEqual([",,'1e5,1Gi", ",,'=cmd|x,1Gi", ',,"a,""b",1Gi']);
  expect(run(files, "--format", "markdown").stdout).toContain("| =cmd\\|x |");
});

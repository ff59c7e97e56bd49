import { expect, test } from "vitest";
import { planOf } from "../../../server/src/plan/plan";
import { linesOf } from "../../../server/src/plan/summary";
import { Service } from "../../../server/src/service/service";
import { Dice } from "../../cluster/generator/dice";
import { hostOf, ROOT } from "../../support/analysis";
import { claim, deployment, EBS, hpa, inNamespace, NFS, storageClass, templated, volume } from "../../support/objects";
import { CHARTS, cluster, helm, namespace, release, SETTINGS } from "../plan/support";
import { runs } from "./arbitraries";

const NAMESPACES = ["shop", "blog", "wiki"];
const CLAIMS = ["data", "files", "data-db-0"];

/** Objects that refer to one another by few names, so that those of different releases often do. */
const OBJECTS = [
  () => SETTINGS,
  (dice) => claim(dice.pick(CLAIMS), { storageClassName: "disk", size: dice.pick(["1Gi", "2Gi"]) }),
  (dice) => inNamespace(dice.pick(NAMESPACES), claim(dice.pick(CLAIMS), { volumeName: "disk-1" })),
  (dice) => deployment(dice.pick(["web", "api"]), { claims: [dice.pick(CLAIMS)] }),
  (dice) =>
    templated(
      "db",
      { data: { storageClassName: "disk" } },
      { replicas: dice.pick([undefined, 1, 2]), persistentVolumeClaimRetentionPolicy: { whenScaled: "Delete" } },
    ),
  (dice) => hpa("db", { scaleTargetRef: { kind: "StatefulSet", name: "db" }, maxReplicas: dice.pick([2, 4]) }),
  (dice) => ({
    ...storageClass("disk", EBS),
    reclaimPolicy: dice.pick(["Retain", "Delete"]),
    allowVolumeExpansion: dice.pick([true, false]),
  }),
  (dice) => volume("disk-1", { ...NFS, persistentVolumeReclaimPolicy: dice.pick(["Retain", "Delete"]) }),
  (dice) => namespace(dice.pick(NAMESPACES)),
  (dice) => release("inner", [claim(dice.pick(CLAIMS))], {}, { namespace: dice.pick(NAMESPACES) }),
];

const drawApp = (dice) => ({
  namespace: dice.pick(NAMESPACES),
  objects: [0, 1].map(() => dice.pick(OBJECTS)(dice)),
  spec: {},
});

const EDITS = [
  () => undefined,
  (app) => ({ ...app, objects: app.objects.slice(1) }),
  (app, dice) => ({ ...app, objects: app.objects.with(0, dice.pick(OBJECTS)(dice)) }),
  (app, dice) => ({ ...app, objects: drawApp(dice).objects }),
  (app, dice) => ({ ...app, namespace: dice.pick(NAMESPACES) }),
  (app) => ({ ...app, spec: { storageNamespace: "helm" } }),
];

const filesOf = (apps) => ({
  ...CHARTS,
  ...cluster(
    apps.flatMap((app, index) =>
      app ? release(`app-${index}`, app.objects, app.spec, { namespace: app.namespace }) : [],
    ),
  ),
});

async function planned(before, after, rendersOnlyChange) {
  const done = new Set();
  const slow = {
    run: async ({ key }) => void done.add(key),
    resultOf: (job) => (done.has(job.key) ? helm.resultOf(job) : undefined),
  };
  const service = new Service(hostOf(filesOf(after)), { roots: [ROOT], home: ROOT, helm: slow, rendersOnlyChange });
  service.setRevision(hostOf(filesOf(before)));
  await service.finishWithCharts();
  const plan = planOf(service.comparing);
  const lines = linesOf(plan).map(({ fails, action, name, namespace: where, reason, finding }) => [
    fails,
    action,
    where,
    name,
    reason ?? finding.message,
  ]);
  return { lines, notReached: plan.notReached };
}

test("a plan that renders only what the change reaches is the plan that renders everything", async () => {
  const seen = { lines: 0, notReached: 0 };
  for (let seed = 0; seed < runs(60).numRuns; seed++) {
    const dice = new Dice(String(seed));
    const before = Array.from({ length: 6 }, () => drawApp(dice));
    const after = before.with(0, dice.pick(EDITS)(before[0], dice));
    const lazy = await planned(before, after, true);
    expect(lazy.lines, `seed ${seed}`).toEqual((await planned(before, after, false)).lines);
    seen.lines += lazy.lines.length;
    seen.notReached += lazy.notReached;
  }
  expect(Math.min(seen.lines, seen.notReached)).toBeGreaterThan(50);
});

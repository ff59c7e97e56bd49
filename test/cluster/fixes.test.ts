import { describe, expect, test } from "vitest";
import { REFACTORINGS } from "../../server/src/fixes/refactorings";
import { isWorkload } from "../../server/src/kubernetes/workload";
import {
  app,
  apartFrom,
  claim,
  claimSpec,
  deployment,
  NFS,
  RECREATE,
  statefulSet,
  storageClass,
  volume,
} from "../../server/src/rules/examples";
import { FIX_IDS } from "../../server/src/rules/registry";
import { CLUSTER_RULES } from "../support/rules";
import { refactoringsFor } from "../../server/src/trials/fixing";
import { KEY } from "../../server/src/index/keys";
import { analyse } from "../support/analysis";
import { budget } from "../support/objects";
import { yamlOf } from "../support/workspace";
import { scenario } from "./harness";
import { symptomOf } from "./symptoms";

const FILE = "app.yaml";
const AUTOSCALER = {
  apiVersion: "autoscaling/v2",
  kind: "HorizontalPodAutoscaler",
  metadata: { name: "web" },
  spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" }, minReplicas: 2, maxReplicas: 3 },
};
const TEMPLATES = [{ metadata: { name: "data" }, spec: claimSpec() }];
const web = (spec = {}) => deployment("web", { claims: ["data"], ...spec });

/** Faults whose fixes the rules' own examples do not reach. */
const FURTHER_FAULTS = {
  "an autoscaled Deployment on Longhorn": [
    web(),
    AUTOSCALER,
    claim("data", { storageClassName: "replicated" }),
    storageClass("replicated", "driver.longhorn.io", "Immediate"),
  ],
  "a rolling update of a ReadWriteOncePod claim": [
    web({ strategy: { rollingUpdate: { maxSurge: 1 } } }),
    claim("data", { mode: "ReadWriteOncePod" }),
  ],
  "anti-affinity against a node-local claim": [
    web({ replicas: 2, ...RECREATE, pod: apartFrom(app("web")) }),
    claim("data", { storageClassName: "local" }),
    storageClass("local", "rancher.io/local-path"),
  ],
  "a claim that differs from its volume in modes and class": [
    web(RECREATE),
    claim("data", { mode: "ReadWriteMany", volumeName: "disk", storageClassName: "fast" }),
    volume("disk", NFS),
  ],
  "a mount that misses its claim template": [
    statefulSet("db", { serviceName: "db", mounts: ["date"], volumeClaimTemplates: TEMPLATES }),
  ],
  "a rollingUpdate block under Recreate": [
    deployment("web", { strategy: { type: "Recreate", rollingUpdate: { maxSurge: 1 } } }),
  ],
};

/** Workloads with nothing wrong, on four nodes. */
const SOUND = {
  "a Deployment with a pod for each node": [deployment("web", { replicas: 4 })],
  "a Deployment of three, which surges": [deployment("web", { replicas: 3 })],
  "a Deployment with a disk": [web(RECREATE), claim("data")],
  "a StatefulSet": [
    statefulSet("db", { replicas: 3, serviceName: "db", mounts: ["data"], volumeClaimTemplates: TEMPLATES }),
  ],
};

async function repairsOf(name, objects, { rule = undefined, committed = undefined, config = undefined } = {}) {
  const analysis = analyse(objects, { committed, config });
  const circumstances = { rule, live: committed && yamlOf(committed), nodes: config?.cluster.nodes };
  return (await analysis.fixes()).map((fix) => ({ id: fix.id, name, text: analysis.after(fix)[FILE], circumstances }));
}

async function refactoringsOf(name, objects) {
  const { service, after } = analyse(objects);
  const fixes = await refactoringsFor(service, service.revision.index.everywhere(KEY.workloads).filter(isWorkload));
  return fixes.map((fix) => ({ id: fix.id, name, text: after(fix)[FILE], circumstances: {} }));
}

const gather = async (lists) => (await Promise.all(lists)).flat();
const repairs = await gather([
  ...CLUSTER_RULES.map(({ id, example }) => repairsOf(`the example of ${id}`, example.bad, { ...example, rule: id })),
  ...Object.entries(FURTHER_FAULTS).map(([name, objects]) => repairsOf(name, objects)),
]);
const refactorings = await gather(Object.entries(SOUND).map(([name, objects]) => refactoringsOf(name, objects)));

test("every fix and every refactoring is tried", () => {
  const idsOf = (list) => new Set(list.map(({ id }) => id));
  // `retain-volume` saves the disk and does not claim to bind it, so it has a test of its own.
  // `protect-claim` speaks to Flux, Argo CD and Helm, and changes nothing for the control plane. Nor does `list-file`,
  // which speaks to Kustomize.
  expect(idsOf(repairs).add("retain-volume").add("protect-claim").add("list-file")).toEqual(new Set(FIX_IDS));
  expect(idsOf(refactorings)).toEqual(idsOf(REFACTORINGS));
});

test.concurrent.each([...repairs, ...refactorings])("$id on $name runs and rolls out", async (fixed) => {
  expect(await symptomOf(fixed.text, fixed.circumstances), fixed.text).toBe("ran");
});

test.concurrent("server-side apply takes use-recreate once the fix's own command has run", () =>
  scenario({ nodes: 1 }, async (cluster) => {
    const objects = [web(), claim("data")];
    const analysis = analyse(objects);
    const fix = (await analysis.fixes()).find(({ id }) => id === "use-recreate");
    const applyFixed = () => cluster.apply(analysis.after(fix)[FILE], "--server-side");
    expect(await cluster.apply(yamlOf(objects), "--server-side")).toEqual([]);
    expect(await applyFixed()).toEqual([expect.stringContaining("rollingUpdate: Forbidden")]);
    const command = /kubectl .*/.exec(fix.caution)[0].replace("NAMESPACE", cluster.name("default"));
    expect(await cluster.run(["sh", "-c", command])).toMatchObject({ status: 0 });
    expect(await applyFixed()).toEqual([]);
  }),
);

test.concurrent("a budget with neither field refuses every eviction", () =>
  scenario({}, async (cluster) => {
    await cluster.apply(yamlOf(budget("web", { app: "web" }), deployment("web", { replicas: 3 })));
    await cluster.settle();
    expect(await cluster.refusedEvictions()).toEqual([expect.stringContaining("disruption budget")]);
  }),
);

describe.concurrent("a real export with reclaim policy Delete, created again,", () => {
  /** Exports a bound claim and its volume, deletes both but keeps the disk, and applies the export with one fix. */
  function recreate(fixId?: string) {
    return scenario({ nodes: 1, defaultClass: "zonal" }, async (cluster) => {
      await cluster.apply(yamlOf(claim("data"), web(RECREATE)));
      const [name] = Object.keys((await cluster.settle()).volumes);
      const objects = [`pv/${cluster.name(name)}`, "pvc/data"];
      const exported = await cluster.kubectl("get", ...objects, "-o", "yaml");
      await cluster.kubectl("patch", objects[0], "-p", '{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}');
      await cluster.kubectl("delete", "deployment/web", ...objects);
      await cluster.settle();

      const analysis = analyse({ [FILE]: exported });
      const fixes = await gather(analysis.findings.map((finding) => analysis.fixes(finding)));
      const text = fixId ? analysis.after(fixes.find(({ id }) => id === fixId))[FILE] : exported;
      expect(await cluster.apply(`${text}---\n${yamlOf(web(RECREATE))}`)).toEqual([]);
      const { complete, volumes } = await cluster.settle();
      return { runs: complete, phase: volumes[name], isDestroyed: cluster.reclaimed.includes(name) };
    });
  }

  test("loses its disk as it is", async () => {
    expect(await recreate()).toEqual({ runs: false, phase: undefined, isDestroyed: true });
  });

  test("keeps its disk after retain-volume", async () => {
    expect(await recreate("retain-volume")).toEqual({ runs: false, phase: "Released", isDestroyed: false });
  });

  test("binds again after clean-export", async () => {
    expect(await recreate("clean-export")).toEqual({ runs: true, phase: "Bound", isDestroyed: false });
  });
});

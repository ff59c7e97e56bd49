import { describe, expect, test } from "vitest";
import { CLUSTER_RULES } from "../support/rules";
import { yamlOf } from "../support/workspace";
import { evidenceOf, firstCauseAmongExamples } from "./evidence";
import { symptomOf } from "./symptoms";

/** How each rule's bad example must fail. */
const SYMPTOMS = {
  "rwo-multi-replica": /^stuck at start: .*Multi-Attach error/s,
  "rwo-rolling-update": /^stuck in rollout: .*Multi-Attach error/s,
  "rwo-shared-claim": /^stuck at start: .*Multi-Attach error/s,
  "rwop-multi-pod": /^stuck at start: Unschedulable: .*ReadWriteOncePod access mode/,
  "host-path-diverges": /^the pods run on different nodes$/,
  "claim-not-found": /^stuck at start: .*persistentvolumeclaim "upload" not found/,
  "class-not-found": /^stuck at start: .*storageclass.storage.k8s.io "encrytped" not found/s,
  "claim-cannot-bind": /^unbound: VolumeMismatch: .*too small/,
  "access-mode-unsupported": /^stuck at start: .*ProvisioningFailed: .*ReadWriteMany/s,
  "node-name-late-binding": /^stuck at start: .*waiting for first consumer to be created before binding/s,
  "zonal-immediate-binding":
    /^stuck at start: Unschedulable: .*(PersistentVolume's node affinity|volume node affinity conflict)/,
  "duplicate-volume": /^the kubelet is given one claim twice$/,
  "binding-ambiguous": /^the claim invoices gets the volume photos$/,
  "quota-exceeded": /"uploads" is forbidden: exceeded quota: team/,
  "placement-conflict": /^stuck at start: Unschedulable: .*didn't match pod anti-affinity rules/,
  "negated-pod-affinity": /^report runs beside web$/,
  "selector-matches-nothing": /^the pods share a node$/,
  "not-enough-nodes": /^stuck at start: Unschedulable: .*3 node\(s\) didn't match pod anti-affinity rules/,
  "anti-affinity-rollout": /^stuck in rollout: Unschedulable: .*3 node\(s\) didn't match pod anti-affinity rules/,
  "drain-blocked": /^eviction refused: .*Cannot evict pod as it would violate the pod's disruption budget/,
  "claim-template-unmounted": /^the claim is Bound and nothing mounts it$/,
  "claim-template-version-label": /updates to statefulset spec for fields other than .* are forbidden/,
  "rejected-field": /^rejected: .*quantities must match/,
  "stale-binding": /^the volume is Released$/,
  "immutable-field": /^rejected: .*nodeAffinity: .*field is immutable/s,
  "claim-dropped": /^the old disk is destroyed$/,
  "claim-destroyed": /^the old disk is destroyed$/,
  "sync-order-deadlock": /^the first wave never becomes ready: WaitForFirstConsumer/,
  "data-not-on-volume": /^no mount holds \/var\/lib\/postgresql\/18\/docker$/,
  "two-writers": /^two pods run with one claim$/,
  "volume-not-writable": /^the kubelet is given no fsGroup$/,
  "lost-and-found": /^the server is given the top of the disk$/,
  "volume-mode-mismatch": /^the kubelet is given a Block volume to mount$/,
  "data-left-behind": /^the claim stays, and subPath goes from db to postgres$/,
  "data-version-mismatch": /^the claim stays, and the major version goes from 17 to 18$/,
  "data-owner-changed": /^the claim stays, and the user goes from 999 to 1000$/,
};

/** The cluster reports nothing of these faults, or only a real kubelet would. */
const SILENT = [
  "host-path-diverges",
  "duplicate-volume",
  "negated-pod-affinity",
  "selector-matches-nothing",
  "claim-template-unmounted",
  "claim-dropped",
  "claim-destroyed",
  "data-not-on-volume",
  "two-writers",
  "volume-not-writable",
  "lost-and-found",
  "volume-mode-mismatch",
  "data-left-behind",
  "data-version-mismatch",
  "data-owner-changed",
  "binding-ambiguous",
];

// charts.test.ts has the rest.
test("every rule of plain manifests has a symptom", () => {
  expect(Object.keys(SYMPTOMS)).toEqual(CLUSTER_RULES.map(({ id }) => id));
});

describe.concurrent.each(CLUSTER_RULES)("$id", ({ id, example: { bad, good, committed, config } }) => {
  const circumstances = { rule: id, live: committed && yamlOf(committed), nodes: config?.cluster.nodes };

  test("the bad example fails as its page says, and `why` traces that back", async () => {
    let evidence;
    const onFault = async (cluster, symptom) => void (evidence = await evidenceOf(cluster, symptom));
    expect(await symptomOf(yamlOf(bad), { ...circumstances, onFault })).toMatch(SYMPTOMS[id]);
    const expected = SILENT.includes(id) ? { cause: "unknown" } : { cause: id, file: "example/app.yaml" };
    expect(firstCauseAmongExamples(id, evidence), evidence).toEqual(expected);
  });

  test("the good example runs", async () => {
    expect(await symptomOf(yamlOf(good), circumstances)).toBe("ran");
  });
});

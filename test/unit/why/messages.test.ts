import { describe, expect, test } from "vitest";
import {
  claim,
  claimSpec,
  deployment,
  EBS,
  RECREATE,
  statefulSet,
  storageClass,
} from "../../../server/src/rules/examples";
import { RULE_IDS } from "../../../server/src/rules/registry";
import { Evidence } from "../../../server/src/why/evidence/evidence";
import { isCutFrom, makersOf } from "../../../server/src/why/generated-names";
import { STATES } from "../../../server/src/why/states/registry";
import { SYMPTOMS } from "../../../server/src/why/symptoms";
import { yamlOf } from "../../support/workspace";
import { causesOf, EXCLUSIVE, row, usedBy, verdictsOf } from "./support";

const app = (name, spec = {}) => [deployment(name, { claims: [`${name}-data`], ...spec }), claim(`${name}-data`)];
const TWO_FAULTS = { "api.yaml": app("api", { replicas: 2 }), "web.yaml": app("web", { replicas: 2 }) };
const [POD, TWIN] = ["web-6c9f7b8d54-x2kqp", "web-6c9f7b8d54-m7tzr"];
const ledger = (spec = {}) =>
  statefulSet("ledger", {
    serviceName: "ledger",
    mounts: ["data"],
    volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claimSpec(spec) }],
  });

test.each(SYMPTOMS)("the row for $words matches its own words, and names causes that exist", (symptom) => {
  expect(symptom.words).toMatch(symptom.pattern);
  expect([...RULE_IDS, ...STATES.map(({ id }) => id)]).toEqual(expect.arrayContaining([...symptom.causes]));
});

describe("one event reads the same", () => {
  const message = usedBy(TWIN);
  const involvedObject = { kind: "Pod", name: POD, namespace: "shop" };
  const event = { apiVersion: "v1", kind: "Event", metadata: { name: "e" }, reason: "FailedAttachVolume" };
  const list = { apiVersion: "v1", items: [{ ...event, involvedObject, message }], kind: "List" };
  const described = `Name:  ${POD}\nNode:  node-2/\nStatus:  Pending\nEvents:\n  Type  Reason  Age  From  Message\n  Warning  FailedAttachVolume  3m (x2 over 5m)  attachdetach-controller  ${message}\n`;
  test.each(
    Object.entries({
      described: described,
      "described, with CRLF and colours": `\x1b[1m${described.replaceAll("\n", "\x1b[0m\r\n")}`,
      "described, indented and fenced": `\`\`\`\n${described.replace(/^/gm, "    ")}\n\`\`\``,
      "described, and wrapped": described.replace(" Volume is", "\nVolume is"),
      "in a table": row(`pod/${POD}`, "FailedAttachVolume", message),
      "from kubectl events": `3m (x2 over 5m)   Warning   FailedAttachVolume   Pod/${POD}   ${message}`,
      "as YAML under a prompt": `$ kubectl get events -o yaml\n${yamlOf(list)}me@host:~$ `,
      "as YAML that was cut short": `${yamlOf({ apiVersion: "v1", items: list.items })}- apiVersion: v1\n  message: "Mul`,
      "as JSON": JSON.stringify(list, undefined, 4),
      "from the events API": yamlOf({
        ...event,
        apiVersion: "events.k8s.io/v1",
        regarding: involvedObject,
        note: message,
      }),
      "in a structured log": JSON.stringify({ level: "warn", msg: message }),
      "quoted in a chat": `anyone seen this?\n> ${message.replace(/"(.*)" /, "“$1”\n> ")}.`,
    }),
  )("%s", (_, evidence) => {
    expect(verdictsOf(evidence, TWO_FAULTS)).toEqual(["rwo-multi-replica web.yaml:6"]);
  });
});

describe("Multi-Attach", () => {
  const attach = (message, pod = POD) => row(`pod/${pod}`, "FailedAttachVolume", message);

  test("is told apart by who has the disk, with no workspace", () => {
    expect(verdictsOf(attach(usedBy("web-7d5b9c6f48-m7tzr")))).toEqual(["rwo-rolling-update"]);
    expect(verdictsOf(attach(usedBy("backup-29012345-m7tzr")))).toEqual(["rwo-shared-claim"]);
    const down = row(`pod/${TWIN}`, "NodeNotReady", "Node is not ready");
    expect(verdictsOf(down + attach(usedBy(TWIN)))).toEqual(["volume-held-by-node"]);
  });

  test("lists the candidates and a command where a second replica looks like a replacement", () => {
    expect(causesOf(attach(usedBy(TWIN)))).toMatchObject([
      {
        id: "unknown",
        candidates: ["rwo-multi-replica", "volume-held-by-node"],
        command: expect.stringContaining("-n shop"),
      },
    ]);
    expect(verdictsOf(attach(usedBy(TWIN)), app("web", RECREATE))).toEqual(["volume-held-by-node? app.yaml:4"]);
  });

  test("is not blamed on a faulty manifest when the node is down", () => {
    const down = row(`pod/${TWIN}`, "NodeNotReady", "Node is not ready");
    expect(verdictsOf(down + attach(usedBy(TWIN)), TWO_FAULTS)).toEqual(["volume-held-by-node web.yaml:4"]);
  });

  test("says what becomes of a StatefulSet's claims, and only of those", () => {
    expect(causesOf(attach(EXCLUSIVE, "ledger-1"))[0].statefulSet).toContain("gets the same claim");
    expect(causesOf(attach(EXCLUSIVE))[0]).toMatchObject({ isDecided: false, statefulSet: undefined });
  });

  test("that names nothing may be any such finding, and one that names a stranger is none", () => {
    expect(verdictsOf("Multi-Attach error", TWO_FAULTS)).toEqual([
      "rwo-multi-replica? api.yaml:6",
      "rwo-multi-replica? web.yaml:6",
    ]);
    const stranger = attach(usedBy("web-cache-6c9f7b8d54-m7tzr"), "web-cache-6c9f7b8d54-x2kqp");
    expect(verdictsOf(stranger, TWO_FAULTS)).toEqual(["unknown"]);
  });

  test("that has passed is no cause", () => {
    const attached = (volume) => row(`pod/${POD}`, "SuccessfulAttachVolume", `Attach succeeded for volume "${volume}"`);
    expect(causesOf(attach(usedBy(TWIN)) + attached("pvc-1"), TWO_FAULTS)).toMatchObject([
      { id: "unknown", message: expect.stringContaining("has passed") },
    ]);
    expect(verdictsOf(attach(usedBy(TWIN)) + attached("pvc-2"), TWO_FAULTS)).toEqual(["rwo-multi-replica web.yaml:6"]);
  });

  test("finds the overlay by its prefix and namespace", () => {
    const overlay = (namespace, count) => [
      { resources: ["../base"], namespace, namePrefix: "eu-", replicas: [{ name: "web", count }] },
    ];
    const files = {
      "base/app.yaml": app("web", RECREATE),
      "base/kustomization.yaml": [{ resources: ["app.yaml"] }],
      "shop/kustomization.yaml": overlay("shop", 2),
      "test/kustomization.yaml": overlay("test", 3),
    };
    expect(verdictsOf(attach(usedBy(`eu-${TWIN}`), `eu-${POD}`), files)).toEqual([
      expect.stringMatching(/^rwo-multi-replica shop\/kustomization.yaml/),
    ]);
  });
});

test.each([
  ["web-6c9f7b8d54-x2kqp", "Deployment web"],
  ["my-db-12", "StatefulSet my-db"],
  ["backup-29012345-x2kqp", "CronJob backup"],
  ["web-cache-x2kqp", "DaemonSet web-cache"],
  ["debug-shell", "Pod debug-shell"],
])("pod %s is of %s", (name, maker) => {
  const [first] = makersOf({ kind: "Pod", name }, new Evidence(""));
  expect(`${first.kind} ${first.name}`).toBe(maker);
});

test("a pod's name that was cut to 63 characters still leads to its workload", () => {
  const name = "a".repeat(54);
  expect([name, name.slice(0, 20)].map((workload) => isCutFrom(`${name}-6c9x2kqp`, workload))).toEqual([true, false]);
});

test("a template's claim leads to the template, and its pod's echo is left out", () => {
  const evidence =
    row(
      "pod/ledger-0",
      "FailedScheduling",
      "0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims.",
    ) +
    row(
      "persistentvolumeclaim/data-ledger-0",
      "ProvisioningFailed",
      'storageclass.storage.k8s.io "encrytped" not found',
    );
  const files = [ledger({ storageClassName: "encrytped" }), storageClass("encrypted", EBS)];
  expect(verdictsOf(evidence, files)).toEqual(["class-not-found app.yaml:13"]);
});

describe("a refused apply", () => {
  const refusal = `StatefulSet.apps "ledger" is invalid: spec: Forbidden: updates to statefulset spec for fields other than 'replicas' are forbidden`;
  const [files, committed] = [[ledger({ size: "2Gi" })], [ledger()]];
  const condition = {
    type: "Ready",
    status: "False",
    message: `StatefulSet/shop/ledger dry-run failed (Invalid): ${refusal}`,
  };
  test.each(
    Object.entries({
      kubectl: `service/ledger unchanged\nThe ${refusal.replace(".apps", "")}`,
      Helm: `Error: UPGRADE FAILED: cannot patch "ledger" with kind StatefulSet: ${refusal}`,
      Flux: yamlOf({
        apiVersion: "v1",
        kind: "Kustomization",
        metadata: { name: "apps" },
        status: { conditions: [condition] },
      }),
      "Argo CD": `one or more objects failed to apply, reason: error when patching "/dev/shm/21": ${refusal}`,
    }),
  )("from %s leads to the change", (_, evidence) => {
    expect(verdictsOf(evidence, files, { committed })).toEqual(["immutable-field app.yaml:15"]);
    expect(verdictsOf(evidence, files)).toEqual(["immutable-field app.yaml:4"]);
  });

  test("of a kind that no rule reads has no known cause", () => {
    expect(verdictsOf('The Service "web" is invalid: spec.clusterIP: Invalid value: "": field is immutable')).toEqual([
      "unknown",
    ]);
  });
});

test("a log is of the pod that its command names", () => {
  const log = `$ kubectl logs -n shop -c db ledger-0\n${"LOG: checkpoint\n".repeat(9)}PANIC: could not write: No space left on device\n`;
  expect(causesOf(log)).toMatchObject([
    { evidence: expect.stringMatching(/^PANIC/), command: "kubectl exec ledger-0 -n shop -- df -h" },
  ]);
});

test("a prompt that was selected along is no part of the message", () => {
  const [{ evidence }] = causesOf(`${row("pod/db-0", "FailedAttachVolume", EXCLUSIVE)}me@host:~/app$ `);
  expect(evidence).toBe(EXCLUSIVE);
});

test("a manifest that quotes the message in a comment is still a manifest", () => {
  const files = { "web.yaml": `${yamlOf(TWO_FAULTS["web.yaml"])}# Beware of a Multi-Attach error\n` };
  expect(verdictsOf("Multi-Attach error", files)).toEqual(["rwo-multi-replica? web.yaml:6"]);
});

test("a fault of another kind is blamed on no finding", () => {
  const evidence = row(`pod/${POD}`, "FailedScheduling", "0/3 nodes are available: 3 Insufficient cpu.");
  expect(verdictsOf(evidence, TWO_FAULTS)).toEqual(["unknown"]);
});

test("a name that no object could have stays out of the commands", () => {
  const [{ steps }] = causesOf('persistentvolumeclaim "x;reboot" is being deleted');
  expect(steps[0].command).toBe("kubectl describe pvc CLAIM");
});

import { describe, expect, test } from "vitest";
import { claim, deployment, object } from "../../support/objects";
import { causesOf, row, usedBy, verdictsOf } from "./support";

const WEB = { "web.yaml": [deployment("web", { claims: ["data"] }), claim("data")] };
const described = (...events) => `Name:  data\nStatus:  Pending\nUsed By:  <none>\nEvents:\n${events.join("\n")}\n`;

describe("a claim that waits for its provisioner", () => {
  const waiting = (age) =>
    `  Normal  ExternalProvisioning  ${age}  persistentvolume-controller  Waiting for a volume to be created either by the external provisioner 'ebs.csi.aws.com' or manually`;
  const LONG = waiting("5s (x90 over 22m)");

  test("is decided only after minutes, with the claim's other events in sight", () => {
    expect(verdictsOf(described(LONG))).toEqual(["provisioner-not-running"]);
    expect(causesOf(described(LONG))[0].steps[0].command).toBe("kubectl get csidriver ebs.csi.aws.com");
    expect(verdictsOf(LONG)).toEqual(["provisioner-not-running?"]);
    expect(verdictsOf(described(waiting("5s")))).toEqual(["unknown"]);
  });

  test("is not put down to one that has answered", () => {
    const [cause] = causesOf(
      described(LONG, "  Normal  Provisioning  1m  ebs  External provisioner is provisioning volume"),
    );
    expect([cause.id, ...cause.candidates]).not.toContain("provisioner-not-running");
  });

  test("is not sent for the description that it gave", () => {
    expect(causesOf(waiting("5s"))[0].command).toContain("describe pvc");
    expect(causesOf(described(waiting("5s")))[0].command).toContain("kubectl get pods,pvc");
  });
});

test.each([
  [
    "snapshot-missing",
    "pvc/data",
    'error getting snapshot s from api server: volumesnapshots.snapshot.storage.k8s.io "s" not found',
  ],
  ["node-volume-limit", "pod/web-0", "0/3 nodes are available: 3 node(s) exceed max volume count."],
  [
    "quota-exceeded",
    "sts/db",
    "exceeded quota: team, requested: persistentvolumeclaims=1, used: persistentvolumeclaims=5",
  ],
])("%s", (cause, about, message) => expect(verdictsOf(row(about, "Failed", message))).toEqual([cause]));

test("a quota on anything but storage is not ours", () => {
  expect(verdictsOf("exceeded quota: team, requested: requests.ephemeral-storage=1Gi, used: 0")).toEqual(["unknown"]);
});

test("a log is not answered with the command that prints it", () => {
  expect(causesOf('FATAL: data directory "/d" has wrong ownership')[0].command).toBe("kubectl describe pod POD");
});

test("an event reads the same wherever a terminal breaks it", () => {
  const event = row("pod/web-6c9f7b8d54-x2kqp", "FailedAttachVolume", usedBy("web-7d5f8c6b49-m7tzr")).trim();
  const whole = verdictsOf(event, WEB);
  expect(whole).toEqual([expect.stringMatching(/^rwo-rolling-update web/)]);
  for (const width of [50, 53, 60, 64, 70, 80, 100, 120, 132, event.length - 8])
    expect(verdictsOf(event.match(new RegExp(`.{1,${width}}`, "g")).join("\n"), WEB), `at ${width}`).toEqual(whole);
});

test("a pod of a release whose chart is not here gets the advice to fetch", () => {
  const chart = { spec: { chart: "db", version: "1.0.0", sourceRef: { kind: "HelmRepository", name: "charts" } } };
  const files = [
    object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "orders", { spec: { chart } }),
    object("source.toolkit.fluxcd.io/v1", "HelmRepository", "charts", { spec: { url: "https://charts.example.com" } }),
  ];
  const messageFor = (pod) =>
    causesOf(row(`pod/${pod}`, "Failed", "unbound immediate PersistentVolumeClaims"), files)[0].message;
  expect(messageFor("orders-db-0")).toContain("Run `claimcheck fetch`");
  expect(messageFor("users-db-0")).not.toContain("fetch");
});

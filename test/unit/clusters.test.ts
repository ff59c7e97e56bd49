import { expect, test } from "vitest";
import { Service } from "../../server/src/service/service";
import { analyse, hostOf, ROOT } from "../support/analysis";
import { inClusters } from "../support/clusters";
import { claim, deployment, object, RECREATE } from "../support/objects";

const WEB = deployment("web", { replicas: 2, ...RECREATE, claims: ["data"] });
const DATA = claim("data", { storageClassName: "fast" });
const node = (name) => object("v1", "Node", name);
const FILES = {
  ...inClusters("./app", "dev", "prod"),
  "app/web.yaml": [WEB, DATA],
  "one.yaml": [node("a")],
  "two.yaml": [node("a"), node("b")],
};

const clustersOf = ({ findings }) =>
  findings.flatMap(({ occurrences }) => occurrences.map(({ subject }) => subject.site.cluster));

test.each([
  [{}, ["dev", "prod"]],
  [{ clusters: { dev: { nodes: 1, labels: { tier: "test" } } } }, ["prod"]],
  [{ cluster: { nodes: 1 }, clusters: { prod: { nodes: 3 } } }, ["prod"]],
  [{ cluster: { nodes: 1 }, clusters: { prod: { defaultStorageClass: "fast" } } }, []],
  [{ clusters: { dev: { snapshot: "one.yaml" }, prod: { snapshot: "two.yaml" } } }, ["prod"]],
  [{ cluster: { nodes: 1 }, clusters: { prod: { snapshot: "two.yaml" } } }, ["prod"]],
  [
    { cluster: { storageClasses: { fast: "shared" } }, clusters: { dev: { storageClasses: { slow: "attached" } } } },
    [],
  ],
  [
    { cluster: { storageClasses: { fast: "shared" } }, clusters: { dev: { storageClasses: { fast: "attached" } } } },
    ["dev"],
  ],
])("under %j, the fault is found in %j", (config, clusters) => {
  expect(clustersOf(analyse(FILES, { config }))).toEqual(clusters);
});

test("a claim in one cluster's snapshot serves only that cluster", () => {
  const files = { ...FILES, "app/web.yaml": [WEB], "live.yaml": [DATA] };
  const { findings } = analyse(files, { config: { clusters: { prod: { snapshot: "live.yaml" } } } });
  expect(clustersOf({ findings: findings.filter(({ rule }) => rule === "rwo-multi-replica") })).toEqual(["prod"]);
});

test("a mistake names its cluster", () => {
  const config = "clusters:\n  dev: { nodes: none }\n  prod: { snapshot: gone.yaml }\n";
  const service = new Service(hostOf({ ".claimcheck.yaml": config }), { roots: [ROOT], home: ROOT }).finish();
  expect(service.mistakes().map(({ reason }) => reason)).toEqual([
    "clusters.dev.nodes: expected a whole number from 1",
    "clusters.prod.snapshot: no such file",
  ]);
});

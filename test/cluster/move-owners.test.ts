import { describe, expect, test } from "vitest";
import { moveScript } from "../../server/src/procedures/move/script";
import { writeFiles } from "../support/workspace";
import { scenario, temporaryFolder, type Cluster } from "./harness";
import { claim, yaml } from "./manifests";
import { Disks } from "./move-disks";
import { requestFor } from "./move-fixture";
import { variantsFor } from "./pairings";

// Each tool installs a claim, and must be able to change it after a move.

const helm = (program) => `${program} upgrade --install app . --disable-openapi-validation --namespace "$0"`;

const TOOLS = {
  "Helm 3": helm('"${HELM_3:?set it to the path of Helm 3}"'),
  "Helm 4": helm("helm"),
  "server-side apply":
    'kubectl apply --server-side --field-manager gitops --validate=false -f templates --namespace "$0"',
};

async function succeed(cluster: Cluster, cwd: string, ...command: string[]) {
  const { status, stdout, stderr } = await cluster.run(command, { cwd, env: { HELM_3: process.env.HELM_3 ?? "" } });
  expect(status, stdout + stderr).toBe(0);
  await cluster.settle();
}

async function move(cluster: Cluster, kind: string, to: string) {
  const folder = temporaryFolder();
  writeFiles(folder, { "move.sh": moveScript(requestFor(kind, cluster.name(to))) });
  await succeed(cluster, folder, "bash", "move.sh", "--yes");
}

describe.concurrent.each(Object.keys(TOOLS))("%s still owns a claim", (tool) => {
  test.each(variantsFor(Object.keys(TOOLS).indexOf(tool), ["node", "class", "namespace"]))("in another %s", (kind) =>
    scenario({ nodes: 2, classes: { old: "node-local", target: "shared" } }, async (cluster) => {
      const chart = temporaryFolder();
      const deliver = (labels, namespace, className) => {
        const annotations = { "volume.kubernetes.io/selected-node": cluster.name("node-1") };
        const data = claim("data", { storageClassName: cluster.name(className) });
        writeFiles(chart, {
          "Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
          "templates/claim.yaml": yaml({ ...data, metadata: { name: "data", labels, annotations } }),
        });
        return succeed(cluster, chart, "bash", "-c", TOOLS[tool], cluster.name(namespace));
      };
      await cluster.addNamespace("target");
      await deliver({ version: "1", old: "a" }, "default", "old");
      if (kind === "class") writeFiles(new Disks(cluster).folderOf("data"), { row: "1" });
      await move(cluster, kind, kind === "node" ? "node-2" : "target");

      const namespace = kind === "namespace" ? "target" : "default";
      const className = kind === "class" ? "target" : "old";
      const moved = await cluster.get("persistentvolumeclaims", "data", namespace);
      await deliver({ version: "2", old: "a" }, namespace, className);
      await deliver({ version: "3" }, namespace, className);
      const { metadata, spec, status } = await cluster.get("persistentvolumeclaims", "data", namespace);
      expect([metadata.uid, spec.volumeName, status.phase]).toEqual([
        moved.metadata.uid,
        moved.spec.volumeName,
        "Bound",
      ]);
      expect([metadata.labels.version, metadata.labels.old]).toEqual(["3", undefined]);
    }),
  );
});

test.concurrent.each(["namespace", "node"])("after a move to another %s, the volume belongs to its tool too", (kind) =>
  scenario({ nodes: 2, defaultClass: "node-local" }, async (cluster) => {
    const annotations = { "volume.kubernetes.io/selected-node": "node-1" };
    await cluster.addNamespace("target");
    await cluster.apply(yaml({ ...claim("data"), metadata: { name: "data", annotations } }));
    const [name] = Object.keys((await cluster.settle()).volumes);
    const applyPolicy = async (persistentVolumeReclaimPolicy, ...flags) => {
      const folder = temporaryFolder();
      const metadata = { name: cluster.name(name) };
      const volume = { apiVersion: "v1", kind: "PersistentVolume", metadata, spec: { persistentVolumeReclaimPolicy } };
      writeFiles(folder, { "volume.yaml": yaml(volume) });
      await succeed(cluster, folder, "kubectl", "apply", "--server-side", "--validate=false", "-f", ".", ...flags);
    };
    await applyPolicy("Retain", "--force-conflicts");
    await applyPolicy("Delete");
    await move(cluster, kind, kind === "node" ? "node-2" : "target");
    await applyPolicy("Retain");
  }),
);

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scenario, temporaryFolder, type Cluster } from "./harness";
import { claim, podSpec, workload, yaml } from "./manifests";

const guide = readFileSync(new URL("../../docs/data-guide.md", import.meta.url), "utf8");
const blocks = [...guide.matchAll(/^```sh\n([^]*?)^```/gm)].map(([, commands]) => commands);

function statefulSet() {
  const { metadata, spec } = claim("data");
  return workload("StatefulSet", "db", podSpec([]), {
    replicas: 2,
    serviceName: "db",
    volumeClaimTemplates: [{ metadata, spec }],
    // The policy under which a careless command would cost the data.
    persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete", whenScaled: "Delete" },
  });
}

/** Runs blocks as one terminal would, keeping variables from each to the next. */
function terminal(cluster: Cluster, manifest: object) {
  const cwd = temporaryFolder();
  writeFileSync(join(cwd, "db.yaml"), yaml(manifest));
  writeFileSync(join(cwd, "variables"), "");
  return async (block: string) => {
    const script = `set -a; . ./variables\n${block}\nexport -p >variables`;
    const { status, stdout, stderr } = await cluster.run(["bash", "-euc", script], { cwd });
    expect(status, stderr).toBe(0);
    return stdout;
  };
}

test.concurrent("a pod comes back with its volume when it, or its node, dies", () =>
  scenario({}, async (cluster) => {
    const [deletePod, taint, untaint, ...untested] = blocks;
    expect(untested).toEqual([]);
    const run = terminal(cluster, statefulSet());
    await cluster.apply(yaml(statefulSet()));
    const { volumes } = await cluster.settle();

    const podId = async () => (await cluster.get("pods", "db-0")).metadata.uid;
    const first = await podId();
    // The guide does not wait for the deletion: kubectl can miss it, and hang, when a namesake follows at once.
    await run(deletePod);
    const restarted = await cluster.settle();
    expect(await podId()).not.toBe(first);
    expect(restarted.complete).toBe(true);
    expect(restarted.volumes).toEqual(volumes);

    const { node } = restarted.running[0];
    await cluster.killNode(node);
    await run(taint);
    const recovered = await cluster.settle();
    expect(recovered.complete).toBe(true);
    expect(recovered.volumes).toEqual(volumes);
    expect(recovered.running[0]).toEqual({ name: "db-0", node: expect.not.stringMatching(node) });

    await run(untaint);
    expect((await cluster.get("nodes", node)).spec.taints).toBeUndefined();
  }),
);

import { readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { claim, yaml } from "./manifests";
import { INTERRUPT, withMove } from "./move-fixture";
import { variantsFor } from "./pairings";

const WRITES = {
  namespace: ["annotate", "patch", "create", "delete", "patch", "patch", "patch", "patch"],
  name: ["annotate", "patch", "create", "delete", "patch", "patch", "patch", "patch"],
  node: [
    "annotate",
    "patch",
    "delete",
    "create",
    "annotate",
    "delete",
    "create",
    "annotate",
    "patch",
    "patch",
    "patch",
  ],
};

const KINDS = ["namespace", "name", "node"] as const;

describe.concurrent("a move to another", () => {
  test.each(variantsFor(0, KINDS))("%s asks, saves the objects, ends Bound, and then has nothing to do", (kind) =>
    withMove(kind, async (move) => {
      const output = await move.expectToFinish({ options: [], input: "yes\n" });
      expect(output).toMatch(/Context: +test \(https:[^]*Back up the data[^]*Type yes[^]*Done/);
      const saved = readFileSync(join(move.state, move.original.spec.claimRef.uid, "volume.json"), "utf8");
      expect(JSON.parse(saved).spec.persistentVolumeReclaimPolicy).toBe("Delete");

      expect(await move.expectToFinish()).toContain("Nothing to do");
      expect(move.writes).toEqual(WRITES[kind]);
      expect(await move.mount(move.arrival)).toMatch(kind === "node" ? "node-2" : "node-");
    }),
  );

  test.each(KINDS)("%s goes on after an interruption at every write", (kind) =>
    withMove(kind, async (move, cluster) => {
      for (const [index] of WRITES[kind].entries()) {
        expect(await move.run({ after: INTERRUPT })).toMatchObject({ status: null, stderr: "" });
        expect(move.writes).toEqual(WRITES[kind].slice(0, index + 1));
        // The controllers and the driver get their chance to do harm.
        await cluster.settle();
      }
      await move.expectToFinish();
      expect(readdirSync(move.state)).toEqual([".gitignore", move.original.spec.claimRef.uid]);
    }),
  );

  test.each(variantsFor(1, KINDS))("%s goes on after losing its state folder with the claim", (kind) =>
    withMove(kind, async (move) => {
      await move.run({ on: "^delete.*claims", after: INTERRUPT });
      rmSync(move.state, { recursive: true });
      await move.expectToFinish();
    }),
  );

  test.each(variantsFor(2, KINDS))("%s changes nothing without a yes, or while a pod uses the claim", (kind) =>
    withMove(kind, async (move) => {
      await move.expectRefusal(/Not confirmed/, { options: [], input: kind === "node" ? "no\n" : "" });
      await move.mount();
      await move.expectRefusal(/Pods still use claim .*data: db\n/);
    }),
  );
});

describe.concurrent("the script", () => {
  test("refuses a target that is taken, missing or unsuitable", () =>
    withMove("namespace", async (move, cluster) => {
      await cluster.apply(yaml({ ...claim("data"), metadata: { name: "data", namespace: "target" } }));
      await move.expectRefusal(/The target is taken/);
      move.aimAt("namespace", "missing");
      await move.expectRefusal(/missing does not exist/);
      move.aimAt("node", "node-9");
      await move.expectRefusal(/There is no node/);
      move.aimAt("node", "node-2");
      await move.expectRefusal(/not pinned to one node/);
    }));

  test("refuses to go on elsewhere, or with another move", () =>
    withMove("namespace", async (move, cluster) => {
      await move.run({ after: INTERRUPT });
      await cluster.kubectl("config", "set-context", "other", "--cluster=test", "--user=test", "--namespace=default");
      await cluster.kubectl("config", "use-context", "other");
      await move.expectRefusal(/was begun in context test/, { options: ["--yes"] });
      move.aimAt("node", "node-2");
      await move.expectRefusal(/in the middle of another move/);
    }));

  test("deletes nothing when something sets the policy back", () =>
    withMove("namespace", async (move, cluster) => {
      const patch = `'{"spec": {"persistentVolumeReclaimPolicy": "Delete"}}'`;
      const after = `kubectl patch pv ${cluster.name(move.original.metadata.name)} --patch ${patch}`;
      expect((await move.run({ on: "^create", after })).stderr).toMatch(/is Delete, not Retain/);
      expect(move.writes).not.toContain("delete");
      await move.expectToFinish();
    }));

  test("leaves alone a claim that is re-created in the old namespace", () =>
    withMove("namespace", async (move, cluster) => {
      await move.run({ on: "^delete", after: INTERRUPT });
      await cluster.settle();
      await cluster.apply(yaml(claim("data")));
      expect(await move.expectToFinish()).toContain("has re-created claim");
      expect((await cluster.get("persistentvolumeclaims", "data")).metadata.deletionTimestamp).toBeUndefined();
    }));

  test("stops at a re-created claim that is in its way", () =>
    withMove("node", async (move, cluster) => {
      await move.run({ on: "^delete", after: INTERRUPT });
      await cluster.settle();
      await cluster.apply(yaml(claim("data")));
      await move.expectRefusal(/The target is taken/);
      expect((await move.volume()).spec.persistentVolumeReclaimPolicy).toBe("Retain");
    }));

  test("waits for a finalizer, and recovers a lost definition while there is no volume object", () =>
    withMove("node", async (move, cluster) => {
      const name = cluster.name(move.original.metadata.name);
      const finalizer = (directive) => `{"metadata": {"${directive}finalizers": ["example.com/hold"]}}`;
      await cluster.kubectl("patch", "pv", name, "--patch", finalizer(""));
      await move.run({ on: "^delete.*persistentvolumes", after: INTERRUPT });
      await move.expectRefusal(/held by .*example.com\/hold/, { options: ["--yes", "--timeout", "1"] });

      await cluster.kubectl("patch", "pv", name, "--patch", finalizer("$deleteFromPrimitiveList/"));
      rmSync(move.state, { recursive: true });
      await move.expectRefusal(/definition of its replacement is lost/);
      renameSync(join(move.state, "new-volume.json.unchecked"), join(move.state, "new-volume.json"));
      await move.expectToFinish();
    }));
});

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { moveScript } from "../../server/src/procedures/move/script";
import { toNamespace } from "../support/moves";
import { scenario, temporaryFolder, type Cluster } from "./harness";
import { claim, pod, podSpec, yaml } from "./manifests";

export type MoveKind = "namespace" | "name" | "node" | "class";

export function requestFor(kind: MoveKind, name: string, more = {}) {
  const target = { [kind === "class" ? "className" : kind]: name, ...more };
  const arrivals = target.name ? [{ name: "data", newName: target.name, patch: {} }] : [];
  return { ...toNamespace, namespace: undefined, target, arrivals };
}

/** Stands before the real kubectl. It logs each write, and then runs $AFTER_WRITE if the write matches $ON_WRITE. */
export const WRAPPER = `#!/bin/bash
log=$PWD/writes PATH=\${PATH#*:}
[[ $3 =~ ^(create|delete|patch|annotate|apply|replace|label)$ && $4 != --local ]] || exec kubectl "$@"
[[ $* != *--dry-run* ]] || exec kubectl "$@"
[[ $* != *"--filename -"* ]] || input=$(cat)
kubectl "$@" <<<"$input" || exit
echo "$3" >>"$log"
if [[ \${*:3} =~ $ON_WRITE ]]; then eval "$AFTER_WRITE"; fi
`;

/** Ends the script, which is the wrapper's parent, with no chance to tidy up. */
export const INTERRUPT = 'kill -KILL "$PPID"';

interface Run {
  readonly options?: string[];
  readonly input?: string;
  readonly on?: string;
  readonly after?: string;
}

/** A Bound claim `data` with reclaim policy Delete, and a script that moves it to `node-2`, or to the namespace, name or class `target`. */
export function withMove(kind: MoveKind, body: (move: Move, cluster: Cluster) => Promise<void>) {
  const defaultClass = kind === "node" ? "node-local" : "attached";
  return scenario(
    { nodes: 2, defaultClass, classes: kind === "class" ? { target: "shared" } : {} },
    async (cluster) => {
      await cluster.addNamespace("target");
      const data = claim("data");
      const selected = kind === "node" ? { "volume.kubernetes.io/selected-node": "node-1" } : {};
      await cluster.apply(yaml({ ...data, metadata: { name: "data", labels: { app: "db" }, annotations: selected } }));
      const [name] = Object.keys((await cluster.settle()).volumes);
      const original = await cluster.get("persistentvolumes", name);
      expect(original.spec.persistentVolumeReclaimPolicy).toBe("Delete");
      await body(new Move(kind, cluster, original), cluster);
      expect(cluster.reclaimed).not.toContain(name);
    },
  );
}

class Move {
  readonly folder = temporaryFolder();
  readonly state = join(this.folder, "state");

  constructor(
    private readonly kind: MoveKind,
    private readonly cluster: Cluster,
    readonly original,
  ) {
    mkdirSync(join(this.folder, "bin"));
    writeFileSync(join(this.folder, "bin/kubectl"), WRAPPER, { mode: 0o755 });
    writeFileSync(join(this.folder, "writes"), "");
    this.aimAt(kind, kind === "node" ? "node-2" : "target");
  }

  aimAt(kind: MoveKind, written: string, more = {}) {
    const script = moveScript(requestFor(kind, kind === "name" ? written : this.cluster.name(written), more));
    writeFileSync(join(this.folder, "move.sh"), script);
  }

  /** The verbs of all the script's writes so far. */
  get writes() {
    return readFileSync(join(this.folder, "writes"), "utf8").split("\n").filter(Boolean);
  }

  run({ options = ["--yes", "--context", "test"], input, on = ".", after = "" }: Run = {}) {
    const env = { PATH: `${join(this.folder, "bin")}:${process.env.PATH}`, ON_WRITE: on, AFTER_WRITE: after };
    return this.cluster.run(["bash", "move.sh", ...options], { cwd: this.folder, env, input });
  }

  volume() {
    return this.cluster.get("persistentvolumes", this.original.metadata.name);
  }

  async expectRefusal(cause: RegExp, run?: Run) {
    const { writes } = this;
    expect(await this.run(run)).toMatchObject({ status: 1, stderr: expect.stringMatching(cause) });
    expect(this.writes).toEqual(writes);
  }

  async expectToFinish(run?: Run) {
    const result = await this.run(run);
    expect(result).toMatchObject({ status: 0, stderr: "" });
    await this.expectMoved();
    return result.stdout;
  }

  get arrival() {
    return {
      name: this.kind === "name" ? "target" : "data",
      namespace: this.kind === "namespace" ? "target" : "default",
    };
  }

  async expectMoved() {
    const { name, namespace } = this.arrival;
    const moved = await this.cluster.get("persistentvolumeclaims", name, namespace);
    expect(moved).toMatchObject({
      metadata: { labels: { app: "db" } },
      spec: { volumeName: this.original.metadata.name },
      status: { phase: "Bound" },
    });

    const volume = await this.volume();
    const { claimRef, ...spec } = JSON.parse(JSON.stringify(this.original.spec).replace('"node-1"', '"node-2"'));
    expect(volume.spec).toEqual({
      ...spec,
      claimRef: {
        ...claimRef,
        name,
        namespace,
        uid: moved.metadata.uid,
        resourceVersion: volume.spec.claimRef.resourceVersion,
      },
    });
    expect(volume.metadata.annotations).toMatchObject(this.original.metadata.annotations);
    expect(JSON.stringify([volume.metadata.annotations, moved.metadata.annotations])).not.toContain("claimcheck/move");
  }

  /** Starts a pod on the claim, and gives its node. */
  async mount({ name, namespace } = { name: "data", namespace: "default" }) {
    await this.cluster.apply(yaml({ ...pod("db", podSpec([name])), metadata: { name: "db", namespace } }));
    return (await this.cluster.settle()).running[0]?.node;
  }
}

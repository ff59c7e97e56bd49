import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "shell-quote";
import { expect } from "vitest";
import { BIN, commitAll } from "../support/command";
import { writeFiles } from "../support/workspace";
import { temporaryFolder, type Cluster } from "./harness";
import { yaml } from "./manifests";
import { INTERRUPT, WRAPPER } from "./move-fixture";

export const TOOLS = ["kubectl", "Helm 3", "Helm 4"] as const;

/** A git repository with one app, and the tool that delivers it. */
export class Repository {
  readonly root = temporaryFolder();
  private readonly manifest: string;

  constructor(
    private readonly cluster: Cluster,
    objects: object[],
    private readonly tool: (typeof TOOLS)[number] = "kubectl",
  ) {
    const namespace = cluster.name("default");
    this.manifest = tool === "kubectl" ? "base/app.yaml" : "chart/templates/app.yaml";
    writeFiles(
      this.root,
      tool === "kubectl"
        ? {
            "base/kustomization.yaml": "resources: [app.yaml]\nlabels: [{ pairs: { owner: shop } }]\n",
            "prod/kustomization.yaml": `resources: [../base]\nnamespace: ${namespace}\n`,
          }
        : {
            "chart/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
            ".claimcheck.yaml": `helm:\n  - { name: shop, namespace: ${namespace}, chart: chart }\n`,
          },
    );
    this.write(objects);
    commitAll(this.root);
  }

  /** A chart takes its sizes and classes from its values, which is where a patch can change them. */
  write(objects: object[]) {
    const values: string[] = [];
    const template = yaml(...objects).replace(/(storage|storageClassName): (.+)/g, (_, key, value) => {
      return `${key}: {{ .Values.v${values.push(value)} }}`;
    });
    const valuesFile = values.map((value, index) => `v${index + 1}: ${value}\n`).join("");
    writeFiles(
      this.root,
      this.tool === "kubectl"
        ? { [this.manifest]: yaml(...objects) }
        : { [this.manifest]: template, "chart/values.yaml": valuesFile },
    );
  }

  /** Commits an edit that needs no move, and delivers it. */
  merge(change: (text: string) => string) {
    this.edit(change);
    commitAll(this.root);
    return this.deliver();
  }

  private edit(change: (text: string) => string) {
    writeFiles(this.root, { [this.manifest]: change(readFileSync(join(this.root, this.manifest), "utf8")) });
  }

  run(command: string[], env = {}) {
    return this.cluster.run(command, { cwd: this.root, env });
  }

  async succeed(...command: string[]) {
    const { status, stdout, stderr } = await this.run(command);
    expect(status, stdout + stderr).toBe(0);
    return stdout + stderr;
  }

  claimcheck(...args: string[]) {
    return this.succeed(process.execPath, BIN, ...args);
  }

  async deliver() {
    if (this.tool === "kubectl") await this.applyAndPrune();
    else {
      const helm = this.tool === "Helm 3" ? process.env.HELM_3 : "helm";
      await this.succeed(helm, "upgrade", "--install", "shop", "chart", "--disable-openapi-validation");
    }
    // A controller under load may not yet have seen a class that was made a moment ago.
    let state = await this.cluster.settle();
    for (let tries = 0; !state.complete && tries < 10; tries++) state = await this.cluster.settle();
    return state;
  }

  /** As a GitOps controller does, it prunes in the namespace that the objects have left as well. */
  private async applyAndPrune() {
    const kinds = ["core/v1/PersistentVolumeClaim", "apps/v1/Deployment", "apps/v1/StatefulSet"];
    const flags = ["--prune", "--selector=owner=shop", ...kinds.map((kind) => `--prune-allowlist=${kind}`)];
    const anchor = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "anchor", labels: { owner: "shop" } } };
    writeFiles(this.root, { ".git/anchor.yaml": yaml(anchor) });
    const apply = `kubectl apply --openapi-patch=false --validate=false -f - -f .git/anchor.yaml ${flags.join(" ")}`;
    await this.succeed("bash", "-o", "pipefail", "-c", `kubectl kustomize prod | ${apply}`);
  }

  async plan(...args: string[]) {
    rmSync(join(this.root, "plan"), { recursive: true, force: true });
    await this.claimcheck("move", ...args, "--out", "plan");
  }

  /** Runs the first `claimcheck move` in some output. */
  planAsIn(output: string) {
    return this.plan(...(parse(/claimcheck move (.+) --out/.exec(output)[1]) as string[]));
  }

  async planAsTheGateSays() {
    await this.planAsIn((await this.run([process.execPath, BIN, "plan", "--since", "HEAD"])).stdout);
  }

  /** Runs every command of the guide, and then passes the gate, merges and delivers. `runScript` stands in for a person's "yes". */
  async follow(runScript = (command: string) => this.succeed("bash", "-c", `${command} --yes`)) {
    const guide = readFileSync(join(this.root, "plan/README.md"), "utf8");
    expect(guide).not.toMatch(/Make these edits yourself|does not cure|: (destroy|race|refuse)\. /);
    for (const [, commands] of guide.matchAll(/^```sh\n([^]*?)^```/gm)) {
      if (commands.includes("move.sh")) await runScript(commands.trim());
      else await this.succeed("bash", "-euc", commands);
    }
    await this.claimcheck("plan", "--since", "HEAD");
    commitAll(this.root);
    return this.deliver();
  }

  /** Kills the script after each of its writes, and runs it again until it is done. Gives the number of kills. */
  async runInterrupted(command: string) {
    const bin = join(this.root, ".git/bin");
    mkdirSync(bin, { recursive: true });
    writeFileSync(join(bin, "kubectl"), WRAPPER.replace("$PWD/writes", "$PWD/.git/writes"), { mode: 0o755 });
    const env = { PATH: `${bin}:${process.env.PATH}`, ON_WRITE: ".", AFTER_WRITE: INTERRUPT };
    for (let kills = 0; kills < 40; kills++) {
      const { status, stderr } = await this.run(["bash", "-c", `exec ${command} --yes`], env);
      expect(stderr).toBe("");
      if (status === 0) return kills;
    }
    throw new Error("the script never finishes");
  }
}

import { isDeepStrictEqual } from "node:util";
import { writeFiles } from "../../support/workspace";
import { temporaryFolder, type Cluster } from "../harness";
import { APPLIED, type Files } from "./files";
import { isHelm, type Unit } from "./repository";

const REFUSAL =
  /(?:PersistentVolumeClaims?|StatefulSet(?:\.apps)?) "([^"]+)" is (?:invalid|forbidden(?!: unable to create))/gi;
/** A release may delete its own Namespace, and then be installed again. */
const NO_NAMESPACE = /namespaces "[^"]+" not found|because it is being terminated/;
/** Helm can apply a hook over the claim that it has just deleted, and be refused or wait in vain. A user would run it again. */
const LOST_HOOK = /(?:upgrade hooks failed|failed p\w+-install): .*PersistentVolumeClaim/;
const PRUNED = ["core/v1/PersistentVolumeClaim", "core/v1/Namespace", "apps/v1/Deployment", "apps/v1/StatefulSet"];

/** Runs the real helm and kubectl. For a HelmRelease it runs the commands that stand for what Flux's controller does. */
export class Delivery {
  constructor(
    private readonly cluster: Cluster,
    private readonly files: Files,
  ) {}

  /** Takes a unit from one state to another, and gives the names of the objects whose update was refused. */
  async deliver(old: Unit | undefined, next: Unit | undefined): Promise<string[]> {
    if (next && !isHelm(next)) return this.apply(next);
    if (old && old.name !== next?.name) {
      await this.run(["helm", "uninstall", old.name]);
      await this.cluster.finishDeletions();
    }
    if (!next) return [];
    if (old?.name !== next.name) return this.helm("install", next);
    return isDeepStrictEqual(this.files.valuesOf(old), this.files.valuesOf(next)) ? [] : this.helm("upgrade", next);
  }

  private helm(action: string, unit: Unit) {
    const flags = ["--take-ownership", "--disable-openapi-validation", "--values=-", "--timeout=15s"];
    // A failed install keeps its name.
    if (action === "install") flags.push("--replace");
    return this.run(
      ["helm", action, unit.name, this.files.chartOf(unit), ...flags],
      unit,
      JSON.stringify(this.files.valuesOf(unit)),
    );
  }

  private apply(unit: Unit) {
    const source = unit.type === "kustomize" ? ["-k", unit.folder] : ["-R", "-f", unit.folder];
    const pruning = [
      "--prune",
      `--selector=${APPLIED}=${this.cluster.id}`,
      ...PRUNED.map((kind) => `--prune-allowlist=${kind}`),
    ];
    return this.run(["kubectl", "apply", ...source, ...pruning, "--validate=false", "--openapi-patch=false"], unit);
  }

  private async run(command: string[], unit?: Unit, input?: string, tries = 3): Promise<string[]> {
    const cwd = temporaryFolder();
    if (unit) writeFiles(cwd, this.files.of([unit]));
    const { status, stderr } = await this.cluster.run(command, { cwd, input });
    if (LOST_HOOK.test(stderr) && tries > 1) {
      await this.cluster.finishDeletions();
      return this.run(command, unit, input, tries - 1);
    }
    const refused = Array.from(stderr.matchAll(REFUSAL), ([, name]) => name);
    if (status !== 0 && refused.length === 0 && !NO_NAMESPACE.test(stderr))
      throw new Error(`${command.join(" ")}: ${stderr}`);
    return refused;
  }
}

import { Command, InvalidArgumentError, Option } from "commander";
import { join } from "node:path";
import { relative } from "node:path/posix";
import { fileOf } from "../source/origin";
import type { Claim } from "../kubernetes/storage";
import { printable } from "../editor/markdown";
import { planFiles, planMove } from "../procedures/move/procedure";
import { AmbiguousClaim, CannotPlan, NamesNeeded, NoSuchClaim } from "../procedures/move/refusal";
import type { MoveTarget } from "../procedures/move/request";
import { withConsequences } from "../procedures/move/trial";
import { fromNative } from "../host/paths";
import { writePlan } from "../host/plan-files";
import { analyse, type AnalysisOptions } from "./analyse";
import { configOption } from "./options";
import { HERE, UsageError } from "./terminal";

interface MoveOptions extends AnalysisOptions {
  readonly toNamespace?: string;
  readonly toNode?: string;
  readonly toClass?: string;
  readonly size?: string;
  readonly liveName?: ReadonlyMap<string, string>;
  readonly out: string;
}

export const moveCommand = new Command("move")
  .description("write a plan and a script that move a claim's volume safely")
  .argument("<claim>", "NAME, or NAMESPACE/NAME")
  .argument("[paths...]", "files or folders (default: the current folder)")
  .addOption(
    new Option("--to-namespace <namespace>", "move the claim to this namespace").conflicts(["toNode", "toClass"]),
  )
  .addOption(new Option("--to-node <node>", "re-point its pinned volume at this node").conflicts("toClass"))
  .option("--to-class <class>", "copy its data to a new volume of this class, which may be its present one")
  .addOption(
    new Option("--size <size>", "with --to-class, the new volume's size (default: the manifest's)").conflicts([
      "toNamespace",
      "toNode",
    ]),
  )
  .requiredOption("--out <folder>", "where to write README.md and move.sh")
  .option("--live-name <stand-in=name>", "the name in the cluster of what a chart names after its release", addName)
  .option("--since <ref>", "also look in this git revision, for a claim that has since been edited or deleted")
  .addOption(configOption())
  .action(move);

async function move(reference: string, paths: readonly string[], options: MoveOptions): Promise<void> {
  const target = targetOf(options);
  const { service, covers } = await analyse(paths, options);
  const isWanted = ({ site, value }: Claim) =>
    site.isLive === true || covers(site.folder) || covers(fileOf(value.origin));
  try {
    const draft = planMove(service.graph(), reference, target, { home: HERE, isWanted, liveNames: options.liveName });
    const request = await withConsequences(service, draft);
    writePlan(options.out, planFiles(request, relative(HERE, fromNative(options.out))));
    for (const { name, isNumbered, reason } of request.companions)
      console.log(printable(`Claim "${name}${isNumbered ? "-N" : ""}" goes along, since ${reason}.`));
    for (const { name, owner, outcome } of request.consequences?.bystanders ?? [])
      console.log(
        printable(`Claim "${name}"${owner && ` of ${owner}`} does not move, but the edits reach it: ${outcome}`),
      );
  } catch (error) {
    throw error instanceof CannotPlan ? new UsageError(error.message + hintFor(error, options)) : error;
  }
  console.log(
    `Read ${join(options.out, "README.md")}, then run ${join(options.out, "move.sh")}. No cluster was touched.`,
  );
}

function addName(pair: string, names: ReadonlyMap<string, string> | undefined): Map<string, string> {
  const [, standIn, name] = /^([^=]+)=(.+)$/.exec(pair) ?? [];
  if (standIn === undefined || name === undefined) throw new InvalidArgumentError("Expected STAND-IN=NAME.");
  return new Map(names).set(standIn, name);
}

function hintFor(refusal: CannotPlan, { since }: MoveOptions): string {
  if (refusal instanceof AmbiguousClaim) return ". Give NAMESPACE/NAME, or a narrower PATH";
  if (refusal instanceof NamesNeeded)
    return `. Add ${refusal.standIns.map((standIn) => `--live-name ${standIn}=NAME`).join(" ")}`;
  if (!(refusal instanceof NoSuchClaim)) return "";
  const committed = since === undefined ? " For one that has just left the manifests, add --since HEAD." : "";
  return `.${committed} Name a chart's claim as \`claimcheck graph\` shows it`;
}

function targetOf({ toNamespace, toNode, toClass, size }: MoveOptions): MoveTarget {
  if (toNamespace !== undefined) return { kind: "namespace", namespace: toNamespace };
  if (toNode !== undefined) return { kind: "node", node: toNode };
  if (toClass !== undefined) return { kind: "class", className: toClass, size };
  throw new UsageError("give --to-class, --to-namespace or --to-node");
}

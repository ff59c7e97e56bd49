import { Command, InvalidArgumentError } from "commander";
import { join } from "node:path";
import { fileOf } from "../source/origin";
import type { Claim } from "../kubernetes/storage";
import { repositoryOf } from "../files/paths";
import type { MoveTarget } from "../changes/moves";
import { planMove } from "../procedures/move/procedure";
import { AmbiguousClaim, CannotPlan, NamesNeeded, NoSuchClaim } from "../procedures/move/refusal";
import { destinationOf, type MoveRequest } from "../procedures/move/request";
import { completeMove } from "../procedures/move/trial";
import { disk } from "../host/disk";
import { resolveCommit } from "../host/git";
import { fromNative } from "../host/paths";
import { writePlan } from "../host/plan-files";
import { analyse, type AnalysisOptions } from "./analyse";
import { configOption } from "./options";
import { HERE, printable, UsageError } from "./terminal";

interface MoveOptions extends AnalysisOptions {
  readonly toName?: string;
  readonly toNamespace?: string;
  readonly toNode?: string;
  readonly toClass?: string;
  readonly size?: string;
  readonly liveName?: ReadonlyMap<string, string>;
  readonly out: string;
}

export const moveCommand = new Command("move")
  .description("write a guide, a script and a patch that rename, move or grow a claim safely")
  .argument("<claim>", "NAME, or NAMESPACE/NAME")
  .argument("[paths...]", "files or folders (default: the current folder)")
  .option("--to-name <name>", "bind its volume to a claim of this name")
  .option("--to-namespace <namespace>", "move the claim to this namespace")
  .option("--to-node <node>", "re-point its pinned volume at this node")
  .option("--to-class <class>", "copy its data to a new volume of this class, which may be its present one")
  .option("--size <size>", "grow a StatefulSet's claims to this size; with --to-class, the new volume's size")
  .requiredOption("--out <folder>", "where to write README.md, move.sh and edits.patch")
  .option("--live-name <stand-in=name>", "the name in the cluster of what a chart names after its release", addName)
  .option("--since <ref>", "the git revision that is live (default: HEAD)")
  .addOption(configOption())
  .action(move);

async function move(reference: string, paths: readonly string[], options: MoveOptions): Promise<void> {
  const target = targetOf(options);
  const repository = repositoryOf(fromNative(paths[0] ?? "."), disk);
  const since = options.since ?? (repository && (await headOf(repository)));
  const { service, covers } = await analyse(paths, { ...options, since, readsRepository: true });
  const isWanted = ({ site, value }: Claim) =>
    site.isLive === true || covers(site.folder) || covers(fileOf(value.origin));
  const home = repository ?? HERE;
  try {
    const moves = service.change?.moves;
    const draft = planMove(service.graph(), reference, target, {
      home,
      isWanted,
      moves,
      since,
      liveNames: options.liveName,
    });
    const planned = await completeMove(service, draft);
    writePlan(options.out, home, planned);
    for (const line of linesOf(planned.request)) console.log(printable(line));
  } catch (error) {
    throw error instanceof CannotPlan ? new UsageError(error.message + hintFor(error)) : error;
  }
  console.log(
    printable(`Follow ${join(options.out, "README.md")}, which says when to run move.sh. No cluster was touched.`),
  );
}

/** Nothing where there is no commit to compare with. */
function headOf(repository: string): Promise<string | undefined> {
  return resolveCommit(repository, "HEAD").then(
    () => "HEAD",
    () => undefined,
  );
}

function linesOf({ companions, consequences }: MoveRequest): string[] {
  const { bystanders = [], untried = [], failures = [] } = consequences ?? {};
  return [
    ...companions.map(
      ({ name, isNumbered, reason }) => `Claim "${name}${isNumbered ? "-N" : ""}" goes along, since ${reason}.`,
    ),
    ...bystanders.map(
      ({ name, owner, outcome }) =>
        `Claim "${name}"${owner && ` of ${owner}`} does not move, but the edits reach it: ${outcome}`,
    ),
    ...untried.map(({ file, change }) => `The patch leaves this to you, in ${file}: ${change}.`),
    ...failures.map((failure) => `The move does not cure this: ${failure}`),
  ];
}

function addName(pair: string, names: ReadonlyMap<string, string> | undefined): Map<string, string> {
  const [, standIn, name] = /^([^=]+)=(.+)$/.exec(pair) ?? [];
  if (standIn === undefined || name === undefined) throw new InvalidArgumentError("Expected STAND-IN=NAME.");
  return new Map(names).set(standIn, name);
}

function hintFor(refusal: CannotPlan): string {
  if (refusal instanceof AmbiguousClaim) return ". Give NAMESPACE/NAME, or a narrower PATH";
  if (refusal instanceof NamesNeeded)
    return `. Add ${refusal.standIns.map((standIn) => `--live-name ${standIn}=NAME`).join(" ")}`;
  if (!(refusal instanceof NoSuchClaim)) return "";
  return ". For one that an earlier commit had, add --since REF. Name a chart's claim as `claimcheck graph` shows it";
}

function targetOf({ toName, toNamespace, toNode, toClass, size }: MoveOptions): MoveTarget {
  const target = { name: toName, namespace: toNamespace, node: toNode, className: toClass, size };
  if (destinationOf(target) === "")
    throw new UsageError("give --to-name, --to-class, --size, --to-namespace or --to-node");
  return target;
}

import { join } from "node:path/posix";
import { markdownCode as code, markdownText } from "../../editor/markdown";
import { shellWord } from "./quoting";
import { wordingFor } from "./readme-kinds";
import { destinationOf, type ManifestEdit, type MoveRequest, type WorkloadName } from "./request";

/** The text of the README.md that goes beside move.sh. */
export function moveReadme(request: MoveRequest, folder: string): string {
  const sections = [introduction, harm, company, preparation, running, steps, followUp, recovery];
  return sections.flatMap((section) => section(request, folder)).join("\n\n") + "\n";
}

function introduction({ claim, namespace, target }: MoveRequest, folder: string): string[] {
  return [
    `# Move claim ${code(claim)} to ${target.kind} ${code(destinationOf(target))}`,
    `No cluster has been touched. The script that makes the move is [move.sh](move.sh), beside this guide in ${code(folder || ".")}.`,
    wordingFor(target).summary,
    namespace === undefined
      ? "The manifests name no namespace for the claim. The commands here use that of your kubectl context; add `--namespace NAME` to choose another."
      : `The claim is now in namespace ${code(namespace)}.`,
  ];
}

function harm({ consequences, target }: MoveRequest): string[] {
  const list = (consequences?.bystanders ?? []).map(
    ({ name, owner, outcome }) => `- ${code(name)}${owner && `, of ${markdownText(owner)}`}: ${markdownText(outcome)}`,
  );
  if (list.length === 0) return [];
  return [
    "## First: the edits reach other claims",
    "The edits under [Afterwards](#afterwards) also reach these claims, and **the script does not move them**:",
    list.join("\n"),
    `**Do not begin while one of these holds data that you need.** ${wordingFor(target).sparing} Check that change with \`claimcheck plan\`, merge it by itself, and plan this move again.`,
  ];
}

function company({ companions, doubts, target }: MoveRequest): string[] {
  const list = companions.map(
    ({ name, isNumbered, reason }) => `- ${code(isNumbered ? `${name}-N` : name)}: ${markdownText(reason)}`,
  );
  const known = list.length > 0 ? [wordingFor(target).whyCompanions, list.join("\n")] : [];
  const unknown =
    doubts.length > 0
      ? [
          `**The manifests may not show every claim that has to go along**, since ${markdownText(doubts.join(", and "))}. A chart or an operator can own more. So if the namespace has other claims, the script lists them and stops. Give \`--also NAME\` for each that must go along, and \`--leave-others\` once you know that the rest stay.`,
        ]
      : [];
  return known.length + unknown.length > 0 ? ["## What goes along", ...known, ...unknown] : [];
}

function preparation(request: MoveRequest): string[] {
  const { target } = request;
  return [
    "## Before you start",
    "**Back up the data.** The script saves the Kubernetes objects, not what is on the volume.",
    "**Suspend whatever applies these manifests**, such as Flux or Argo CD, and any autoscaler or operator that would restart the pods. It could re-create the old claim, set the reclaim policy back, or prune the new claim.",
    ...standIns(request),
    ...scalingHazard(request),
    "**Stop every pod that uses a claim that moves**, and delete finished ones, which also hold it. Note the replica counts first.",
    ...stopping(request),
    ...wordingFor(target).preparation,
  ];
}

function stopping(request: MoveRequest): string[] {
  const { workloads, mentions = [], target } = request;
  if (workloads.length + mentions.length === 0)
    return ["No workload in the manifests mounts it. The script checks the live pods."];
  const follow = target.kind === "namespace" ? " Each must move to the new namespace too, with its other claims." : "";
  return [
    ...(workloads.length > 0 ? [shellBlock(workloads.map((workload) => stopCommand(request, workload)))] : []),
    ...(mentions.length > 0
      ? [
          `Claimcheck cannot see the pods of these, so find and stop them yourself.${follow}`,
          mentions.map((mention) => `- ${markdownText(mention)}`).join("\n"),
        ]
      : []),
  ];
}

function standIns({ workloads }: MoveRequest): string[] {
  const madeUp = workloads.filter(({ isMadeUp }) => isMadeUp);
  if (madeUp.length === 0) return [];
  const names = madeUp.map((workload) => `${code(nameOf(workload))} for ${markdownText(`the ${workload.kind}`)}`);
  return [
    `**Look up the workloads' names.** The chart names them after its release, so the commands below say ${names.join(", and ")}. Put the real name in its place.`,
  ];
}

/** No object can have a name in capitals, so a command that is pasted unchanged does nothing. */
const nameOf = ({ name, isMadeUp }: WorkloadName) => (isMadeUp ? name.toUpperCase() : name);

function scalingHazard(request: MoveRequest): string[] {
  const sets = request.workloads.filter(({ kind }) => kind === "StatefulSet");
  if (sets.length === 0) return [];
  const policy = "--output 'jsonpath={.spec.persistentVolumeClaimRetentionPolicy}'";
  return [
    "**Check that stopping the StatefulSet keeps its claims.** With `whenScaled: Delete`, scaling down deletes them, and with `whenDeleted: Delete`, deleting the StatefulSet does. Change either to `Retain` first.",
    shellBlock(sets.map((set) => `${kubectl(request, "get", `statefulset/${nameOf(set)}`)} ${policy}`)),
  ];
}

function stopCommand(request: MoveRequest, workload: WorkloadName): string {
  const { kind } = workload;
  const object = `${kind.toLowerCase()}/${nameOf(workload)}`;
  switch (kind) {
    case "CronJob":
      return `${kubectl(request, "patch", object)} --patch '{"spec":{"suspend":true}}' # then delete its Jobs`;
    case "DaemonSet":
    case "Job":
    case "Pod":
      return kubectl(request, "delete", object);
    default:
      return `${kubectl(request, "scale", object)} --replicas 0`;
  }
}

function running(_: MoveRequest, folder: string): string[] {
  return [
    "## Run it",
    shellBlock([`bash ${shellWord(join(folder, "move.sh").replace(/^-/, "./-"))}`]),
    "It needs bash, kubectl and the right to edit PersistentVolumes. It shows the context and asks before it changes anything, unless you give `--yes`. `--help` lists the other options.",
  ];
}

function steps({ target }: MoveRequest): string[] {
  const list = [
    "**Check** that each claim is Bound, that no pod uses it and that the target is free. If not, stop with the cause, before any is touched.",
    "**Save** the live claim and volume under `state/`, and record the move in `claimcheck/move*` annotations on the volume, so that a later run can pick it up.",
    "**Set the reclaim policy to Retain.** With Delete, deleting the claim would destroy the disk.",
    ...wordingFor(target).steps,
  ];
  return ["## What the script does", list.map((step, index) => `${index + 1}. ${step}`).join("\n")];
}

function followUp(request: MoveRequest): string[] {
  const { manifests, target, doubts, replacedSet } = request;
  const edits = manifests.map((edit) => `- ${code(placeOf(edit))}: ${markdownText(edit.change)}`);
  return [
    "## Afterwards",
    ...(edits.length > 0
      ? ["Change these manifests before anything applies them again:", edits.join("\n")]
      : ["Claimcheck found no manifest that must change."]),
    ...unplanned(request),
    review(request),
    ...(doubts.length > 0
      ? [
          "**See what is left in the old namespace before you apply.** If the build holds the Namespace object, the edit renames it, and pruning the old one deletes every claim in it, whoever owns it. Keep that Namespace in your manifests while this lists any:",
          shellBlock([kubectl(request, "get", "persistentvolumeclaims")]),
        ]
      : []),
    ...(replacedSet
      ? [
          "**Delete the StatefulSet before you apply**, since the API server refuses any change to its claim templates. `--cascade=orphan` keeps its claims.",
          shellBlock([`${kubectl(request, "delete", `statefulset/${nameOf(replacedSet)}`)} --cascade=orphan`]),
        ]
      : []),
    wordingFor(target).restart,
  ];
}

/** What the plan of the edits could not show. */
function unplanned({ consequences }: MoveRequest): string[] {
  const { untried = [], notCompared = [] } = consequences ?? {};
  const places = [...new Set(untried.map(placeOf))].map((place) => code(place));
  return [
    ...(places.length > 0
      ? [
          `**Claimcheck could not try the ${places.length > 1 ? "edits" : "edit"} at ${places.join(", ")}**, so it does not know what else would change.`,
        ]
      : []),
    ...(notCompared.length > 0
      ? [
          "**The edits change these too, which could not be read.** Find out whether they have claims before you apply:",
          notCompared.map((part) => `- ${markdownText(part)}`).join("\n"),
        ]
      : []),
  ];
}

const placeOf = ({ file, line }: ManifestEdit) => (line === undefined ? file : `${file}:${line}`);

function review({ target }: MoveRequest): string {
  const names =
    target.kind === "namespace"
      ? ` Each must be created in ${code(target.namespace)} under the name that it has now. If one gets another name, as from a template that uses the namespace, the pods would start on an empty volume: fix that first.`
      : "";
  return `**Review the edits with \`claimcheck plan --since HEAD\`.** It cannot see that the move was made, so it may fail on the claims that moved, here and in CI. Once the script is done, approve those with \`--allow\`, and no others.${names}`;
}

function recovery({ target }: MoveRequest): string[] {
  const cases = [
    "**It was interrupted, or gave up waiting.** Fix the cause and run it again: it goes on from where it stopped. The policy stays Retain until the end. Do not remove a finalizer to hurry it.",
    "**The context has changed.** While `state/unfinished` exists, the script refuses any other cluster or namespace.",
    "**Something re-created the claim.** The script never deletes a claim other than the one that it began with. If the newcomer is in the way, it stops and says so.",
    ...wordingFor(target).recovery,
  ];
  return ["## If something goes wrong", cases.map((text) => `- ${text}`).join("\n")];
}

function kubectl({ namespace }: MoveRequest, verb: string, object: string): string {
  const scope = namespace === undefined ? "" : ` --namespace ${shellWord(namespace)}`;
  return `kubectl ${verb} ${shellWord(object)}${scope}`;
}

function shellBlock(commands: readonly string[]): string {
  return ["```sh", ...commands, "```"].join("\n");
}

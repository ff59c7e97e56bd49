import { join } from "node:path/posix";
import { listed } from "../../source/wording";
import { markdownCode as code, markdownText } from "../../editor/markdown";
import { resuming, stopping, suspending } from "./guide-cluster";
import { kubectl, shellBlock, shellWord } from "./quoting";
import { destinationOf, kindOf, type ManifestEdit, type MoveRequest } from "./request";
import { procedureOf } from "./steps";
import type { Procedure } from "./steps/step";

/** The text of the README.md that goes beside move.sh. `folder` is where they are, from the repository's root. */
export function moveGuide(request: MoveRequest, folder: string): string {
  const procedure = procedureOf(request);
  const pathOf = (name: string) => shellWord(join(folder, name).replace(/^-/, "./-"));
  const stages = Object.entries({
    "Back up the data": ["The script saves the Kubernetes objects, not what is on the volume."],
    "Prepare the change, and do not merge it yet": editing(request, pathOf("edits.patch")),
    "Suspend what applies the manifests": suspending(request),
    "Stop the pods": procedure.needsPodsStopped ? stopping(request) : [],
    "Run the script": running(procedure, pathOf("move.sh")),
    "Merge the change, and apply it": [...leftovers(request), ...resuming(request, procedure)],
    "Check the data": aftercare(request, procedure),
  }).filter(([, paragraphs]) => paragraphs.length > 0);
  const parts = [
    ...introduction(request, procedure, folder),
    ...harm(request, procedure),
    ...company(request, procedure),
    ...stages.flatMap(([title, paragraphs], index) => [`## ${index + 1}. ${title}`, ...paragraphs]),
    ...recovery(procedure),
  ];
  return `${parts.join("\n\n")}\n`;
}

const bullets = (items: readonly string[]) => items.map((item) => `- ${item}`).join("\n");

/** Nothing where there are no items. */
const listOf = (lead: string, items: readonly string[]) => (items.length > 0 ? [lead, bullets(items)] : []);

function titleOf(claim: string, target: MoveRequest["target"]): string {
  const rest = markdownText(destinationOf({ ...target, name: undefined }));
  if (target.name === undefined)
    return `${kindOf(target) === "grow" ? "Grow" : "Move"} claim ${code(claim)} to ${rest}`;
  return `Rename claim ${code(claim)} to ${code(target.name)}${rest && `, and move it to ${rest}`}`;
}

function introduction(
  { claim, namespace, target, delivery }: MoveRequest,
  { summary }: Procedure,
  folder: string,
): string[] {
  const { clusters = [] } = delivery ?? {};
  return [
    `# ${titleOf(claim, target)}`,
    `No cluster has been touched. The script is [move.sh](move.sh), beside this guide in ${code(folder || ".")}. Take the steps in order, and run the commands at the repository's root.`,
    summary,
    namespace === undefined
      ? "The manifests name no namespace for the claim. The commands here use that of your kubectl context; add `--namespace NAME` to choose another."
      : `The claim is now in namespace ${code(namespace)}.`,
    ...(clusters.length > 1
      ? [
          `**These manifests go to clusters ${markdownText(listed(clusters, clusters.length))}.** Suspend, stop and run the script in each of them before you merge.`,
        ]
      : []),
  ];
}

function harm({ consequences }: MoveRequest, { sparing }: Procedure): string[] {
  const { bystanders = [] } = consequences ?? {};
  const list = bystanders.map(
    ({ name, owner, outcome }) => `${code(name)}${owner && `, of ${markdownText(owner)}`}: ${markdownText(outcome)}`,
  );
  if (list.length === 0) return [];
  const danger = bystanders.every(({ hasMove }) => hasMove)
    ? "**Each needs a move of its own, or else must stay as it is.**"
    : "**Do not begin while one of these holds data that you need.**";
  return [
    "## First: the edits reach other claims",
    ...listOf("The manifest edits also reach these claims, and **the script does not move them**:", list),
    `${danger} ${sparing} Check that change with \`claimcheck plan\`, merge it by itself, and plan this move again.`,
    "Where one is meant to move too, **apply this patch before you plan that move**, since both patches edit `.claimcheck.yaml`. `claimcheck plan` then gives its command. Run every script before you merge.",
  ];
}

function company({ companions, arrivals = [], doubts }: MoveRequest, { whyCompanions }: Procedure): string[] {
  const list = companions.map(({ name, isNumbered, reason }) => {
    const newName = arrivals.find((one) => one.name === name)?.newName;
    const shown = (text: string) => code(isNumbered ? `${text}-N` : text);
    return `${shown(name)}${newName === undefined ? "" : `, which becomes ${shown(newName)}`}: ${markdownText(reason)}`;
  });
  const unknown =
    doubts.length > 0
      ? [
          `**The manifests may not show every claim that has to go along**, since ${markdownText(doubts.join(", and "))}. A chart or an operator can own more. So if the namespace has other claims, the script lists them and stops. Give \`--also NAME\` for each that must go along, and \`--leave-others\` once you know that the rest stay.`,
        ]
      : [];
  return list.length + unknown.length > 0 ? ["## What goes along", ...listOf(whyCompanions, list), ...unknown] : [];
}

const placeOf = ({ file, line }: ManifestEdit) => (line === undefined ? file : `${file}:${line}`);

function editing({ manifests, consequences, target, since = "HEAD" }: MoveRequest, patch: string): string[] {
  const { untried = [], notCompared = [], approved = [], failures = [], hasPatch = false } = consequences ?? {};
  const lineOf = (edit: ManifestEdit) => `${code(placeOf(edit))}: ${markdownText(edit.change)}`;
  const patched = [
    ...manifests.filter((edit) => !untried.includes(edit)).map(lineOf),
    ...(approved.length > 0
      ? [
          `\`.claimcheck.yaml\`: approve what the plan says of ${approved.map(code).join(", ")}, since it cannot see the move`,
        ]
      : []),
  ];
  if (patched.length + untried.length + failures.length + notCompared.length === 0) return [];
  const names =
    target.namespace !== undefined && target.name === undefined
      ? ` Each claim must be created in ${code(target.namespace)} under the name that it has now. Under another, as from a template that uses the namespace, the pods would start on an empty volume.`
      : "";
  return [
    "Work on a branch. **Merged before the script has run, this change can destroy the data**, and the approval lets it pass.",
    ...(hasPatch ? [shellBlock([`git apply ${patch}`])] : []),
    ...listOf("[edits.patch](edits.patch) makes these edits:", patched),
    ...listOf(
      "**Make these edits yourself.** Claimcheck could not try them, so it does not know what else they change. Approve the claims that move, and no others:",
      untried.map(lineOf),
    ),
    ...listOf(
      "**The edits change these too, which could not be read.** Find out whether they have claims:",
      notCompared.map(markdownText),
    ),
    ...listOf("**The move does not cure these.** Settle them before you go on:", failures.map(markdownText)),
    `Check the result with ${code(`claimcheck plan --since ${shellWord(since)}`)}, and have it reviewed now, so that nothing waits for a review later.${names}`,
  ];
}

function running({ preparation, checks, rounds }: Procedure, script: string): string[] {
  const steps = rounds.flatMap((round) => round.steps);
  return [
    ...preparation,
    shellBlock([`bash ${script}`]),
    `It needs bash, kubectl and the right to edit PersistentVolumes. \`--help\` lists its options. It first checks that ${checks}. It shows the context, and asks before it changes anything, unless you give \`--yes\`. Then it takes these steps:`,
    steps.map(({ title, explanation }, index) => `${index + 1}. **${title}.** ${explanation}`).join("\n"),
  ];
}

function leftovers(request: MoveRequest): string[] {
  if (request.doubts.length === 0) return [];
  return [
    "**First see what is left in the old namespace.** If the build holds the Namespace object, the edit renames it, and pruning the old one deletes every claim in it, whoever owns it. Keep that Namespace in your manifests while this lists any:",
    shellBlock([kubectl(request, "get", "persistentvolumeclaims")]),
  ];
}

function aftercare({ delivery, consequences }: MoveRequest, procedure: Procedure): string[] {
  const undersized = (consequences?.undersized ?? []).map(
    ({ name, size, wanted }) =>
      `${code(name)} has ${markdownText(size)}, and its template asks for ${markdownText(wanted)}`,
  );
  return [
    "Make sure that the app runs, and has its data.",
    ...listOf(
      "**These claims keep their old size**, since a template does not change a claim that exists. Raise the request of each with `kubectl edit persistentvolumeclaim`:",
      undersized,
    ),
    ...(delivery?.mayBeRolledBack
      ? [
          "**The script leaves each volume as Retain**, since Helm deletes a claim that is new to a release when it undoes a failed upgrade or install. Once the release is healthy, set back the policy that the script named, with `kubectl edit persistentvolume`, or in its manifest if it has one. Do not roll back to a revision from before the move.",
        ]
      : []),
    ...procedure.aftercare,
  ];
}

function recovery(procedure: Procedure): string[] {
  return listOf("## If something goes wrong", [
    "**The script was interrupted, or gave up waiting.** Fix the cause and run it again: it goes on from where it stopped. The policy stays Retain until the end. Do not remove a finalizer to hurry it.",
    "**The context has changed.** While `state/unfinished` exists, the script refuses any other cluster or namespace.",
    "**Something re-created the claim.** The script never deletes a claim other than the one that it began with. If the newcomer is in the way, it stops and says so.",
    ...procedure.recovery,
  ]);
}

import type { Controls } from "../../builds/controls";
import { markdownCode as code, markdownText } from "../../editor/markdown";
import { kubectl, shellBlock, shellWord } from "./quoting";
import type { MoveRequest, WorkloadName } from "./request";
import type { Procedure } from "./steps/step";

// The parts of a guide in which a person acts on the cluster, before and after the script.

function blockOf(request: MoveRequest, ...parts: ("suspend" | "refresh" | "resume")[]): string[] {
  const controllers = request.delivery?.controllers ?? [];
  const commands = parts.flatMap((part) => controllers.flatMap((one) => one[part]));
  const lines = new Set(commands.map((words) => words.map(shellWord).join(" ")));
  return lines.size > 0 ? [shellBlock([...lines])] : [];
}

const notesOf = (request: MoveRequest, noteOf: (controls: Controls) => string | undefined) =>
  [...new Set(request.delivery?.controllers.flatMap((one) => noteOf(one) ?? []))].map(markdownText);

export function suspending(request: MoveRequest): string[] {
  const commands = blockOf(request, "suspend");
  const danger = "It could bring back the old objects, set the reclaim policy back, or prune the new claim.";
  return [
    ...notesOf(request, ({ beforeSuspending }) => beforeSuspending),
    commands.length > 0
      ? `Nothing may apply the old manifests from now on. ${danger} The outermost controller comes first, since it would resume the others.`
      : `Let no pipeline, controller or person apply or upgrade the app from now on. ${danger}`,
    ...commands,
  ];
}

export function stopping(request: MoveRequest): string[] {
  const { workloads, mentions = [], target } = request;
  if (workloads.length + mentions.length === 0)
    return ["No workload in the manifests mounts the claim. The script checks the live pods, finished ones too."];
  const madeUp = workloads.filter(({ isMadeUp }) => isMadeUp);
  const names = madeUp.map((workload) => `${code(nameOf(workload))} for ${markdownText(`the ${workload.kind}`)}`);
  const follow =
    target.namespace === undefined ? "" : " Each must move to the new namespace too, with its other claims.";
  return [
    ...(madeUp.length > 0
      ? [
          `**Look up the workloads' names.** The chart names them after its release, so the commands say ${names.join(", and ")}. Put the real name in its place.`,
        ]
      : []),
    ...(workloads.length > 0
      ? [
          "Delete the workloads. The next apply makes them again, with their own number of pods, and runs a Job again. Scaling them to 0 would leave Helm 4 with a conflict.",
          ...(workloads.some(({ kind }) => kind === "StatefulSet")
            ? [
                "**A StatefulSet needs `--cascade=orphan`.** Without it, a `persistentVolumeClaimRetentionPolicy` of Delete takes its claims along.",
              ]
            : []),
          shellBlock(workloads.flatMap((workload) => stopCommands(request, workload))),
        ]
      : []),
    ...(mentions.length > 0
      ? [
          `Claimcheck cannot see the pods of these, so find and stop them yourself.${follow}`,
          mentions.map((mention) => `- ${markdownText(mention)}`).join("\n"),
        ]
      : []),
  ];
}

/** No object can have a name in capitals, so a command that is pasted unchanged does nothing. */
const nameOf = ({ name, isMadeUp }: WorkloadName) => (isMadeUp ? name.toUpperCase() : name);

function stopCommands(request: MoveRequest, workload: WorkloadName): string[] {
  const deletion = `${kubectl(request, "delete", `${workload.kind.toLowerCase()}/${nameOf(workload)}`)} --ignore-not-found`;
  if (workload.kind !== "StatefulSet") return [`${deletion} --cascade=foreground`];
  const pods = `${kubectl(request, "get", "pods")} --output name | grep -Ex ${shellWord(`pod/${nameOf(workload)}-[0-9]+`)}`;
  return [`${deletion} --cascade=orphan`, `${pods} | xargs -r ${kubectl(request, "delete", "")}`];
}

export function resuming(request: MoveRequest, { needsPodsStopped }: Procedure): string[] {
  const commands = blockOf(request, "refresh", "resume");
  const result = needsPodsStopped ? "That starts the workloads again." : "No pod restarts.";
  return [
    commands.length > 0
      ? `Once the script says that it is done, merge. Only then run these, which fetch the merged commit before anything is resumed. ${result}`
      : `Once the script says that it is done, merge, and apply or upgrade as you always do. ${result}`,
    ...commands,
    ...notesOf(request, ({ afterResuming }) => afterResuming),
    ...(request.delivery?.isReleaseUnknown
      ? ["If Helm says that the claim exists and cannot be imported, give that upgrade `--take-ownership`."]
      : []),
  ];
}

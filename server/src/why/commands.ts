import type { Evidence } from "./evidence/evidence";
import type { Words } from "./names";

// The commands that tell causes apart. None changes anything.

export type Command = (words: Words) => string;

const scope = ({ inNamespace }: Words) => inNamespace || " -A";

export const dump = (words: Words): string =>
  `kubectl get pods,pvc,pv,sc,nodes,volumeattachments,events${scope(words)} -o yaml | claimcheck why -`;

export const describeClaims = (words: Words): string => `kubectl describe pvc${scope(words)} | claimcheck why -`;

const describeAll = (words: Words): string => `kubectl describe pods,pv,nodes${scope(words)}`;

export const compareVolumes = (words: Words): string => `kubectl get pvc,pv,sc${scope(words)} -o wide`;

export const comparePlaces = (words: Words): string => `kubectl get nodes,pods${scope(words)} -o wide --show-labels`;

export const listBudgets = (words: Words): string => `kubectl get poddisruptionbudgets${scope(words)}`;

export const showLive = ({ object, inNamespace }: Words): string => `kubectl get ${object}${inNamespace} -o yaml`;

export const describePod = ({ pod, inNamespace }: Words): string => `kubectl describe pod ${pod}${inNamespace}`;

/** What each command prints, and no other. */
const PRINTS = new Map<Command, readonly RegExp[]>([
  [
    dump,
    [
      /^[ -]*"?kind"?: "?(?:Node|PersistentVolume)"?,?$/m,
      /^[ -]*"?kind"?: "?(?:Pod|PersistentVolumeClaim|Event)"?,?$/m,
    ],
  ],
  [describeClaims, [/^(?:Used|Mounted) By:/m]],
  [describePod, [/^Containers:/m]],
  [describeAll, [/^Containers:/m, /^Roles:/m]],
  [compareVolumes, [/STATUS +VOLUME +CAPACITY/, /PROVISIONER +RECLAIMPOLICY/]],
  [comparePlaces, [/STATUS +ROLES .*LABELS/, /NOMINATED NODE/]],
  [showLive, [/^ {2}resourceVersion: /m]],
  [listBudgets, [/ALLOWED DISRUPTIONS/]],
]);

export const isGiven = (command: Command, { text, listsEveryNode }: Evidence): boolean =>
  (command === dump && listsEveryNode) || (PRINTS.get(command)?.every((sign) => sign.test(text)) ?? false);

/** The symptom's own command, or else a broader one. Nobody is sent for what they have just given. */
export function nextCommand(own: Command, words: Words, evidence: Evidence): string | undefined {
  return [own, dump, describeAll].find((command) => !isGiven(command, evidence))?.(words);
}

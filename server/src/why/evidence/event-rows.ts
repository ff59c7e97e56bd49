import type { Message, Reference } from "../../live/live-cluster";
import type { Evidence } from "./evidence";
import { kindSpelled } from "./kinds";

/** `kubectl get events` and `kubectl events`, with or without the namespace. */
const LISTED =
  /^\s*(?:(?<namespace>[a-z\d-]+)\s+)?(?:\d\w*|<\w+>)(?: \(x(?<count>\d+) over \w+\))?\s+(?:Normal|Warning)\s+(?<reason>\w+)\s+(?<kind>[\w.]+)\/(?<name>\S+)\s+(?<text>.*)/;
/** The end of `kubectl describe`. */
const DESCRIBED =
  /^\s*(?:Normal|Warning)\s+(?<reason>\w+)\s+(?:\d\w*|<\w+>)(?: \(x(?<count>\d+) over \S+\))?\s+\S+\s+(?<text>.*)/;

/** Reads the rows of a table of events, and gives back the other lines. `described` is whose events they are. */
export function readEventRows(text: string, evidence: Evidence, described?: Reference): string {
  const rows: Message[] = [];
  const rest: string[] = [];
  let isInTable = false;
  for (const line of text.split("\n")) {
    const {
      namespace,
      reason,
      kind,
      name,
      count,
      text: message,
    } = (LISTED.exec(line) ?? DESCRIBED.exec(line))?.groups ?? {};
    const last = rows.at(-1);
    if (message !== undefined) {
      const about = kind === undefined ? described : { kind: kindSpelled(kind) ?? kind, name, namespace };
      rows.push({ text: message, reason, about, count: count === undefined ? undefined : Number(count) });
      isInTable = true;
    } else if (isInTable && last && line !== "") {
      // A long message was wrapped.
      rows[rows.length - 1] = { ...last, text: `${last.text} ${line.trim()}` };
    } else {
      rest.push(line);
      isInTable = false;
    }
  }
  const scheduled = scheduledPodIn(rows);
  for (const row of rows) evidence.messages.push({ ...row, about: row.about ?? scheduled });
  return rest.join("\n");
}

/** Events that were copied without their heading still name their pod, once it has a node. */
function scheduledPodIn(rows: readonly Message[]): Reference | undefined {
  const pods = new Set(rows.flatMap(({ text }) => /Successfully assigned (\S+\/\S+) to /.exec(text)?.[1] ?? []));
  const [namespace, name] = [...pods][0]?.split("/") ?? [];
  return pods.size === 1 ? { kind: "Pod", name, namespace } : undefined;
}

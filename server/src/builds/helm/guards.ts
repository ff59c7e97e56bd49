import type { SourceText } from "../../source/text";
import { actionsIn } from "./actions";

const API = /"([a-z][\w.-]*\/v\d\w*(?:\/[A-Z]\w*)?)"/g;

/** The APIs that templates may ask `.Capabilities` about. Helm's defaults hold Kubernetes' groups, but none of their kinds. */
export function apisAskedIn(templates: readonly SourceText[]): string[] {
  const asking = templates.flatMap(({ text }) => text.match(/^.*apiVersions.*$/gim) ?? []);
  const apis = asking.flatMap((line) => Array.from(line.matchAll(API), ([, api = ""]) => api));
  // A version that Kubernetes has dropped is served nowhere.
  const isDropped = (api: string) => /^(?:\w+|networking\.k8s\.io)\/v\d+(?:alpha|beta)/.test(api);
  return [...new Set(apis)].filter((api) => !isDropped(api)).sort();
}

const ASKS_CLUSTER = /\.Release\.(?:IsInstall|IsUpgrade|Revision)\b|\blookup\s+"v1"\s+"PersistentVolumeClaim"/;

/**
 * What decides whether a template prints its claims, if that differs between an install and an upgrade. `helm template`
 * shows only the install, and an upgrade deletes a claim that is no longer printed.
 */
export function guardOfClaimsIn({ text }: SourceText): string | undefined {
  if (!ASKS_CLUSTER.test(text)) return undefined;
  const guards = Array.from(text.matchAll(/^kind: *["']?PersistentVolumeClaim\b/gm), ({ index }) =>
    guardAtEndOf(text.slice(0, index)),
  );
  return guards.includes(undefined) ? undefined : guards[0];
}

function guardAtEndOf(text: string): string | undefined {
  const open: (string | undefined)[] = [];
  const variables = new Map<string, string | undefined>();
  for (const { code } of actionsIn(text)) {
    const isEither = code.includes(".IsInstall") && code.includes(".IsUpgrade");
    const inherited = code.match(/\$\w+/g)?.map((name) => variables.get(name));
    const guard = isEither ? undefined : (ASKS_CLUSTER.exec(code)?.[0] ?? inherited?.find(Boolean));
    const assigned = /^(\$\w+)\s*:?=/.exec(code)?.[1];
    if (assigned) variables.set(assigned, guard);
    else if (/^(if|with|range|define|block)\b/.test(code)) open.push(guard);
    else if (/^else\b/.test(code)) open.push(open.pop() ?? guard);
    else if (code === "end") open.pop();
  }
  return open.find(Boolean);
}

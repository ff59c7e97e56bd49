import type { Value } from "../source/value";
import { capitalised, countOf } from "../source/wording";
import type { KubeObject } from "../kubernetes/object";
import { formatBytes, parseQuantity } from "../kubernetes/quantity";
import type { Graph } from "../graph/graph";
import { classOf } from "../storage/classes";
import { claimsUnder, type CountedClaim } from "../storage/quotas";
import { claim } from "./examples";
import { note } from "./notes";
import type { Report, Rule } from "./rule";

const within = (most: string) => [
  { apiVersion: "v1", kind: "ResourceQuota", metadata: { name: "team" }, spec: { hard: { "requests.storage": most } } },
  claim("data", { size: "8Gi" }),
  claim("uploads", { size: "4Gi" }),
];

export const quotaExceeded: Rule = {
  id: "quota-exceeded",
  severity: "error",
  faults: ["over-quota"],
  summary: "The claims of a namespace ask for more than its ResourceQuota or LimitRange allows.",
  symptom:
    "The claim is refused: `is forbidden: exceeded quota`, or `maximum storage usage per PersistentVolumeClaim`. For a StatefulSet " +
    "that shows only in its events, and the pod is never made.",
  cause:
    "A ResourceQuota limits the sum of the requests and the number of claims, in all or for one class. A LimitRange limits each " +
    "claim. Each replica of a StatefulSet has claims of its own.",
  limits:
    "It counts the claims of the quota's own build or folder, and of its namespace in a known cluster. It cannot see claims that no " +
    "manifest has, such as those that a StatefulSet has left behind. A quota with a scope is not judged. Claims that were made before " +
    "the quota stay, but cannot grow or be made again.",
  example: { bad: within("10Gi"), good: within("20Gi") },
  fixes: [],
  check: {
    *object(graph, object) {
      if (object.kind === "ResourceQuota") yield* overQuota(graph, object);
      if (object.kind === "LimitRange") yield* outOfRange(graph, object);
    },
  },
};

const OF_CLAIMS = /^(?:(.+)\.storageclass\.storage\.k8s\.io\/|count\/)?(requests\.storage|persistentvolumeclaims)$/;

const amountOf = (value: Value | undefined) => parseQuantity(value?.string ?? "");

function* overQuota(graph: Graph, quota: KubeObject): Iterable<Report> {
  if (quota.spec("scopes") ?? quota.spec("scopeSelector")) return;
  let all: CountedClaim[] | undefined;
  for (const [key, limit] of quota.spec("hard")?.entries ?? []) {
    const [, className, resource] = OF_CLAIMS.exec(key) ?? [];
    const most = amountOf(limit);
    if (resource === undefined || most === undefined) continue;
    const isSize = resource === "requests.storage";
    const shareOf = ({ claim: { bytes = 0 }, count }: CountedClaim) => count * (isSize ? bytes : 1);
    const counted = (all ??= claimsUnder(graph, quota))
      .filter((one) => className === undefined || classOf(graph, one.claim).name === className)
      .sort((a, b) => shareOf(b) - shareOf(a));
    const total = counted.reduce((sum, one) => sum + shareOf(one), 0);
    if (total <= most) continue;
    yield {
      at: limit,
      about: key,
      message:
        `The API server will refuse a claim with "exceeded quota". The manifests ask for ${isSize ? formatBytes(total) : countOf(total, "claim")}` +
        `${className ? ` of class "${className}"` : ""}, but ${quota.title} allows ${limit.text ?? ""}. Raise the quota, or ask for less.`,
      prediction: { others: counted.map((one) => one.claim) },
      notes: counted
        .slice(0, 10)
        .map(({ claim: { size, title }, count }) =>
          note(size, `${capitalised(title)} asks for this${count > 1 ? `, ${count} times` : ""}`),
        ),
    };
  }
}

function* outOfRange(graph: Graph, range: KubeObject): Iterable<Report> {
  for (const limits of range.spec("limits")?.items ?? []) {
    if (limits.get("type")?.text !== "PersistentVolumeClaim") continue;
    for (const { claim: subject } of claimsUnder(graph, range)) {
      const { size, bytes = NaN } = subject;
      const max = limits.get("max", "storage");
      const min = limits.get("min", "storage");
      const broken = bytes > (amountOf(max) ?? NaN) ? max : bytes < (amountOf(min) ?? NaN) ? min : undefined;
      if (!broken || !size) continue;
      yield {
        at: size,
        within: subject.owner ?? subject,
        about: subject.title,
        message:
          `The API server will refuse ${subject.title}. It asks for ${size.text ?? ""}, but ${range.title} allows ` +
          `${broken === max ? "at most" : "no less than"} ${broken.text ?? ""} for each claim.`,
        notes: [note(broken, "The limit is set here")],
      };
    }
  }
}

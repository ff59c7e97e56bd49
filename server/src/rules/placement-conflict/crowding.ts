import { capitalised, countOf } from "../../source/wording";
import type { PodTerm } from "../../kubernetes/pod-terms";
import { needsExtraPod } from "../../kubernetes/rollout";
import type { PodCount } from "../../kubernetes/scaling";
import type { Workload } from "../../kubernetes/workload";
import { confinementOf, domainNoun, selfRepulsionsOf, selfSpreadsOf, type Confinement } from "../../graph/confinement";
import type { Graph } from "../../graph/graph";
import { nodeLimitsOf } from "../../graph/placement";
import { domainCount, podCountOf } from "../../graph/pods";
import { convertToStatefulSet } from "../../fixes/convert-to-statefulset";
import { assumedClass } from "../assumptions";
import { cause, runs, unlessInTurn } from "../notes";
import type { Report } from "../rule";

/** Pods that are kept together and must also keep apart. */
export function crowding(graph: Graph, workload: Workload): Report[] {
  const count = workload.terms.length > 0 ? podCountOf(graph, workload) : undefined;
  if (!count) return [];
  const repulsion = againstAntiAffinity(graph, workload, count);
  const spread = againstSpread(graph, workload, count);
  return [repulsion, spread && (repulsion ? { ...spread, about: "spread" } : spread)].flatMap((report) =>
    report ? unlessInTurn(workload, report) : [],
  );
}

function againstAntiAffinity(graph: Graph, workload: Workload, count: PodCount): Report | undefined {
  for (const { term, noun, confinement } of selfRepulsionsOf(graph, workload)) {
    if (!confinement || count.max <= confinement.domains) continue;
    return {
      ...common(graph, workload, count, confinement),
      at: term.heading,
      severity: confinement.isInferred || count.initial <= confinement.domains ? "warning" : undefined,
      message:
        `${runs(workload, count)} and allows one in each ${noun}, but ${confinement.reason}. The others will stay ` +
        `Pending. Drop the podAntiAffinity term, or ${wayOut(confinement)}.`,
    };
  }
  return undefined;
}

function againstSpread(graph: Graph, workload: Workload, count: PodCount): Report | undefined {
  for (const { term, key, maxSkew } of selfSpreadsOf(workload)) {
    // Nodes that the pod's own selectors exclude are no domains to spread over, unless the constraint says so.
    const limits = term.written.get("nodeAffinityPolicy")?.text === "Ignore" ? [] : workload.nodeLimits;
    const taints = term.written.get("nodeTaintsPolicy")?.text === "Honor" ? "Honor" : "Ignore";
    const counted = domainCount(graph, workload, key, limits, taints) ?? Infinity;
    const [confinement] = [confinementOf(graph, workload, key), confinementByTaints(graph, workload, term, key)]
      .filter((one): one is Confinement => one !== undefined && !(one.by === "selector" && limits.length > 0))
      .sort((a, b) => a.domains - b.domains);
    if (!confinement || counted <= confinement.domains) continue;
    const room = confinement.domains * maxSkew;
    const countsOldPods = !workload.isPerRevision(term) && !confinement.isPerRevision;
    const stallsRollout = count.max === room && countsOldPods && needsExtraPod(workload, count.max);
    if (count.max <= room && !stallsRollout) continue;
    return {
      ...common(graph, workload, count, confinement),
      at: term.heading,
      severity: "warning",
      message:
        `${runs(workload, count)} and spreads them with maxSkew ${maxSkew}, but ${confinement.reason}. With another ` +
        `${domainNoun(key)} empty, ${stallsRollout ? "the extra pod of a rollout" : `pods beyond ${room}`} will stay ` +
        `Pending. Use ScheduleAnyway, or ${wayOut(confinement)}.`,
    };
  }
  return undefined;
}

/** By default a spread counts the domains whose nodes the pods do not tolerate, and those stay empty. */
function confinementByTaints(graph: Graph, workload: Workload, term: PodTerm, key: string): Confinement | undefined {
  const limits = nodeLimitsOf(graph, workload);
  const [domains, all] = [
    domainCount(graph, workload, key, limits),
    domainCount(graph, workload, key, limits, "Ignore"),
  ];
  if (domains === undefined || domains === all) return undefined;
  return { by: "taint", domains, reason: `taints leave them ${countOf(domains, domainNoun(key))}`, at: term.heading };
}

const wayOut = ({ by }: Confinement) =>
  by === "volume"
    ? "give each pod its own claim"
    : by === "taint"
      ? "set nodeTaintsPolicy to Honor"
      : "leave them more room";

function common(graph: Graph, workload: Workload, count: PodCount, { at, reason, by, claim }: Confinement) {
  return {
    notes: [
      cause(count.cause, "The number of pods"),
      cause(at, capitalised(reason)),
      claim && assumedClass(graph, claim),
    ],
    fixes: () => [by === "volume" ? convertToStatefulSet(graph, workload) : undefined],
  };
}

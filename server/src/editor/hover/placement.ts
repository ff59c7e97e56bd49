import { listed } from "../../source/wording";
import { domainNoun, HOSTNAME } from "../../kubernetes/nodes";
import type { PodTerm } from "../../kubernetes/pod-terms";
import { describeSelector } from "../../kubernetes/selector";
import type { Workload } from "../../kubernetes/workload";
import type { Explorer } from "../../graph/explorer";
import { selfAntiAffinitiesOf } from "../../scheduling/constraints";
import { workloadsMatching } from "../links";
import type { Card } from "./card";
import { roomFact } from "./scaling";

export function termCard(graph: Explorer, workload: Workload, term: PodTerm): Card {
  const noun = term.topologyKey ? domainNoun(term.topologyKey) : "domain";
  const matches = workloadsMatching(graph, workload, term).map((other) => {
    const name = other === workload ? `${other.title} itself` : other.title;
    return workload.termSelects(term, other) ? name : `perhaps ${name}`;
  });
  const isSpread = term.role === "spread";
  const isFirstExempt = term.role === "podAffinity" && term.isHard && workload.isDrawnTo(workload);
  return {
    title: term.noun,
    summary: term.isHard ? "required" : "preferred",
    facts: {
      Meaning: meaningOf(term, noun),
      Matches: countsNothing(term) ? undefined : `${listed(matches) || "No workload that Claimcheck can see"}.`,
      "The first pod": isFirstExempt ? "It may go anywhere, since it matches the term itself." : undefined,
      ...(isSpread && crowdingFact(graph, workload, term, noun)),
      ...roomFact(graph, workload, term),
      Revisions: workload.isPerRevision(term) ? "Each revision's pods are counted by themselves." : undefined,
      Ignored: workload.nodeName ? "nodeName skips the scheduler." : undefined,
    },
  };
}

/** A spread constraint is often mistaken for one pod per domain. */
function crowdingFact(
  graph: Explorer,
  workload: Workload,
  { topologyKey, written }: PodTerm,
  noun: string,
): Card["facts"] {
  const isKeptApart = selfAntiAffinitiesOf(graph, workload).some(
    ({ term }) => term.topologyKey === topologyKey || topologyKey === HOSTNAME,
  );
  if (isKeptApart) return { [`One pod per ${noun}`]: "The podAntiAffinity sees to that, not this constraint." };
  const least = written.get("minDomains")?.text;
  const when = `each ${noun} has a pod${least ? `, and there are ${least} ${noun}s` : ""}`;
  return { [`Not one pod per ${noun}`]: `Once ${when}, they double up. Only podAntiAffinity forbids that.` };
}

/** An empty selector matches every pod in an affinity term, but none in a spread constraint. */
const countsNothing = ({ role, selector, matchLabelKeys }: PodTerm) =>
  role === "spread" && selector?.requirements.length === 0 && !selector.isIncomplete && matchLabelKeys.length === 0;

function meaningOf(term: PodTerm, noun: string): string {
  const { role, isHard, selector, written } = term;
  if (!selector) return "With no labelSelector, it matches no pod.";
  if (selector.isIncomplete && selector.requirements.length === 0) return "Not known, since its labelSelector is not.";
  if (countsNothing(term)) return "With an empty labelSelector, it counts no pod, and so spreads nothing.";
  const labels = selector.requirements.length > 0 ? ` with ${describeSelector(selector)}` : "";
  if (role === "spread") {
    const skew = written.get("maxSkew")?.text ?? "maxSkew";
    const excess = `the count of pods${labels} would then exceed that of the emptiest ${noun} by more than ${skew}`;
    return isHard
      ? `A pod may not go to a ${noun} where ${excess}.`
      : `The scheduler prefers to even out pods${labels} by ${noun}, but places the pod either way.`;
  }
  const place = `a ${noun} that has ${role === "podAffinity" ? "a" : "no"} pod${labels || " from the namespaces that the term covers"}`;
  return isHard
    ? `A pod stays Pending until it can go to ${place}.`
    : `The scheduler prefers ${place}, but may pick any.`;
}

import type { PodTerm } from "../../kubernetes/pod-terms";
import { describeSelector } from "../../kubernetes/selector";
import type { Workload } from "../../kubernetes/workload";
import { domainNoun } from "../../graph/confinement";
import type { Graph } from "../../graph/graph";
import { workloadsMatching } from "../links";
import { listed } from "../summary";
import type { Card } from "./card";

export function termCard(graph: Graph, workload: Workload, term: PodTerm): Card {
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
      Matches: `${listed(matches) || "No workload that Claimcheck can see"}.`,
      "The first pod": isFirstExempt ? "It may go anywhere, since it matches the term itself." : undefined,
      [`Not one pod per ${noun}`]: isSpread
        ? `Once each ${noun} has a pod, they double up. Only podAntiAffinity forbids that.`
        : undefined,
      Revisions: workload.isPerRevision(term) ? "Each revision's pods are counted by themselves." : undefined,
      Ignored: workload.nodeName ? "nodeName skips the scheduler." : undefined,
    },
  };
}

function meaningOf({ role, isHard, selector, written }: PodTerm, noun: string): string {
  if (!selector) return "With no labelSelector, it matches no pod.";
  const labels = describeSelector(selector);
  if (role === "spread") {
    const skew = written.get("maxSkew")?.text ?? "maxSkew";
    const excess = `the count of pods with ${labels} would then exceed that of the emptiest ${noun} by more than ${skew}`;
    return isHard
      ? `A pod may not go to a ${noun} where ${excess}.`
      : `The scheduler prefers to even out pods with ${labels} by ${noun}, but places the pod either way.`;
  }
  const place = `a ${noun} that has ${role === "podAffinity" ? "a" : "no"} pod with ${labels}`;
  return isHard
    ? `A pod stays Pending until it can go to ${place}.`
    : `The scheduler prefers ${place}, but may pick any.`;
}

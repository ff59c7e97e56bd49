import { CLUSTER_RULES } from "../support/rules";
import { why } from "../../server/src/why/why";
import { analyse, nameOf } from "../support/analysis";
import type { Cluster } from "./harness";

/** What a user would have in hand: a refusal, or else the output of `kubectl describe`. */
export function evidenceOf(cluster: Cluster, symptom: string): Promise<string> | string {
  if (symptom.startsWith("eviction refused")) return cluster.drainOutput();
  const [refusal] = /(?:Error from server|The \w+ "\S+" is invalid).*/s.exec(symptom) ?? [];
  return refusal ?? cluster.kubectl("describe", "pods,pvc");
}

/**
 * Asks `why` in a workspace with the rule's bad example in example/. Every other rule's is there twice: under the same
 * names in another namespace, and under longer names in the same one. So is a copy of its own, if the evidence has names.
 */
export function firstCauseAmongExamples(id: string, evidence: string) {
  const hasNames = !evidence.includes("cannot be handled as");
  const revision = (manifestsOf) => {
    const files = {};
    const add = (folder, example, kustomization?) => {
      files[`${folder}/app.yaml`] = manifestsOf(example);
      if (example.config) files[`${folder}/.claimcheck.yaml`] = [example.config];
      if (kustomization) files[`${folder}/kustomization.yaml`] = [{ resources: ["app.yaml"], ...kustomization }];
    };
    for (const { id: other, example } of CLUSTER_RULES) {
      if (other === id) add("example", example);
      else add(`elsewhere/${other}`, example, { namespace: other });
      if (other !== id || hasNames) add(`beside/${other}`, example, { namespace: "default", nameSuffix: `-${other}` });
    }
    return files;
  };
  const committed = revision((example) => example.committed ?? example.bad);
  const { service, findings } = analyse(
    revision(({ bad }) => bad),
    { committed },
  );
  const [{ id: cause, span }] = why(evidence, service.graph(), findings);
  return cause === "unknown" ? { cause } : { cause, file: span && nameOf(span.source) };
}

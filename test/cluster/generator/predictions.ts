import { expect } from "vitest";
import { HelmProcess } from "../../../server/src/host/helm";
import { coverageOf } from "../../../server/src/index/coverage";
import type { Fault } from "../../../server/src/kubernetes/faults";
import { Service } from "../../../server/src/service/service";
import { fileOf } from "../../../server/src/source/origin";
import { hostOf, ROOT } from "../../support/analysis";
import { idOf } from "../harness/census";
import { CLUSTER_WIDE } from "../harness/isolate";
import type { Commit, GeneratedScenario } from "./generate";

/** What a finding says of one deployed object. */
export interface Prediction {
  readonly rule: string;
  readonly severity: string;
  readonly message: string;
  readonly object: string;
  /** The other objects that may be the ones to fail. */
  readonly others: readonly string[];
  readonly faults: readonly Fault[];
  readonly isInRollout: boolean;
}

const helm = new HelmProcess("helm", process.env.CLAIMCHECK_CACHE);

/** The findings of the first commit, and those that only the comparison of the next with it gives. */
export async function predictionsFor({ first, next }: GeneratedScenario): Promise<Prediction[]> {
  const comparisons = next ? (await occurrencesIn(next, first)).filter(({ rule }) => rule.check.change) : [];
  const idOfObject = ({ kind, name, namespace, value }) => {
    const folder = first.folders.find(({ path }) => fileOf(value.origin).startsWith(`${ROOT}/${path}/`));
    return idOf({
      kind,
      metadata: { name, namespace: CLUSTER_WIDE.includes(kind) ? undefined : (namespace ?? folder.namespace) },
    });
  };
  return [...(await occurrencesIn(first)), ...comparisons].map(({ rule, severity, message, subject, prediction }) => ({
    ...prediction,
    rule: rule.id,
    severity,
    message,
    object: idOfObject(subject),
    others: prediction.others.map(idOfObject),
  }));
}

async function occurrencesIn({ files }: Commit, past?: Commit) {
  const service = new Service(hostOf(files), { roots: [ROOT], home: ROOT, helm });
  if (past) service.setRevision(hostOf(past.files));
  await service.finishWithCharts();
  expect([...service.failures(), ...service.mistakes(), ...coverageOf(service.revision).skipped]).toEqual([]);
  return service.findings().flatMap(({ occurrences }) => occurrences);
}

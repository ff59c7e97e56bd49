import { randomBytes } from "node:crypto";

/** The label on a scenario's nodes, namespaces, volumes and classes. Its value is the scenario's id. */
export const POOL = "claimcheck.test/scenario";
/** Stands in for the is-default-class annotation, which would reach every scenario. */
export const DEFAULT_CLASS = "claimcheck.test/is-default-class";
/** The label on objects that nothing applies server-side, and whose written volumes have no provisioner to race with. */
export const GENERATED = "claimcheck.test/generated";
export const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

export function newScenarioId() {
  return `s${randomBytes(4).toString("hex")}`;
}

/** Every cluster-wide name begins with the id of its scenario. */
export function scenarioOf(name: string | undefined) {
  return /^(s[0-9a-f]{8})-/.exec(name ?? "")?.[1];
}

/** The annotation of a pod that is drawn to its fellows, where any other is driven from them. */
export const GATHERS = "claimcheck.test/gathers";

import type { Origin } from "../../source/origin";
import { Scalar, type Value } from "../../source/value";
import { DECIDES_CLAIMS, storageFieldsOf } from "../../kubernetes/storage-fields";
import { skippedAt, type Skipped } from "../../files/skipped";
import { canonicalDigestOf } from "../inputs";

/** Something that a release is rendered without knowing. A change to its `inputs` is not compared. */
export interface Doubt {
  readonly subject: string;
  readonly at: Value;
  readonly inputs: string;
}

export const doubtAbout = (subject: string, at: Origin, inputs: unknown): Doubt => ({
  subject,
  at: new Scalar(at, subject),
  inputs: canonicalDigestOf([subject, inputs]),
});

const NO_STORAGE = /ingress|metrics|monitor|autoscal|rbac|account|policy|tls/i;

/** The values that are left to a variable, and that may decide a claim or switch a subchart on. */
export function doubtsInValues(values: Value | undefined): Doubt[] {
  const switches = [...(values?.entries ?? [])].flatMap(([key, value]) => {
    const enabled = value.entries.get("enabled");
    return enabled && !NO_STORAGE.test(key) ? [[`${key}.enabled`, enabled] as const] : [];
  });
  return [...new Map([...storageFieldsOf(values, DECIDES_CLAIMS), ...switches])]
    .filter(([, value]) => value.isUnknown && value.text?.includes("$"))
    .map(([path, value]) => doubtAbout(path, value.origin, value));
}

export const skippedFor = ({ subject, at, inputs }: Doubt, release: string): Skipped => ({
  ...skippedAt(at.origin, "unknown-values", `${release} is rendered without knowing ${subject}`),
  inputs,
});

import type { Value } from "../../source/value";
import { isCatalogKind } from "../catalog";
import { refOf, type Checkout } from "../checkout";
import { textAt } from "../kustomize/values";
import type { Context } from "../recipe";
import { isThisRepository, nameOf } from "../repository";

export const namespaceOf = (object: Value): Value | undefined => object.get("metadata", "namespace");

/** The object that a `sourceRef`, a `chartRef` or an entry of `valuesFrom` names. */
export function referredTo(reference: Value | undefined, holder: Value, { catalog, home }: Context): Value | undefined {
  const kind = reference?.get("kind")?.text;
  const namespace = reference?.get("namespace") ?? namespaceOf(holder);
  return isCatalogKind(kind) ? catalog.find(home, kind, reference?.get("name")?.text, namespace?.string) : undefined;
}

/** A source of files, and whether it is this repository. An artifact or a bucket may have been made from any. */
export function filesSource(reference: Value | undefined, holder: Value, context: Context) {
  const source = referredTo(reference, holder, context);
  const isGit = textAt(reference, "kind") === "GitRepository";
  const url = isGit ? source?.get("spec", "url") : undefined;
  // Bootstrapping gives the repository's own source this name.
  const isOurs = (isGit && textAt(reference, "name") === "flux-system") || isThisRepository(url, context);
  const [key, at] = refIn(source?.get("spec"));
  const ref = { name: at?.text ?? "HEAD", isRange: key === "semver" };
  return {
    source,
    isOurs,
    git: isGit && source ? { url, ref, at: at ?? url ?? source } : undefined,
    url: url?.string,
    ignore: source?.get("spec", "ignore")?.text,
    checkout: checkoutOf(reference, source),
  };
}

/** Of the fields of a source's `ref`, the first that is set counts. */
const REF_FIELDS = ["commit", "digest", "name", "semver", "tag", "branch"];

function refIn(spec: Value | undefined): [key?: string, at?: Value] {
  const key = REF_FIELDS.find((one) => textAt(spec?.get("ref"), one));
  return key === undefined ? [] : [key, spec?.get("ref", key)];
}

function checkoutOf(reference: Value | undefined, source: Value | undefined): Checkout {
  const spec = source?.get("spec");
  const ref = refIn(spec)[1]?.text ?? "";
  const repository = nameOf(textAt(spec, "url") || textAt(spec, "bucketName"));
  return { kind: textAt(reference, "kind"), repository, ref: source && refOf(ref) };
}

/** An object with a `kubeConfig` is applied to the cluster that it names. */
export function clusterOf(object: Value, { home }: Context): string | undefined {
  const config = object.get("spec", "kubeConfig");
  return (config?.get("secretRef") ?? config?.get("configMapRef"))?.get("name")?.text ?? home.cluster;
}

export const idOf = (object: Value, cluster: string | undefined, folder: string): string =>
  [object.get("kind")?.text, cluster, namespaceOf(object)?.text, object.get("metadata", "name")?.text, folder].join(
    ":",
  );

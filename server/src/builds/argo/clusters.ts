import { distinctBy } from "../../source/collections";
import type { Origin } from "../../source/origin";
import { Scalar, type Value } from "../../source/value";
import { labelsOf, readSelector, selects } from "../../kubernetes/selector";
import { CONFIG_NAME } from "../../config/config";
import { dataOf } from "../catalog";
import { datumOf } from "../go-template/data";
import { causedBy, field, mappingOf, Unevaluable } from "../kustomize/values";
import type { Context } from "../recipe";
import { normalised, type Parameters } from "./generators";

const TYPE_LABEL = "argocd.argoproj.io/secret-type";
const OWN_SERVER = "https://kubernetes.default.svc";

interface Cluster {
  readonly name: Value | undefined;
  readonly server: Value | undefined;
  readonly project?: Value | undefined;
  readonly metadata: Value | undefined;
}

/** The parameters of a `clusters` generator, from the Secrets of the repository and from `clusters:`. Throws `Unevaluable`. */
export function clustersFor(settings: Value, context: Context): Parameters[] {
  const origin = causedBy(settings.origin);
  const scalar = (text: string) => new Scalar(origin, text);
  const unknown = (why: string) =>
    new Unevaluable(
      `is not expanded: ${why}. Name the clusters and their labels under \`clusters:\` in ${CONFIG_NAME}`,
      settings.origin,
      "plugin",
    );
  const known = distinctBy(
    [...committedClusters(context), ...configuredClusters(origin, context)],
    ({ name }) => name?.text,
  );
  const written = field(settings, "selector");
  const selector = written && readSelector(written);
  const matching = known.filter(
    ({ metadata }) => !selector || selects(selector, labelsOf(metadata?.get("labels"))) !== false,
  );
  // Argo CD may well know a cluster that the repository does not.
  if (matching.length === 0) throw unknown("no cluster in this repository matches its clusters generator");
  if (matching.some(({ name, server }) => !name || !server))
    throw unknown("the Secret of one of its clusters is encrypted");
  const addsOwn = !selector?.requirements.length && known.every(({ server }) => server?.text !== OWN_SERVER);
  const own = { name: scalar("in-cluster"), server: scalar(OWN_SERVER), metadata: undefined };
  return [...matching, ...(addsOwn ? [own] : [])].map(({ name, server, project = scalar(""), metadata }: Cluster) =>
    mappingOf(origin, {
      name,
      nameNormalized: scalar(normalised(name?.text ?? "")),
      server,
      project,
      metadata: mappingOf(origin, { labels: metadata?.get("labels"), annotations: metadata?.get("annotations") }),
    }),
  );
}

function committedClusters({ catalog, home }: Context): Cluster[] {
  return catalog
    .inCluster(home, "Secret")
    .filter((secret) => secret.get("metadata", "labels", TYPE_LABEL)?.text === "cluster")
    .map((secret) => {
      const data = dataOf(secret);
      return {
        name: data?.get("name"),
        server: data?.get("server"),
        project: data?.get("project"),
        metadata: secret.get("metadata"),
      };
    });
}

/** Such a cluster's name stands for its address. */
function configuredClusters(origin: Origin, { reader, home }: Context): Cluster[] {
  return Object.entries(reader.layout.configAt(home.folder).data.clusters ?? {}).map(([key, { labels }]) => {
    const name = new Scalar(origin, key);
    return { name, server: name, metadata: datumOf({ labels: { [TYPE_LABEL]: "cluster", ...labels } }, origin) };
  });
}

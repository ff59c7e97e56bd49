import * as v from "valibot";
import { KNOWN_REPOSITORIES } from "../kubernetes/images";
import { BACKENDS } from "../kubernetes/provisioners";
import { meantBy } from "../kubernetes/similarity";

export const SEVERITIES = ["error", "warning", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];

const described = <T extends v.GenericSchema>(schema: T, description: string) =>
  v.optional(v.pipe(schema, v.description(description)));

const text = v.pipe(v.string("expected text"), v.nonEmpty("expected text"));
const globs = v.array(v.pipe(text, v.regex(/^[^!]/, "a pattern cannot be negated with !")), "expected a list");
const oneOf = (choices: readonly string[]) => `expected one of ${choices.join(", ")}`;

function section<T extends v.ObjectEntries>(entries: T, noun = "setting", help = oneOf(Object.keys(entries))) {
  return v.strictObject(entries, ({ expected, input }) => {
    if (expected === "Object") return "expected a mapping";
    if (expected !== "never") return "is missing";
    const meant = meantBy(String(input), Object.keys(entries));
    return `unknown ${noun}; ${meant === undefined ? help : `did you mean ${meant}?`}`;
  });
}

const KNOWN_IMAGE = new RegExp(`^(?:${KNOWN_REPOSITORIES.join("|").replaceAll(".", "\\.")})(?::[\\w.-]+)?$`);

const ownImage = section({
  name: v.pipe(
    text,
    v.regex(/^(?:[^@]*\/)?[^:@/]+$/, "expected a repository, without a tag or a digest"),
    v.description("Its repository, such as acme/ledger. It matches at any registry."),
  ),
  like: described(
    v.pipe(text, v.regex(KNOWN_IMAGE, "expected a known image without a registry, such as postgres or mysql:8.4")),
    "The known image that it is built on. Add a tag, as in postgres:17, unless its own tags are that image's.",
  ),
  dataDirectory: described(
    v.pipe(text, v.regex(/^\//, "expected an absolute path")),
    "Where the program keeps its data.",
  ),
  singleWriter: described(v.boolean("expected true or false"), "Whether two pods must never share that directory."),
});

const count = "expected a whole number from 1";

const clusterFacts = {
  nodes: described(
    v.pipe(v.number(count), v.integer(count), v.minValue(1, count)),
    "How many nodes can run workloads.",
  ),
  defaultStorageClass: described(text, "The class that a claim gets when it names none."),
  storageClasses: described(
    v.record(text, v.picklist(BACKENDS, oneOf(BACKENDS)), "expected a mapping"),
    "The backend of each class that the manifests do not define.",
  ),
  snapshot: described(
    text,
    "A file that `claimcheck init --snapshot` wrote, or the output of: kubectl get nodes,sc,csidrivers,pv,pvc,sts -A -o yaml",
  ),
};

const oneCluster = section({
  ...clusterFacts,
  labels: described(
    v.record(text, v.string("expected text; put a number, true or false in quotes"), "expected a mapping"),
    "The labels that the cluster has in Argo CD.",
  ),
});

const approval = section({
  claim: described(text, "[NAMESPACE/]CLAIM, or a glob, whose loss is approved."),
  unread: described(text, "A file whose change could not be compared, relative to this one."),
  cluster: described(text, "The one cluster that it holds for. By default, all."),
  reason: v.pipe(text, v.description("Why it is safe, for whoever reviews the change.")),
});

const release = section({
  name: described(text, "The release's name."),
  namespace: described(text, "Its namespace."),
  cluster: described(text, "Its cluster. By default, what the * of a values file stands for."),
  chart: v.pipe(text, v.description("A folder, a chart of `repository`, or an oci:// URL.")),
  repository: described(text, "The URL of the chart's repository."),
  version: described(v.string("expected text; put a number in quotes"), "The version of a remote chart."),
  values: described(
    v.array(v.pipe(text, v.regex(/^[^*]*\*?[^*]*$/, "expected a path with at most one *")), "expected a list"),
    "Values files; the last wins. A * gives one release for each match, and stands for that match in the other settings too.",
  ),
});

/** The form of `.claimcheck.yaml`. The editor's JSON schema is generated from it. */
export function configSchema(ruleIds: readonly string[]) {
  const levels = [...SEVERITIES, "off"] as const;
  // Unquoted, `off` is the boolean false.
  const level = v.union([v.picklist(levels), v.literal(false)], oneOf(levels));
  return section({
    rules: described(
      section(
        Object.fromEntries(ruleIds.map((id) => [id, v.optional(level)])),
        "rule",
        "`claimcheck explain` lists them",
      ),
      "A severity for each rule, or off.",
    ),
    exclude: described(globs, "Globs, relative to this file, on top of .gitignore, node_modules and vendor."),
    approved: described(
      v.array(approval, "expected a list"),
      "What the plan may let through. An entry counts only in the change that adds it.",
    ),
    disposable: described(globs, "Globs for the NAMESPACE/CLAIM whose loss the plan lists, and does not fail on."),
    externalClaims: described(globs, "Globs for the names of claims that are made outside these manifests."),
    cluster: described(
      section(clusterFacts),
      "What the manifests do not show about the cluster, or about all of them.",
    ),
    clusters: described(
      v.record(text, oneCluster, "expected a mapping"),
      "The keys of `cluster`, for one cluster each, by its name. They win over those of `cluster`.",
    ),
    images: described(
      v.array(ownImage, "expected a list"),
      "Images of your own that keep data: each is like a known image, or has a data directory.",
    ),
    baseline: described(text, "A file that --write-baseline wrote. The command and the editor leave its findings out."),
    charts: described(
      v.array(
        section({ name: text, path: text, repository: v.optional(text), version: v.optional(text) }),
        "expected a list",
      ),
      "Copies on disk, each a folder or a .tgz, that stand in for remote charts of that name. repository and version narrow the match.",
    ),
    helm: described(
      v.array(release, "expected a list"),
      "Releases that something out of sight installs. Paths are relative to this file.",
    ),
  });
}

export type ConfigData = v.InferOutput<ReturnType<typeof configSchema>>;

export type ClusterSettings = v.InferOutput<typeof oneCluster>;

/** What the editor and `init` can record of a cluster. */
export type ClusterFacts = Omit<ClusterSettings, "snapshot" | "labels">;

/** The keys under which a cluster's settings are written. With no name, they hold for every cluster. */
export const sectionOf = (cluster: string | undefined): string[] =>
  cluster === undefined ? ["cluster"] : ["clusters", cluster];

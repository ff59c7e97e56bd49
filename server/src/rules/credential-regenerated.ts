import { KubeObject } from "../kubernetes/object";
import type { Workload } from "../kubernetes/workload";
import { buildOf } from "../builds/build";
import { isFromChart, isSentAgain } from "../builds/helm/upgrades";
import { toolOf } from "../builds/sources";
import type { Graph } from "../graph/graph";
import { storedPasswordsOf, type StoredPassword } from "../databases/passwords";
import { serversWithClaims } from "../databases/servers";
import { claim, database, RECREATE, template } from "./examples";
import { note } from "./notes";
import type { Rule } from "./rule";

const secret = (password: string) =>
  template({ apiVersion: "v1", kind: "Secret", metadata: { name: "db" }, stringData: { password } });

const env = [
  { name: "PGDATA", value: "/var/lib/postgresql/data/pgdata" },
  { name: "POSTGRES_PASSWORD", valueFrom: { secretKeyRef: { name: "db", key: "password" } } },
];

export const credentialRegenerated: Rule = {
  id: "credential-regenerated",
  severity: "warning",
  faults: ["locked-out"],
  summary: "A chart makes up a new password at each upgrade, while the server keeps the first on its volume.",
  symptom: "After an upgrade or a sync, clients get `password authentication failed` or `Access denied for user`.",
  cause:
    "A database reads its password variable once, when it finds an empty volume. A template with `randAlphaNum` prints a new one each " +
    "time. `lookup` can keep the first, but only where Helm runs against the cluster, which Argo CD and Kustomize do not.\n\n" +
    "**If the release is installed,** the right password is the first one. Take it from the live Secret now, from `helm get manifest " +
    "--revision 1`, or from a pod that has not restarted, and give it to the chart. Do not delete the claim to get back in.",
  limits:
    "It renders the chart again as its next upgrade, with `lookup` answered from the first rendering, and compares. It needs a " +
    "[known image](../images.md) with a claim. Quiet where the Secret is a hook that runs only at install, where Argo CD has " +
    "`ignoreDifferences` for it with `RespectIgnoreDifferences=true`, and where a `lookup` asks for something that the chart does not make, or takes an argument through a pipe.",
  example: {
    chart: {
      "templates/db.yaml": template(database({ spec: RECREATE, container: { env } }), claim("data")),
      "templates/secret.yaml": secret("{{ randAlphaNum 20 }}"),
    },
    corrected: {
      "templates/secret.yaml": secret(
        '{{ dig "data" "password" "" (lookup "v1" "Secret" .Release.Namespace "db") | b64dec | default (randAlphaNum 20) }}',
      ),
    },
  },
  fixes: [],
  check: {
    *workload(graph, workload) {
      const build = buildOf(workload);
      if (!build || !isFromChart(workload) || workload.isBatch) return;
      for (const server of serversWithClaims(graph, workload)) {
        const first = storedPasswordsOf(graph, server).find((one) => isRegenerated(graph, workload, one));
        if (!first) continue;
        const { variable, value, usedAt, secret: source } = first;
        const tool = toolOf(build.recipe.delivery);
        const where = source ? `"${source.key}" of Secret "${source.name}"` : variable;
        yield {
          at: value,
          about: server.container.name,
          message:
            `${server.image.server} in ${workload.title} will refuse its password after the next upgrade. The chart makes up ` +
            `${where} anew each time${tool.upgradesRelease ? "" : ", since it is rendered without the cluster"}, but the server keeps ` +
            "the first on its volume. Give the chart a fixed password or an existing Secret; if it is installed, use the present password.",
          notes: [note(usedAt, `The server reads it as ${variable}`)],
        };
      }
    },
  },
};

function isRegenerated(graph: Graph, workload: Workload, { value, secret: source }: StoredPassword): boolean {
  if (!value.origin.isUnstable) return false;
  const holder = graph
    .resourcesBeside(workload, "Secret")
    .find(({ resource }) => resource.value.get("metadata", "name")?.text === source?.name);
  return (
    !source ||
    !holder ||
    isSentAgain(new KubeObject("Secret", holder.resource.value, holder.site), ["data", source.key])
  );
}

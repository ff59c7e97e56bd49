import { expect, test } from "vitest";
import { analyse, lineOf, textOf } from "../../support/analysis";
import { annotated, claim, deployment, inNamespace, object } from "../../support/objects";
import { yamlOf } from "../../support/workspace";
import { cluster, data, holds, release, SHARED } from "./support";

const operator = (kind, name, spec) => inNamespace("shop", object("fluxcd.controlplane.io/v1", kind, name, { spec }));
const set = (spec) => operator("ResourceSet", "claims", spec);
const inputs = (...apps) => apps.map((app) => ({ app }));
const CLAIM = inNamespace("shop", claim("<< inputs.app >>-data"));
const listed = (apps, resource = CLAIM) => cluster([set({ inputs: inputs(...apps), resources: [resource] })]);
const KEPT = annotated(CLAIM, { "fluxcd.controlplane.io/prune": "disabled" });

const TEMPLATE = `<<- range $app := inputs.apps >>\n---\n${yamlOf(CLAIM).replace(/name: .*/, "name: << $app >>-data")}<<- end >>\n`;
const provided = (apps, type = "Static") => ({
  ...cluster([set({ inputsFrom: [{ name: "apps" }], resourcesTemplate: TEMPLATE })]),
  "clusters/prod/inputs.yaml": [operator("ResourceSetInputProvider", "apps", { type, defaultValues: { apps } })],
});
const releasing = (...apps) => listed(apps, release("<< inputs.app >>", [claim("<< inputs.app >>-data")]));
const sized = (annotations, spec) =>
  cluster([annotated(set({ resources: [inNamespace("shop", data(undefined, spec))] }), annotations)]);

test.each([
  ["loses an input", listed(["blog", "wiki"]), listed(["wiki"]), "destroy blog-data"],
  ["loses the input of a marked claim", listed(["blog", "wiki"], KEPT), listed(["wiki"], KEPT), "orphan blog-data"],
  ["is deleted", listed(["blog"]), cluster([]), "destroy blog-data"],
  ["is written anew", listed(["blog"]), provided(["blog"]), ""],
  ["loses an item of its provider", provided(["blog", "wiki"]), provided(["wiki"]), "destroy blog-data"],
  [
    "has a provider that asks a server, and changes",
    provided(["blog"], "GitHubBranch"),
    provided([], "GitHubBranch"),
    "unread",
  ],
  ["no longer prints a release", releasing("blog", "wiki"), releasing("wiki"), "destroy blog-data"],
  ["changes a claim", sized({}), sized({}, SHARED), "refuse data"],
  [
    "changes a claim by force",
    sized({}),
    sized({ "fluxcd.controlplane.io/force": "enabled" }, SHARED),
    "destroy data, create data",
  ],
])("a ResourceSet that %s", holds);

test("a finding sits on the input that causes it, and its fixes edit the input or the template", async () => {
  const body = yamlOf(claim("data"), deployment("web", { claims: ["data"], replicas: "COUNT" })).replace(
    "COUNT",
    "<< inputs.pods >>",
  );
  const text = `apiVersion: fluxcd.controlplane.io/v1
kind: ResourceSet
metadata: { name: web }
spec:
  inputs:
    - pods: 2
  resourcesTemplate: |
${body.replace(/^(?=.)/gm, "    ")}`;
  const { findings, fixes, after } = analyse({ "set.yaml": text });
  expect(findings.map(({ rule, span }) => [rule, lineOf(span), textOf(span)])).toEqual([
    ["rwo-multi-replica", "set.yaml:6", "pods: 2"],
  ]);
  const offered = await fixes();
  expect(offered.map(({ id }) => id)).toEqual(expect.arrayContaining(["colocate", "single-replica"]));
  for (const fix of offered) {
    expect(after(fix)["set.yaml"]).toContain("<< inputs.pods >>");
    expect(analyse(after(fix)).findings.map(({ rule }) => rule)).not.toContain("rwo-multi-replica");
  }
});

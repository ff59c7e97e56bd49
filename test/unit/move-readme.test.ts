import { expect, test } from "vitest";
import { markdownCode, markdownText } from "../../server/src/editor/markdown";
import { moveReadme as readmeIn } from "../../server/src/procedures/move/readme";
import { toNamespace, toNode } from "../support/moves";

const moveReadme = (request) => readmeIn(request, "plan");

test("lists the manifests that must follow", () => {
  expect(moveReadme(toNamespace)).toContain("- `shop/claim.yaml:5`: Set the namespace to archive.\n");
});

test("stops each kind of workload in its own way", () => {
  const workloads = ["Deployment", "CronJob", "DaemonSet"].map((kind) => ({ kind, name: "web" }));
  expect(moveReadme({ ...toNode, workloads })).toContain(
    [
      "kubectl scale deployment/web --namespace shop --replicas 0",
      `kubectl patch cronjob/web --namespace shop --patch '{"spec":{"suspend":true}}' # then delete its Jobs`,
      "kubectl delete daemonset/web --namespace shop",
    ].join("\n"),
  );
});

test("warns that scaling a StatefulSet down can delete its claims, before it says to", () => {
  const readme = moveReadme({ ...toNode, workloads: [{ kind: "StatefulSet", name: "db" }] });
  expect(readme).toMatch(/whenScaled: Delete[^]*kubectl scale statefulset\/db/);
  expect(moveReadme(toNode)).not.toContain("whenScaled");
});

test("leaves an unknown namespace to the context", () => {
  const readme = moveReadme({ ...toNode, namespace: undefined });
  expect(readme).toContain("that of your kubectl context");
  expect(readme).toContain("kubectl scale deployment/web --replicas 0");
});

test("gives no name a line of its own", () => {
  const name = "x\n```\n# heading\r\u2028";
  const companions = [{ name: "x", isNumbered: false, reason: "x" }];
  const readme = moveReadme({
    claim: name,
    namespace: name,
    target: { kind: "node", node: name },
    companions: [{ name, isNumbered: false, reason: name }],
    doubts: [name],
    workloads: [{ kind: name, name }],
    manifests: [{ file: name, line: 1, change: name }],
  });
  expect(readme.split(/[\n\r\u2028]/)).toHaveLength(
    moveReadme({ ...toNode, companions, doubts: ["x"] }).split("\n").length,
  );
});

test("keeps markup inert", () => {
  expect(markdownCode("`<b>``")).toBe("``` `<b>`` ```");
  expect(markdownText("[a](https://example.com) <b> *c* www.example.com")).toBe(
    String.raw`\[a\](https\://example.com) \<b\> \*c\* www\.example.com`,
  );
});

import { expect, test } from "vitest";
import { markdownCode, markdownText } from "../../server/src/editor/markdown";
import { moveGuide } from "../../server/src/procedures/move/guide";
import { moveScript } from "../../server/src/procedures/move/script";
import { toClass, toName, toNamespace, toNode, toSize } from "../support/moves";

const guideOf = (request) => moveGuide(request, "plan");

test("lists the manifests that must follow", () => {
  expect(guideOf(toNamespace)).toContain("- `shop/claim.yaml:5`: Set the namespace to archive.\n");
});

test("deletes a StatefulSet without its claims, and any other workload with its pods", () => {
  const workloads = ["CronJob", "StatefulSet"].map((kind) => ({ kind, name: "web" }));
  expect(guideOf({ ...toNode, workloads })).toContain(
    [
      "kubectl delete cronjob/web --namespace shop --ignore-not-found --cascade=foreground",
      "kubectl delete statefulset/web --namespace shop --ignore-not-found --cascade=orphan",
    ].join("\n"),
  );
});

test.for([toNamespace, toName, toNode, toClass, toSize])(
  "for $target, lists the very steps of the script",
  (request) => {
    const inGuide = [...guideOf(request).matchAll(/^(\d+)\. \*\*(.+?)\*\*/gm)].map((match) => match.slice(1));
    const inScript = [...moveScript(request).matchAll(/^ {2}step (\d+) '(.+)'/gm)].map((match) => match.slice(1));
    expect(inGuide).toEqual(inScript);
    expect(inGuide.length).toBeGreaterThan(5);
  },
);

test("leaves an unknown namespace to the context", () => {
  const readme = guideOf({ ...toNode, namespace: undefined });
  expect(readme).toContain("that of your kubectl context");
  expect(readme).toContain("kubectl delete deployment/web --ignore-not-found");
});

test("gives no name a line of its own", () => {
  const name = "x\n```\n# heading\r\u2028";
  const companions = [{ name: "x", isNumbered: false, reason: "x" }];
  const readme = guideOf({
    claim: name,
    namespace: name,
    target: { node: name },
    companions: [{ name, isNumbered: false, reason: name }],
    doubts: [name],
    workloads: [{ kind: name, name }],
    manifests: [{ file: name, line: 1, change: name }],
  });
  expect(readme.split(/[\n\r\u2028]/)).toHaveLength(
    guideOf({ ...toNode, companions, doubts: ["x"] }).split("\n").length,
  );
});

test("keeps markup inert", () => {
  expect(markdownCode("`<b>``")).toBe("``` `<b>`` ```");
  expect(markdownText("[a](https://example.com) <b> *c* www.example.com")).toBe(
    String.raw`\[a\](https\://example.com) \<b\> \*c\* www\.example.com`,
  );
});

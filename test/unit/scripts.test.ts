import { describe, expect, test } from "vitest";
import { claim, deployment, RECREATE, storageClass } from "../../server/src/rules/examples";
import { MANIFEST_RULES } from "../support/rules";
import { findClaim } from "../../server/src/procedures/move/find";
import { symbolsMatching } from "../../server/src/editor/navigation";
import { analyse, nameOf, ROOT, textOf } from "../support/analysis";
import { analyseOpen, apply, EMBEDDINGS } from "../support/scripts";
import { yamlOf } from "../support/workspace";

const web = (replicas, name = "web") => deployment(name, { replicas, ...RECREATE, claims: ["data"] });
const [DATA, ONE, TWO] = [apply(claim("data")), apply(web(1)), apply(web(2))];
const run = (...commands) => analyse({ "run.sh": commands.join("\n") });
const shown = ({ findings }) => findings.map(({ rule, span }) => `${rule} at ${textOf(span)}`);

const EXAMPLES = MANIFEST_RULES.map(({ id, example }) => ({ id, ...example })).filter(
  ({ bad, committed }) => Array.isArray(bad) && !committed,
);

test.each(Object.entries(EMBEDDINGS))("in %s, each rule's example gives what it does in a file", (_, [name, embed]) => {
  const said = ({ findings }) => findings.map(({ severity, message, span }) => [severity, message, textOf(span)]);
  for (const { id, bad, config } of EXAMPLES) {
    expect(said(analyseOpen(name, embed(yamlOf(bad)), { config })), id).toEqual(said(analyse(bad, { config })));
  }
});

describe("the states of a script", () => {
  test.each([
    ["kubectl scale deployment/web --replicas=3", "--replicas=3"],
    ["kubectl scale --replicas 3 deploy web", "--replicas 3"],
    ["kubectl scale deployments.apps --all --replicas='3'\nkubectl scale deploy web --replicas=1", "--replicas='3'"],
  ])("%s has the finding on its flag", (command, flag) => {
    expect(shown(run(DATA, ONE, command))).toEqual([`rwo-multi-replica at ${flag}`]);
  });

  test.each([
    "kubectl scale deploy/web --replicas=$COUNT",
    "kubectl scale deploy/$NAME --replicas=3",
    "kubectl scale sts/web --replicas=3",
    "kubectl scale deploy/web --replicas=3 --dry-run=client",
    "kubectl --context other scale deploy/web --replicas=3",
    "echo kubectl scale deploy/web --replicas=3",
    "# kubectl scale deploy/web --replicas=3",
    "kubectl delete pvc data\nkubectl delete deploy web",
    `kubectl delete deploy web\n${apply(web(1, "next"))}`,
    `kubectl delete all --all\n${apply(web(1, "next"))}`,
    TWO.replace("apply", "create"),
  ])("a harmless command raises nothing (%#)", (command) => expect(shown(run(DATA, ONE, command))).toEqual([]));

  test("a fault counts once, however many states have it and whatever fixes it later", () => {
    const analysis = run(DATA, TWO, "sleep 1", apply(claim("other")), "sleep 1", ONE, "kubectl delete deploy web");
    expect(shown(analysis)).toEqual(["rwo-multi-replica at replicas: 2"]);
    expect(analysis.findings[0].message).not.toContain("run.sh");
    expect(analysis.service.coverage()).toMatchObject({ files: 1, objects: 4, builds: { read: 1 } });
    expect(symbolsMatching(analysis.service.revision, "data")).toHaveLength(1);
  });

  test("a claim may follow its workload, unless the script waits first", () => {
    expect(shown(run(ONE, DATA))).toEqual([]);
    expect(shown(run(ONE, "kubectl scale deploy web --replicas=0", DATA))).toEqual([]);
    expect(shown(run(ONE, "kubectl rollout status deploy/web", DATA))).toEqual(["claim-not-found at claimName: data"]);
    expect(run(ONE, "sleep 5", DATA).verdicts).toEqual(["info claim-not-found"]);
  });

  test("apply keeps a count that no manifest gives", () => {
    const shared = apply(claim("data", { mode: "ReadWriteMany" }));
    const uncounted = apply(deployment("web", RECREATE));
    const scaled = [uncounted, "kubectl scale deploy web --replicas=2"];
    expect(run(shared, ...scaled, apply(web(undefined))).verdicts).toEqual([]);
    expect(shown(run(DATA, ...scaled, apply(web(undefined))))).toEqual(["rwo-multi-replica at --replicas=2"]);
    expect(shown(run(DATA, ...scaled, apply(web(undefined)).replace("apply", "replace")))).toEqual([]);
  });

  test("namespaces come from flags", () => {
    const inA = apply(claim("data"), "-n a");
    expect(run(inA, apply(web(1), "--namespace=b")).verdicts).toEqual(["warning claim-not-found"]);
    expect(run(inA, "oc project b", ONE).verdicts).toEqual(["warning claim-not-found"]);
    expect(run(inA, apply(web(2), '-n "$NS"')).verdicts).toEqual(["warning rwo-multi-replica"]);
    expect(run(inA, apply(web(1), "-na"), "kubectl -n b scale deploy web --replicas=2").verdicts).toEqual([]);
  });

  test("branches are judged apart, and a function where it is called", () => {
    const other = apply(web(1, "other"));
    expect(run(DATA, ONE, other).verdicts).toContain("warning rwo-shared-claim");
    expect(run(`if a; then\n${ONE}else\n${other}fi`, DATA).verdicts).toEqual([]);
    expect(run(DATA, `case $1 in\na) ${ONE};;\nb) ${TWO};;\nesac`).verdicts).toEqual(["warning rwo-multi-replica"]);
    const grow = "grow() { kubectl scale deploy web --replicas=2; grow; }";
    expect(run(grow, DATA, ONE).verdicts).toEqual([]);
    expect(run(grow, DATA, ONE, "grow").verdicts).toEqual(["warning rwo-multi-replica"]);
  });
});

test.each(["$N", "${N:-2}", "$1", "$((1 + 1))", "`echo 2: x`", "$(echo '\n---\n#')"])("%s is unknown", (count) => {
  const flow = TWO.replace("image: nginx", () => `image: nginx\n          args: [${count}, "\\$x"]`);
  expect(run(DATA, flow)).toMatchObject({ verdicts: ["warning rwo-multi-replica"], skipped: [] });
  const unknown = TWO.replace("replicas: 2", () => `replicas: ${count}`);
  expect(run(DATA, unknown)).toMatchObject({ verdicts: [], skipped: [] });
});

test("a pause judges again only what has to do with the commands before it", () => {
  const app = (n) => apply([claim(`data-${n}`), deployment(`web-${n}`, { ...RECREATE, claims: [`data-${n}`] })]);
  const apps = Array.from({ length: 30 }, (_, n) => `${app(n)}sleep 1`);
  const scale = (count) => `kubectl scale deploy web-3 --replicas=${count}\nsleep 1`;
  const analysis = run(...apps, scale(2), scale(1));
  expect(shown(analysis)).toEqual(["rwo-multi-replica at --replicas=2"]);
  expect(analysis.service.revision.buildSet.builds.flatMap(({ objects }) => objects)).toHaveLength(60 + 2 + 60);
});

describe("coverage", () => {
  test.each([
    [DATA.replace("name: data", "name: [data"), "invalid-manifest"],
    [DATA.replace("|", "| sed s/a/b/ |"), "not-evaluated"],
    [`${ONE}kubectl patch deploy web -p "$NEAR"\nkubectl scale deploy web --replicas=2\n${DATA}`, "not-evaluated"],
    [`${DATA}${ONE}kubectl autoscale deploy web --min 1 --max 5`, "not-evaluated"],
    ["kubectl apply -f app.yaml\nkubectl scale deploy/web --replicas=3\n", "not-evaluated"],
    ["kubectl apply -k prod\nkubectl autoscale deploy web --max=3\n", "not-evaluated"],
    [ONE + "kubectl scale deploy web --replicas=1\n".repeat(200), "not-evaluated"],
    [DATA + Array.from({ length: 2000 }, (_, n) => `f${n + 1}() { f${n}; }\n`).join(""), "not-evaluated"],
  ])("what cannot be read is listed (%#)", (script, cause) => {
    expect(run(script)).toMatchObject({ verdicts: [], skipped: [{ cause, file: `${ROOT}/run.sh` }] });
  });

  test("a script that applies no heredoc is not counted, and a page is not read until it is open", () => {
    const files = { "a.sh": "echo 'a: ['", "b.sh": `cat <<EOF\n${yamlOf(web(2))}EOF\n`, "c.md": `~~~sh\n${TWO}~~~` };
    expect(analyse(files).service.coverage()).toMatchObject({ files: 0, builds: { read: 0 }, skipped: [] });
  });

  test("a fragment on a page is not judged", () => {
    const fragment = { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name: "data" }, spec: {} };
    expect(analyseOpen("page.md", `~~~yaml\n${yamlOf(fragment)}~~~\n`).verdicts).toEqual([]);
  });
});

describe("beside other files", () => {
  test("no part of a rule's example changes the findings of the rest by being in a script", () => {
    for (const { id, bad, config } of EXAMPLES) {
      for (const moved of bad) {
        const rest = bad.filter((object) => object !== moved);
        for (const [name, text] of Object.entries({ "app.yaml": yamlOf(rest), "app.sh": apply(rest) })) {
          const inRest = ({ findings }) =>
            findings.filter(({ span }) => nameOf(span.source) === name).map(({ message }) => message);
          expect(inRest(analyse({ [name]: text, "run.sh": apply(moved) }, { config })), `${id} in ${name}`).toEqual(
            inRest(analyse({ [name]: text }, { config })),
          );
        }
      }
    }
  });

  test("a script sees the storage that manifests define, as they change", () => {
    const classed = (provisioner) => yamlOf(storageClass("files", provisioner));
    const { service, verdicts } = analyse({
      "class.yaml": classed("nfs.csi.k8s.io"),
      "demo/run.sh": apply([claim("data", { storageClassName: "files" }), web(2)]),
    });
    expect(verdicts).toEqual([]);
    service.setBuffer(`${ROOT}/class.yaml`, classed("ebs.csi.aws.com"));
    expect(shown({ findings: service.finish().findings() })).toEqual(["rwo-multi-replica at replicas: 2"]);
  });

  test("a comparison with git leaves scripts out", () => {
    const committed = { "run.sh": apply([claim("data", { size: "9Gi" }), claim("old")]) };
    expect(analyse({ "run.sh": DATA }, { committed }).verdicts).toEqual([]);
  });
});

test("a script's claim does not make the move of a manifest's ambiguous", () => {
  const { service } = analyse({ "run.sh": DATA, "app.yaml": [claim("data")] });
  const found = findClaim(service.graph(), { name: "data", namespace: undefined, isWanted: () => true }, ROOT);
  expect(nameOf(found.claim.value.origin.document.source)).toBe("app.yaml");
});

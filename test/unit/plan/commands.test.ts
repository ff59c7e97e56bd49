import { describe, expect, test } from "vitest";
import { yamlOf } from "../../support/workspace";
import { data, holds, KEEP, planBetween, REPLACED, WEB } from "./support";

const VALUES = {
  "deploy/prod.yaml": yamlOf({ objects: [data()] }),
  "deploy/dev.yaml": yamlOf({ objects: [data()] }),
  "kept.yaml": yamlOf({ objects: [data(KEEP)] }),
  "none.yaml": "objects: []\n",
  "charts/app/templates/note.txt": "Its objects may be a PersistentVolumeClaim.",
};

const upgrade = (flags = "-f deploy/prod.yaml", name = "shop") =>
  `helm upgrade --install ${name} charts/app -n shop ${flags}`;
const UNINSTALL = "helm uninstall shop -n shop";
const EMPTIED = upgrade("-f none.yaml");
const SIZE = "objects[0].spec.resources.requests.storage";

const script = (...lines) => ({ ...VALUES, "deploy.sh": `#!/bin/bash\n${lines.join("\n")}\n` });
const workflow = (job) => ({ ...VALUES, ".github/workflows/deploy.yml": yamlOf({ on: "push", jobs: { job } }) });
const gitLab = (pipeline) => ({ ...VALUES, ".gitlab-ci.yml": yamlOf(pipeline) });

describe.each([
  ["a script", script],
  ["GitHub Actions", (...lines) => workflow({ steps: lines.map((run) => ({ run })) })],
  ["a block of GitHub Actions", (...lines) => workflow({ steps: [{ run: `set -e\n${lines.join("\n")}\n` }] })],
  ["GitLab CI", (...lines) => gitLab({ deploy: { script: lines } })],
])("in %s, a release", (_, of) => {
  const OLD = of(upgrade());

  test.each([
    ["gets a flag", OLD, of(`${upgrade()} --wait --timeout 5m`), ""],
    ["is added", of("true"), OLD, "create data"],
    ["gets other values", OLD, of(EMPTIED), "destroy data"],
    ["has its values file changed", OLD, { ...OLD, "deploy/prod.yaml": "objects: []\n" }, "destroy data"],
    ["loses its values, and reuses them", OLD, of(upgrade("--reuse-values")), ""],
    ["is given a larger size", OLD, of(`${upgrade()} --set '${SIZE}=2Gi'`), "grow data"],
    ["is no longer upgraded", OLD, of("true"), "orphan data"],
    ["is uninstalled", OLD, of(UNINSTALL), "destroy data"],
    ["is uninstalled, with its claim kept", of(upgrade("-f kept.yaml")), of(UNINSTALL), "orphan data"],
    ["is uninstalled before each install", OLD, of(UNINSTALL, upgrade()), REPLACED],
    ["is only tried out with other values", OLD, of(upgrade(), `${EMPTIED} --dry-run`), ""],
    ["gets another name, and its claim does not", OLD, of(upgrade(undefined, "store")), "refuse data"],
  ])("%s", holds);
});

describe("a script's", () => {
  const each = (environments) => script(`for e in ${environments}; do`, upgrade("-f deploy/$e.yaml", "$e"), "done");
  const chosen = script(upgrade('-f "deploy/$1.yaml"'));
  const throwaway = (command) => script("kind create cluster", command);

  test.each([
    ["variable", ...["deploy/prod", "none"].map((f) => script(`F=${f}`, upgrade("-f $F.yaml"))), "destroy data"],
    ["function", script(upgrade()), script(`up() { ${upgrade('-f "$1"')}; }`, "up none.yaml"), "destroy data"],
    ["folder", script(upgrade()), script("cd deploy", "helm upgrade shop ../charts/app -n shop -f prod.yaml"), ""],
    ["loop", each("dev prod"), each("prod"), "orphan data"],
    ["argument picks a values file", chosen, { ...chosen, "deploy/dev.yaml": "objects: []\n" }, "destroy data"],
    ["way of tearing down", script(upgrade()), script(`if $DOWN; then ${UNINSTALL}; else ${upgrade()}; fi`), "unread"],
    ["own cluster", throwaway(upgrade()), throwaway(EMPTIED), ""],
    ["unknown image tag", script(upgrade()), script(`${upgrade()} --set image.tag=$(git describe)`), ""],
    ["unknown flags", script(upgrade()), script(`${upgrade()} $FLAGS`), "unread"],
    ["helm behind ssh", script(`ssh node "${upgrade()}"`), script(`ssh node "${EMPTIED}"`), "unread"],
  ])("%s", holds);
});

describe("a pipeline's", () => {
  const matrix = (env) =>
    workflow({
      strategy: { matrix: { env } },
      steps: [{ run: upgrade("-f deploy/${{ matrix.env }}.yaml --kube-context ${{ matrix.env }}") }],
    });
  const withEnv = (FILE) => workflow({ env: { FILE }, steps: [{ run: upgrade("-f $FILE") }] });
  const extending = (FILE) =>
    gitLab({ ".helm": { script: [upgrade("-f $FILE")] }, prod: { extends: ".helm", variables: { FILE } } });
  const action = (values) => workflow({ steps: [{ uses: "acme/helm@v1", with: { release: "shop", values } }] });

  test.each([
    ["matrix", matrix(["dev", "prod"]), matrix(["prod"]), "orphan data"],
    ["`env`", withEnv("deploy/prod.yaml"), withEnv("none.yaml"), "destroy data"],
    ["`extends`", extending("deploy/prod.yaml"), extending("none.yaml"), "destroy data"],
    ["action that runs helm", action("deploy/prod.yaml"), action("none.yaml"), "unread"],
  ])("%s", holds);
});

test("a renamed release fails the plan, since its app starts without the data", () => {
  const values = { "deploy/prod.yaml": yamlOf({ objects: [data(), WEB] }) };
  const [before, after] = ["shop", "store"].map((name) => {
    const own = values["deploy/prod.yaml"].replaceAll(/(name|claimName): data/g, `$1: ${name}`);
    return { ...script(upgrade(undefined, name)), "deploy/prod.yaml": own };
  });
  expect(planBetween(before, after).findings.map(({ finding }) => finding.rule)).toEqual(["claim-dropped"]);
});

describe("what a pipeline does beside its installs:", () => {
  const OLD = script(upgrade());
  const first = (...lines) => script(...lines, upgrade());
  const sourced = (line) => ({
    ...script(". ./prod.env", upgrade("-f $FILE --set image.tag=$TAG")),
    "prod.env": `${line}\n`,
  });
  const kind = (command) => script("if $LOCAL; then kind create cluster; fi", command);
  const other = (flags) => ({ ...OLD, ...workflow({ steps: [{ run: upgrade(flags) }] }) });
  const unnamed = (line) => script(line, "helm upgrade shop charts/app -f deploy/prod.yaml");
  const described = (files) => ({
    ...files,
    ".claimcheck.yaml": "helm: [{ name: shop, namespace: shop, chart: charts/app, values: [deploy/prod.yaml] }]\n",
  });

  test.each([
    ["it may uninstall first", OLD, first(`if helm status shop; then ${UNINSTALL}; fi`), "unread"],
    ["it deletes a claim", OLD, first("kubectl delete pvc shop-data -n shop"), "unread"],
    ["it deletes the namespace", OLD, first("NS=shop", "kubectl delete namespace $NS"), "unread"],
    ["it runs a new script that uninstalls", OLD, { ...first("./clean.sh"), "clean.sh": `${UNINSTALL}\n` }, "unread"],
    ["it deletes a Job", OLD, first("kubectl delete job shop -n shop"), ""],
    ["it uninstalls a preview", OLD, first("helm uninstall pr-$NUMBER -n shop"), ""],
    ["it gets a script for tearing down", OLD, { ...OLD, "down.sh": `${UNINSTALL}\n` }, ""],
    ["it edits a key of storage", OLD, first("yq -i '.persistence.enabled = false' deploy/prod.yaml"), "unread"],
    ["it edits a tag", OLD, first("yq -i '.image.tag = 2' deploy/prod.yaml"), ""],
    ["it is given another file", sourced("FILE=deploy/prod.yaml"), sourced("FILE=none.yaml"), "unread"],
    ["it is given another tag", sourced("TAG=1"), sourced("TAG=2"), ""],
    ["it takes a default", OLD, script('NS="${NS:-shop}"', upgrade().replace("-n shop", "-n $NS")), ""],
    ["it may make a cluster of its own", kind(upgrade()), kind(EMPTIED), "destroy data"],
    ["it upgrades with no values", OLD, other("--set image.tag=2"), "unread"],
    ["it upgrades and reuses them", OLD, other("--set image.tag=2 --reuse-values"), ""],
    ["it stops reusing them", script(upgrade("--reuse-values")), script(upgrade("")), "unread"],
    [
      "it sets HELM_NAMESPACE",
      unnamed("export HELM_NAMESPACE=a"),
      unnamed("export HELM_NAMESPACE=b"),
      "orphan data, create data",
    ],
    ["it is described too", described(OLD), described(script(EMPTIED)), "destroy data"],
  ])("%s", holds);
});

test("the name of values that cannot be read holds none of them", () => {
  const [before, after] = ["old", "new"].map((word) =>
    script(`${upgrade()} --set-json 'a={"password": ${word}-secret}'`),
  );
  expect(planBetween(before, after).notCompared.map(({ reason }) => reason)).toEqual([
    "the values in a change, and cannot be read",
  ]);
});

import { describe, expect, test } from "vitest";
import { inNamespace, deployment } from "../../support/objects";
import { yamlOf } from "../../support/workspace";
import { data, holds, KEEP, planBetween, SETTINGS, WEB } from "./support";

const entry = (rest = {}, objects = [data(), WEB]) => ({
  name: "shop",
  namespace: "shop",
  chart: "./charts/app",
  values: [{ objects }],
  ...rest,
});
const helmfile = (...releases) => ({
  "helmfile.yaml": yamlOf({ releases: [{ ...entry({}, [SETTINGS]), name: "other" }, ...releases] }),
});
const REMOTE = { chart: "stable/db", version: "1.0.0" };

test.each([
  ["loses a claim", helmfile(entry()), helmfile(entry({}, [])), "destroy data"],
  ["is switched off", helmfile(entry()), helmfile(entry({ installed: false })), "destroy data"],
  [
    "is switched off, with a kept claim",
    helmfile(entry({}, [data(KEEP)])),
    helmfile(entry({ installed: false })),
    "orphan data",
  ],
  ["is switched on", helmfile(entry({ installed: false })), helmfile(entry()), "create data"],
  ["leaves the list", helmfile(entry()), helmfile(), "orphan data"],
  [
    "fails its condition",
    helmfile(entry()),
    helmfile(entry({ condition: "shop.enabled", installed: false })),
    "orphan data",
  ],
  ["is renamed, and prints the same claim", helmfile(entry()), helmfile(entry({ name: "store" })), "refuse data"],
  [
    "moves to another file",
    helmfile(entry()),
    { ...helmfile(), "deploy/helmfile.yaml": yamlOf({ releases: [entry({ chart: "../charts/app" })] }) },
    "",
  ],
  ["is unread, and leaves the list", helmfile(entry(REMOTE)), helmfile(), ""],
  ["is unread, and is added", helmfile(), helmfile(entry(REMOTE)), ""],
  ["is unread, and is upgraded", helmfile(entry(REMOTE)), helmfile(entry({ ...REMOTE, version: "2.0.0" })), "unread"],
  [
    "is unread, and is switched off",
    helmfile(entry(REMOTE)),
    helmfile(entry({ ...REMOTE, installed: false })),
    "unread",
  ],
  ["is unread, and gets a timeout", helmfile(entry(REMOTE)), helmfile(entry({ ...REMOTE, timeout: 600 })), ""],
  [
    "may be switched off by the environment",
    helmfile(entry()),
    helmfile(entry({ installedTemplate: '{{ env "SHOP" }}' })),
    "unread",
  ],
  [
    "gets a patch of its claim",
    helmfile(entry()),
    helmfile(entry({ strategicMergePatches: [data(undefined, { size: "9Gi" })] })),
    "unread",
  ],
  [
    "is in a file that breaks",
    helmfile(entry()),
    { "helmfile.yaml": "releases:\n  - name: [shop\n" },
    "orphan data, unread",
  ],
])("a release that %s", holds);

test("a release in another namespace starts without its data, which stays behind", () => {
  const plan = planBetween(helmfile(entry()), helmfile(entry({ namespace: "store" })));
  expect(plan.claims.map(({ action, namespace }) => `${action} ${namespace}`)).toEqual(["orphan shop", "create store"]);
  expect(plan.findings).toMatchObject([{ fails: true, claims: [{ name: "data", namespace: "shop" }] }]);
});

describe("each environment is a cluster", () => {
  const files = (prod) => ({
    "helmfile.yaml.gotmpl": `environments:
  dev: { values: [{ apps: [blog] }] }
  prod: { values: [prod.yaml] }
---
helmfiles: [apps/*.yaml.gotmpl]
`,
    "prod.yaml": `apps: [${prod}]\n`,
    "apps/all.yaml.gotmpl": `environments:
  dev: { values: [{ apps: [blog] }] }
  prod: { values: [../prod.yaml] }
---
releases:
{{- range list "blog" "wiki" }}
  - name: {{ . }}
    namespace: {{ . }}
    chart: ../charts/app
    installed: {{ has . $.Values.apps }}
    values: [../values.yaml]
{{- end }}
`,
    "values.yaml": yamlOf({ objects: [data()] }),
  });

  test("and a value of one uninstalls only there", () => {
    expect(planBetween(files("blog, wiki"), files("wiki"))).toMatchObject({
      claims: [{ action: "destroy", name: "data", namespace: "blog", cluster: "prod" }],
      notCompared: [],
    });
  });
});

test("a claim that a plain file has is found by a release's pods", () => {
  const files = (claims) => ({
    ...helmfile(entry({}, [deployment("web", { claims })])),
    "claim.yaml": [inNamespace("shop", data())],
  });
  expect(planBetween(files(["data"]), files([])).findings).toMatchObject([{ finding: { rule: "data-left-behind" } }]);
});

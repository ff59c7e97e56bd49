import { expect, test } from "vitest";
import { CLAIM } from "../kustomize/support";
import { deploy } from "./support";

const APPS = {
  "apps/wiki/claim.yaml": CLAIM,
  "apps/My_Blog/claim.yaml": CLAIM,
  "apps/.hidden/claim.yaml": CLAIM,
  "envs/eu/config.json": '{ "env": { "name": "eu" } }',
  "envs/us/deep/config.json": '[{ "env": { "name": "us-1" } }, { "env": { "name": "us-2" } }]',
};

function expand(generator, name, path, rest = "", files = {}) {
  const template = `template: { metadata: { name: "${name}" }, spec: { source: { path: "${path}" } } }`;
  const result = deploy("argoproj.io/v1alpha1", "ApplicationSet", `generators: [${generator}]\n${template}\n${rest}`, {
    ...APPS,
    ...files,
  });
  return { ...result, apps: result.builds.map(({ label, site }) => `${label} ${site.folder.replace("/repo/", "")}`) };
}

const GO = "goTemplate: true";
const DIRECTORIES = "{ git: { directories: [{ path: apps/* }] } }";
const LIST = "{ list: { elements: [{ env: dev, values: { app: wiki } }, { env: prod, values: { app: wiki } }] } }";

test.each([
  ["a list", [LIST, "{{ env }}", "apps/{{values.app}}"], ["dev apps/wiki", "prod apps/wiki"]],
  [
    "directories",
    [DIRECTORIES, "{{path[0]}}-{{path.basenameNormalized}}", "{{path}}"],
    ["apps-my-blog apps/My_Blog", "apps-wiki apps/wiki"],
  ],
  [
    "directories less those excluded",
    [
      "{ git: { directories: [{ path: apps/* }, { path: apps/My*, exclude: true }] } }",
      "{{.path.basename}}",
      "{{.path.path}}",
      GO,
    ],
    ["wiki apps/wiki"],
  ],
  [
    "files, where a star crosses folders",
    ["{ git: { files: [{ path: envs/*/config.json }] } }", "{{env.name}}", "apps/wiki"],
    ["eu", "us-1", "us-2"].map((name) => `${name} apps/wiki`),
  ],
  [
    "a matrix whose second child uses the first",
    [
      `{ matrix: { generators: [${LIST}, { git: { directories: [{ path: "apps/{{.values.app}}" }] } }] } }`,
      "{{.env}}-{{.path.basename}}",
      "{{.path.path}}",
      GO,
    ],
    ["dev-wiki apps/wiki", "prod-wiki apps/wiki"],
  ],
  [
    "a selector",
    [LIST.replace(/ }$/, ", selector: { matchLabels: { env: prod } } }"), "{{env}}", "base"],
    ["prod base"],
  ],
  [
    "a templatePatch",
    [
      LIST,
      "{{.env}}",
      "base",
      `${GO}\ntemplatePatch: '{{ if eq .env "prod" }}spec: { source: { path: apps/wiki } }{{ end }}'`,
    ],
    ["dev base", "prod apps/wiki"],
  ],
])("%s", (_, [generator, name, path, rest], apps) =>
  expect(expand(generator, name, path, rest)).toMatchObject({ apps, skipped: [] }),
);

test("a generator that needs a cluster is skipped, and the others are expanded", () => {
  expect(expand(`{ clusters: {} }, ${LIST}`, "{{env}}", "base")).toMatchObject({
    folders: ["/repo/base", "/repo/base"],
    skipped: [{ reason: expect.stringContaining("no cluster in this repository matches") }],
  });
});

const clusterSecret = (name, labels) => `apiVersion: v1
kind: Secret
metadata: { name: ${name}, labels: { argocd.argoproj.io/secret-type: cluster, ${labels} } }
stringData: { name: ${name}, server: "https://${name}.example.com" }
`;
const SECRETS = {
  "argocd/eu.yaml": clusterSecret("eu", "tier: app"),
  "argocd/ci.yaml": clusterSecret("ci", "tier: ci"),
};
const OF_APPS = "{ clusters: { selector: { matchLabels: { tier: app } } } }";

test.each([
  ["committed Secrets", OF_APPS, SECRETS, ["eu base"]],
  ["all of them, and Argo CD's own", "{ clusters: {} }", SECRETS, ["ci base", "eu base", "in-cluster base"]],
  [
    "the configuration",
    OF_APPS,
    { ".claimcheck.yaml": "clusters: { us: { labels: { tier: app } }, lab: { nodes: 1 } }" },
    ["us base"],
  ],
])("the clusters generator takes %s", (_, generator, files, apps) =>
  expect(expand(generator, "{{name}}", "base", "", files)).toMatchObject({ apps, skipped: [] }),
);

test("a merge overrides the parameters of the first generator's sets, and adds none", () => {
  const clusters =
    "{ clusters: { selector: { matchExpressions: [{ key: tier, operator: Exists }] }, values: { app: base } } }";
  const list =
    "{ list: { elements: [{ name: eu, values: { app: apps/wiki } }, { name: moon, values: { app: base } }] } }";
  const { apps } = expand(
    `{ merge: { mergeKeys: [name], generators: [${clusters}, ${list}] } }`,
    "{{name}}",
    "{{values.app}}",
    "",
    SECRETS,
  );
  expect(apps).toEqual(["ci base", "eu apps/wiki"]);
});

test("a cluster whose Secret is encrypted leaves the set unexpanded", () => {
  const { skipped } = expand(OF_APPS, "{{name}}", "base", "", {
    "argocd/eu.yaml": `${clusterSecret("eu", "tier: app")}sops: { version: 3 }\n`,
  });
  expect(skipped).toMatchObject([{ reason: expect.stringContaining("is encrypted") }]);
});

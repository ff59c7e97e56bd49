import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { claimcheck, commitAll } from "../../support/command";
import { mounting } from "../../support/moves";
import * as k from "../../support/objects";
import { temporaryFolder, writeFiles, yamlOf } from "../../support/workspace";

const objects = [
  k.deployment("RELEASE-web", { claims: ["RELEASE-data"] }),
  k.claim("RELEASE-data"),
  k.templated("RELEASE-db", { log: {} }),
];
const CHART = {
  "web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
  "web/templates/app.yaml": yamlOf(objects).replaceAll("RELEASE", "{{ .Release.Name }}"),
};

test("no script acts on the stand-in for a release's name", () => {
  const root = temporaryFolder(CHART);
  const move = (...names) =>
    claimcheck(root, [
      ...["move", "shop/release-name-data", "--to-namespace", "store", "--out", "plan"],
      ...names.flatMap((pair) => ["--live-name", pair]),
    ]);
  expect(move()).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Add --live-name release-name-data=NAME --live-name log-release-name-db-0=NAME"),
  });
  expect(existsSync(join(root, "plan"))).toBe(false);

  expect(move("release-name-data=blog-data", "log-release-name-db-0=log-blog-db-0").status).toBe(0);
  const [script, readme] = ["move.sh", "README.md"].map((name) => readFileSync(join(root, "plan", name), "utf8"));
  expect(script).toContain("CLAIMS=(blog-data)\nNUMBERED=(log-blog-db)");
  expect([script, ...readme.match(/```sh[^`]*/g)].join()).not.toContain("release-name-");
  expect(readme).toContain("install this chart's release in namespace store");
});

function release(settings) {
  const spec = { chart: "./web", sourceRef: { kind: "GitRepository", name: "flux-system" } };
  const rest = { spec: { chart: { spec }, ...settings } };
  return { "release.yaml": yamlOf(k.object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "blog", rest)) };
}

const KEEP_NAME = expect.stringContaining("give the release the releaseName shop-blog");
const SET_NAMESPACE = expect.stringMatching(/set the namespace to store.*claim "shop-blog-data" .*must not change/);

test.each([
  ["as committed", { targetNamespace: "shop" }, [SET_NAMESPACE, KEEP_NAME]],
  ["with its name set", { targetNamespace: "shop", releaseName: "shop-blog" }, [SET_NAMESPACE]],
  ["edited already", { targetNamespace: "store" }, [KEEP_NAME]],
  ["edited in full", { targetNamespace: "store", releaseName: "shop-blog" }, []],
])("a release that is named after its namespace keeps its name: %s", (_, settings, edits) => {
  const root = temporaryFolder({ ...CHART, ...release({ targetNamespace: "shop" }) });
  commitAll(root);
  writeFiles(root, release(settings));
  const args = ["move", "shop/shop-blog-data", "--to-namespace", "store", "--since", "HEAD", "--out", "plan"];
  expect(claimcheck(root, args).status).toBe(0);
  expect(readFileSync(join(root, "plan/README.md"), "utf8").match(/^- `\w[^`]*\.yaml.*/gm) ?? []).toEqual(edits);
});

test("a class that the chart does not print is to be given in the release", () => {
  const root = temporaryFolder({ ...CHART, ...release({}) });
  expect(claimcheck(root, ["move", "blog-data", "--to-class", "fast", "--out", "plan"]).status).toBe(0);
  expect(readFileSync(join(root, "plan/README.md"), "utf8")).toMatch(
    /`release.yaml:4`: give claim "blog-data" the storageClassName fast, through this release's values/,
  );
});

const DATABASE = {
  "web/templates/db.yaml": yamlOf(
    k.object("postgresql.cnpg.io/v1", "Cluster", "db", { spec: { instances: 1, storage: { size: "1Gi" } } }),
  ),
};

test.each([
  ["on its own", {}, "shop/release-name-data", ["release-name-data=a", "log-release-name-db-0=log-a-db-0"]],
  ["in a release", release({ targetNamespace: "shop" }), "shop/shop-blog-data", []],
])("the guide names the database of a chart %s, and no claim that moves", (_, more, claim, names) => {
  const root = temporaryFolder({ ...CHART, ...DATABASE, ...more });
  const liveNames = names.flatMap((pair) => ["--live-name", pair]);
  const { stdout } = claimcheck(root, ["move", claim, "--to-namespace", "store", "--out", "plan", ...liveNames]);
  expect(stdout.match(/^.* does not move/gm)).toEqual([expect.stringContaining('Claim "db-1" of Cluster "db"')]);
  expect(readFileSync(join(root, "plan/README.md"), "utf8")).toContain('- `db-1`, of Cluster "db"');
});

describe("a claim that is new to Helm, on a volume that the manifests write", () => {
  const disk = (policy) =>
    yamlOf(
      k.volume("disk", {
        storageClassName: "manual",
        persistentVolumeReclaimPolicy: policy,
        ...k.csi("ebs.csi.aws.com"),
      }),
    );
  const app = (name) => ({
    "web/templates/app.yaml": yamlOf(
      k.deployment("web", { pod: mounting(name) }),
      k.claim(name, { storageClassName: "manual", volumeName: "disk" }),
    ),
  });
  function renamed(committed, edits = {}) {
    const root = temporaryFolder({ ...CHART, ...release({}), ...app("data"), ...committed });
    commitAll(root);
    writeFiles(root, { ...app("files"), ...edits });
    return { root, ...claimcheck(root, ["move", "data", "--to-name", "files", "--out", "plan"]) };
  }

  test("gets Retain in the patch", () => {
    const { root } = renamed({ "disk.yaml": disk("Delete") });
    expect(readFileSync(join(root, "plan/edits.patch"), "utf8")).toMatch(
      /\+ +persistentVolumeReclaimPolicy: Retain[^]*claim: data/,
    );
  });

  test.each([
    ["Delete", "Delete", 2],
    ["Delete", "Retain", 2],
    ["Retain", "Delete", 2],
    ["Retain", "Retain", 0],
  ])("needs Retain in both revisions of a chart, since a rollback applies the old one: %s to %s", (was, is, code) => {
    const { status, stderr } = renamed(
      { "web/templates/disk.yaml": disk(was) },
      { "web/templates/disk.yaml": disk(is) },
    );
    expect([status, stderr.includes("First set Retain there")]).toEqual([code, code === 2]);
  });
});

import { describe, expect, test } from "vitest";
import { linesOf } from "../../server/src/plan/summary";
import { commandsFor, mounting, planBetween, planned, set, web } from "../support/moves";
import * as k from "../support/objects";
import { yamlOf } from "../support/workspace";

const shop = (objects, namespace = "shop") => objects.map((one) => k.inNamespace(namespace, one));

const CHANGES = [
  ["a renamed claim", web("old"), web("new"), "old --to-name new"],
  ["a new claim beside the old", web("old"), [...web("new"), k.claim("old")], "old --to-name new"],
  ["a renamed StatefulSet", [set("db")], [set("pg")], "data-db-0 --to-name data-pg-0"],
  ["a conversion", web("old"), [set("web"), k.claim("old")], "old --to-name data-web-0"],
  ["the way back", [set("web", undefined, { replicas: 1 })], web("new"), "data-web-0 --to-name new"],
  [
    "another class",
    web("a", { storageClassName: "slow" }),
    web("a", { storageClassName: "fast" }),
    "a --to-class fast",
  ],
  [
    "a smaller size",
    web("a", { storageClassName: "slow", size: "9Gi" }),
    web("a", { storageClassName: "slow", size: "2Gi" }),
    "a --to-class slow --size 2Gi",
  ],
  ["a new name and class", web("old"), web("new", { storageClassName: "fast" }), "old --to-name new --to-class fast"],
  [
    "a larger template",
    [set("db", { data: {}, log: {} })],
    [set("db", { data: { size: "50Gi" }, log: {} })],
    "data-db-0 --size 50Gi",
  ],
  ["another namespace", shop(web("a")), shop(web("a"), "store"), "shop/a --to-namespace store"],
  [
    "a new name and namespace",
    shop(web("old")),
    shop(web("new"), "store"),
    "shop/old --to-name new --to-namespace store",
  ],
];

describe.each(CHANGES)("for %s", (_, before, after, command) => {
  test("the plan gives the exact command", () => {
    expect(commandsFor(before, after)).toEqual([command]);
  });

  test("the patch of that move makes the plan pass", async () => {
    const [{ claim, target }] = linesOf(planBetween(before, after)).flatMap(({ moves = [] }) => moves);
    const { texts, bystanders, untried, failures } = await planned(after, claim, target, { committed: before });
    expect([bystanders, untried, failures]).toEqual([[], [], []]);
    expect(planBetween(before, texts).fails).toBe(false);
  });
});

test.each([
  ["a removed app", web("old"), [k.claim("other")]],
  ["another directory of a new claim", web("old"), web("new", {}, { subPath: "inner" })],
  ["a claim that the cluster has already", [...web("old"), k.claim("new")], [...web("new"), k.claim("old")]],
  ["another class and namespace at once", shop(web("a")), shop(web("a", { storageClassName: "fast" }), "store")],
])("no command is given for %s", (_, before, after) => {
  expect(planBetween(before, after).fails).toBe(true);
  expect(commandsFor(before, after)).toEqual([]);
});

test("a namesake in another overlay adds the overlay to the command", () => {
  const files = (name) => ({
    "base/kustomization.yaml": "resources: [app.yaml]\n",
    "base/app.yaml": web(name),
    "prod/kustomization.yaml": "resources: [../base]\n",
    "test/kustomization.yaml": "resources: [../base]\n",
  });
  expect(commandsFor(files("old"), files("new"))).toEqual(["old prod --to-name new", "old test --to-name new"]);
});

describe("with the manifests as they were committed, the patch", () => {
  const patched = async (files, reference, target) => {
    const result = await planned(files, reference, target, { committed: files });
    expect(planBetween(files, result.texts).fails).toBe(false);
    return {
      ...result,
      text: result.texts["app.yaml"],
      renames: result.arrivals.map((one) => `${one.name} ${one.newName}`),
    };
  };

  test("renames a claim, its mounts and its volume's reservation", async () => {
    const volume = k.volume("disk", { ...k.NFS, claimRef: { namespace: "shop", name: "old" } });
    const { text } = await patched([...shop(web("old", { storageClassName: "" })), volume], "old", { name: "new" });
    expect(text).not.toContain("old");
  });

  test("renames a StatefulSet, with all its templates and its autoscaler", async () => {
    const scaler = k.hpa("db", { scaleTargetRef: { apiVersion: "apps/v1", kind: "StatefulSet", name: "db" } });
    const { text, renames } = await patched([set("db", { data: {}, log: {} }), scaler], "data-db-0", {
      name: "data-pg-0",
    });
    expect(renames).toEqual(["data-db-0 data-pg-0", "data-db data-pg", "log-db log-pg"]);
    expect(text.match(/name: pg$/gm)).toHaveLength(2);
  });

  test("renames one template", async () => {
    const { renames } = await patched([set("db", { data: {}, log: {} })], "log-db-0", { name: "wal-db-0" });
    expect(renames).toEqual(["log-db-0 wal-db-0", "log-db wal-db"]);
  });

  test("sets a name with a class, or with a namespace", async () => {
    expect((await patched(web("old"), "old", { name: "new", className: "fast" })).text).toMatch(
      /name: new[^]*storageClassName: fast/,
    );
    expect((await patched(shop(web("old")), "old", { name: "new", namespace: "store" })).text).not.toMatch(/old|shop/);
  });

  test("grows a template", async () => {
    expect((await patched([set("db")], "data-db-1", { size: "50Gi" })).text).toContain("storage: 50Gi");
  });
});

test("after a conversion, the old claim goes, and what else mounts it follows the data", async () => {
  const backup = k.cronJob("backup", { pod: mounting("old") });
  const after = [k.claim("old"), set("web"), backup];
  const { texts } = await planned(after, "old", { name: "data-web-0" }, { committed: [...web("old"), backup] });
  expect(texts["app.yaml"]).toBe(yamlOf(set("web"), k.cronJob("backup", { pod: mounting("data-web-0") })));
});

test.each([
  ["the data would be in another directory", web("old"), web("new", {}, { subPath: "inner" }), "old", { name: "new" }],
  ["the app is removed", web("a"), [k.claim("other")], "a", { className: "fast" }],
  [
    "a growth comes with a refused edit",
    [set("db")],
    [set("db", { data: { size: "50Gi" } }, { serviceName: "other" })],
    "data-db-0",
    { size: "50Gi" },
  ],
])("nothing is approved where %s", async (_, committed, files, reference, target) => {
  const { approved, failures, texts } = await planned(files, reference, target, { committed });
  expect(approved).toEqual([]);
  expect(failures).not.toEqual([]);
  expect(planBetween(committed, texts).fails).toBe(true);
});

test("another claim that the change destroys is not approved", async () => {
  const committed = [...web("old"), k.claim("other")];
  const { approved, bystanders } = await planned(web("new"), "old", { name: "new" }, { committed });
  expect([approved, bystanders.map(({ name }) => name)]).toEqual([["old"], ["other"]]);
});

test("a StatefulSet's claim loses the marks by which a tool would prune it", async () => {
  const { arrivals } = await planned([set("web")], "old", { name: "data-web-0" }, { committed: web("old") });
  expect(arrivals[0].patch.metadata).toMatchObject({
    labels: { "app.kubernetes.io/instance": null, app: "web" },
    annotations: { "argocd.argoproj.io/tracking-id": null, "meta.helm.sh/release-name": null },
  });
});

test("an operator's claim is refused, with the operator's own way", async () => {
  const database = k.object("postgresql.cnpg.io/v1", "Cluster", "db", {
    spec: { instances: 2, storage: { size: "1Gi" } },
  });
  await expect(planned([database], "db-2", { size: "5Gi" })).rejects.toThrow(
    /CloudNativePG would undo.*raise the size.*bootstrap.recovery/,
  );
});

describe("the guide suspends the outermost controller first, and resumes nothing before the merge is fetched", () => {
  const commandsIn = async (files) => {
    const { guide } = await planned(files, "old", { name: "new" }, { committed: files });
    return guide.match(/^(flux|argocd|bash|git) .*/gm).map((line) => line.replace(" --namespace flux-system", ""));
  };

  test("under Flux", async () => {
    const deployed = (name) =>
      k.flux(name, { path: name, prune: true, sourceRef: { kind: "GitRepository", name: "flux-system" } });
    expect(
      await commandsIn({
        "root.yaml": [deployed("apps")],
        "apps/shop.yaml": [deployed("shop")],
        "shop/app.yaml": web("old"),
      }),
    ).toEqual([
      "git apply plan/edits.patch",
      "flux suspend kustomization apps",
      "flux suspend kustomization shop",
      "bash plan/move.sh",
      "flux reconcile source git flux-system",
      "flux resume kustomization apps",
      "flux resume kustomization shop",
    ]);
  });

  test("under Argo CD", async () => {
    const spec = {
      source: { repoURL: ".", path: "shop" },
      destination: { namespace: "shop" },
      syncPolicy: { automated: { prune: true } },
    };
    const application = k.object("argoproj.io/v1alpha1", "Application", "shop", { spec });
    expect(await commandsIn({ "shop.yaml": [application], "shop/app.yaml": web("old") })).toEqual([
      "git apply plan/edits.patch",
      "argocd app set shop --sync-policy none",
      "bash plan/move.sh",
      "argocd app get shop --hard-refresh",
      "argocd app sync shop",
      "argocd app set shop --sync-policy automated --auto-prune",
    ]);
  });
});

test("on the way back to a Deployment, the claims of the other pods are left for a person to approve", async () => {
  const { approved, failures } = await planned(web("new"), "data-web-0", { name: "new" }, { committed: [set("web")] });
  expect([approved, failures.length]).toEqual([["data-web-0"], 1]);
});

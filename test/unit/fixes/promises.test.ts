import { describe, expect, test } from "vitest";
import { FIX_IDS } from "../../../server/src/rules/registry";
import { MANIFEST_RULES } from "../../support/rules";
import { reportsOf } from "../../../server/src/findings/occurrences";
import { analyse } from "../../support/analysis";
import { gives, offers } from "../../support/cases";
import { FURTHER_EXAMPLES } from "../further-examples";
import * as k from "../../support/objects";

async function fixOf(id, files, context = {}) {
  const { findings, fixes } = analyse(files, context);
  return (await Promise.all(findings.map((finding) => fixes(finding)))).flat().find((fix) => fix.id === id);
}

test("no postcondition holds before its fix is made", () => {
  const tried = new Set();
  for (const { id, example } of MANIFEST_RULES) {
    for (const one of [example.bad, ...(FURTHER_EXAMPLES[id] ?? [])]) {
      const { service, findings } = one.committed ? analyse(one.files, one) : analyse(one, example);
      const [{ subject, rule, ordinal, fixes }] = findings[0].occurrences;
      const proposals = (fixes ?? reportsOf(service.graph(), subject, rule.check)[ordinal].fixes)?.() ?? [];
      for (const fix of proposals.filter(Boolean)) {
        expect(fix.holds(service.graph(), service.change), fix.id).toBe(false);
        expect(fix.changes, fix.id).not.toEqual([]);
        tried.add(fix.id);
      }
    }
  }
  expect(tried).toEqual(new Set(FIX_IDS));
});

const overlays = (base, settings) => ({
  "base/app.yaml": base,
  "base/kustomization.yaml": [{ resources: ["app.yaml"] }],
  ...Object.fromEntries(
    Object.entries(settings).map(([name, rest]) => [
      `${name}/kustomization.yaml`,
      [{ resources: ["../base"], ...rest }],
    ]),
  ),
});

test("a fix of a base has to keep its promise in every overlay", async () => {
  const longhorn = (name, parameters) => ({ ...k.storageClass(name, "driver.longhorn.io"), parameters });
  const base = [
    k.deployment("web", { replicas: 2, ...k.RECREATE, claims: ["data"] }),
    k.claim("data", { storageClassName: "files" }),
    longhorn("files"),
    longhorn("machines", { migratable: "true" }),
  ];
  const onClass = (name) => {
    const patch = JSON.stringify({ ...k.claim("data"), spec: { storageClassName: name } });
    return overlays(base, { a: {}, b: { patches: [{ patch }] } });
  };
  expect(await fixOf("use-rwx", onClass("files"))).toBeDefined();
  expect(await fixOf("use-rwx", onClass("machines"))).toBeUndefined();
});

describe("a budget with neither field", () => {
  const files = [k.budget("web", { app: "web" }), k.deployment("web", { replicas: 3 })];
  gives("warning drain-blocked", "allows no eviction", files);
  offers("allow-one-eviction", "can be given one", files);
});

describe("use-recreate gives the command", () => {
  const app = (metadata) => [k.withMetadata(k.deployment("web", { claims: ["data"] }), metadata), k.claim("data")];
  const targetsIn = async (files) =>
    Array.from(
      (await fixOf("use-recreate", files)).caution.matchAll(/kubectl patch deployment (.*?) --type/g),
      (m) => m[1],
    );

  test.each([
    [{ namespace: "shop" }, "web --namespace shop"],
    [{}, "web --namespace NAMESPACE"],
    [{ name: "web; rm -rf x", namespace: "--all" }, "NAME --namespace NAMESPACE"],
  ])("for %j", async (metadata, target) => expect(await targetsIn(app(metadata))).toEqual([target]));

  test("for each build that it changes", async () => {
    const files = overlays(app({}), { a: { namespace: "a" }, b: { namespace: "b", namePrefix: "b-" } });
    expect(await targetsIn(files)).toEqual(["web --namespace a", "b-web --namespace b"]);
  });
});

describe("use-similar-name says what the claim holds", () => {
  const mounting = (...claims) => [k.deployment("web", { ...k.RECREATE, claims: ["data"] }), ...claims];
  const fixFor = (committed, claim = k.claim("data-new")) => fixOf("use-similar-name", mounting(claim), { committed });

  test("after a rename", async () => {
    expect(await fixFor(mounting(k.claim("data")))).toMatchObject({
      title: 'Change to "data-new" (that claim is new, and starts empty)',
      caution: expect.stringContaining(`The pods' data is in claim "data"`),
    });
  });

  test("a new claim on an old volume need not be empty", async () => {
    const fix = await fixFor(mounting(k.claim("data")), k.claim("data-new", { volumeName: "disk" }));
    expect(fix.title).toBe('Change to "data-new" (that claim is new)');
  });

  test.each([[mounting(k.claim("data-new"))], [undefined]])("otherwise it promises nothing", async (committed) => {
    expect(await fixFor(committed)).toMatchObject({ title: expect.stringContaining("whatever"), caution: undefined });
  });
});

test("a dump of Bound objects is not to be cleaned in the cluster", async () => {
  const dump = MANIFEST_RULES.find(({ id }) => id === "stale-binding").example.bad.map((object) => ({
    ...object,
    status: { phase: "Bound" },
  }));
  expect(analyse(dump).findings[0].message).toMatch(/only to re-create it\. The live one is Bound and needs it/);
  expect(await fixOf("clean-export", dump)).toMatchObject({
    title: expect.stringContaining("not for live objects"),
    caution: expect.stringContaining("Never apply it to the live ones"),
  });
});

describe("a fix changes only what needs it", () => {
  const base = [k.deployment("web", { replicas: 3, ...k.RECREATE, claims: ["data"] }), k.claim("data")];
  const withMode = (mode) => ({ patches: [{ patch: JSON.stringify(k.claim("data", { mode })) }] });
  const replicas = (count) => ({ replicas: [{ name: "web", count }] });

  test.each(["single-replica", "colocate", "convert-to-statefulset"])("%s spares a sound overlay", async (id) => {
    expect(await fixOf(id, overlays(base, { dev: {}, prod: withMode("ReadWriteMany") }))).toBeUndefined();
    expect(await fixOf(id, overlays(base, { dev: {}, prod: {} }))).toBeDefined();
  });

  test("it may reach an overlay that has the fault as a finding of its own, and says so", async () => {
    const single = [k.deployment("web", { replicas: 1, ...k.RECREATE, claims: ["data"] }), k.claim("data")];
    const fix = await fixOf("colocate", overlays(single, { a: replicas(2), b: replicas(3), c: replicas(4) }));
    expect(fix.title).toMatch(/also changes b and c$/);
  });
});

describe("an image that is not known", () => {
  const running = (image, mountPath, env = []) => {
    const workload = k.deployment("db", { claims: ["data"] });
    const [container] = workload.spec.template.spec.containers;
    Object.assign(container, { image, env, volumeMounts: [{ ...container.volumeMounts[0], mountPath }] });
    return [workload, k.claim("data")];
  };
  const ALL = "stop-before-start use-recreate colocate";

  offers("use-recreate", "may be a server by its name", running("bitnami/postgresql-repmgr:16.3.0", "/data"));
  offers("use-recreate", "or by the part before server", running("mcr.microsoft.com/mssql/server:2022", "/data"));
  offers("use-recreate", "or by where it mounts the claim", running("acme/orders:1", "/var/lib/mysql"));
  offers("use-recreate", "or by a variable", running("acme/orders:1", "/data", [{ name: "PGDATA", value: "/data" }]));
  offers(ALL, "is none if it only serves one", running("acme/postgres-backup:1", "/data"));
  offers(ALL, "or if the configuration says so", running("acme/postgres-docs:1", "/data"), {
    config: { images: [{ name: "acme/postgres-docs", dataDirectory: "/data", singleWriter: false }] },
  });
});

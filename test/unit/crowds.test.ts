import { describe, expect, test } from "vitest";
import { fixesFor } from "../../server/src/trials/fixing";
import { candidatesFor, editsTogether } from "../../server/src/trials/fixing-together";
import { offersFor } from "../../server/src/trials/offers";
import { analyse, ROOT } from "../support/analysis";
import * as k from "../support/objects";
import { yamlOf } from "../support/workspace";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const user = (name, claim, replicas = 2) => k.deployment(name, { replicas, ...k.RECREATE, claims: [claim] });

describe("an answer that many checks share follows an edit", () => {
  const rulesAfter = (service, name, objects) => {
    service.setBuffer(`${ROOT}/${name}`, yamlOf(objects));
    return service
      .finish()
      .findings()
      .map(({ rule }) => rule);
  };

  test.each([12, 120])("whether %i rival claims agree", (count) => {
    const { service, findings } = analyse({
      ...Object.fromEntries(times(count, (index) => [`claim-${index}/claim.yaml`, [k.claim("data")]])),
      ...Object.fromEntries(times(3, (index) => [`app-${index}/app.yaml`, [user(`app-${index}`, "data")]])),
    });
    expect(findings).toHaveLength(3);
    expect(rulesAfter(service, "claim-7/claim.yaml", [k.claim("data", { mode: "ReadWriteMany" })])).toEqual([]);
    expect(rulesAfter(service, "claim-7/claim.yaml", [k.claim("data")])).toHaveLength(3);
    const shared = k.defaultClass(k.storageClass("files", "nfs.csi.k8s.io"));
    expect(rulesAfter(service, "class.yaml", [shared])).toEqual([]);
  });

  test("which volumes fit, for each size that is asked for", () => {
    const volume = (name, size) => k.volume(name, { ...k.NFS, size, storageClassName: "" });
    const claims = [
      ["small", "1Gi"],
      ["large", "5Gi"],
      ["larger", "6Gi"],
    ].map(([name, size]) => k.claim(name, { size, storageClassName: "" }));
    const { service, verdicts } = analyse({
      "claims.yaml": claims,
      "volumes.yaml": times(12, (index) => volume(`disk-${index}`, "1Gi")),
    });
    expect(verdicts).toEqual(["warning claim-cannot-bind", "warning claim-cannot-bind"]);
    expect(rulesAfter(service, "more.yaml", [volume("big", "5Gi")])).toEqual(["claim-cannot-bind"]);
  });
});

test("colocate is not offered for more workloads than a node holds", async () => {
  const offered = async (count) => {
    const { fixes } = analyse([k.claim("data"), ...times(count, (index) => user(`app-${index}`, "data", 1))]);
    return (await fixes()).map(({ id }) => id);
  };
  expect([await offered(6), await offered(111)]).toEqual([["colocate"], []]);
});

describe("one trial for several fixes", () => {
  const together = ({ service, findings }, id) => {
    const candidates = findings.flatMap((finding) =>
      candidatesFor(service, finding).filter(({ fix }) => fix.id === id),
    );
    expect(candidates.length).toBe(findings.length);
    return editsTogether(service, candidates);
  };
  const apps = times(3, (index) => [user(`app-${index}`, `data-${index}`), k.claim(`data-${index}`)]).flat();

  test.each(["colocate", "convert-to-statefulset", "single-replica"])(
    "%s gives what it gives one at a time",
    async (id) => {
      const first = analyse(apps);
      let state = first;
      while (state.findings.length > 0)
        state = analyse(state.after((await state.fixes()).find((fix) => fix.id === id)));
      expect(first.after({ files: await together(first, id) })).toEqual(state.texts);
    },
  );

  test("convert-to-statefulset does so within one build", async () => {
    const analysis = analyse({ "app.yaml": apps, "kustomization.yaml": "resources: [app.yaml]\n" });
    const files = await together(analysis, "convert-to-statefulset");
    expect(analyse(analysis.after({ files })).findings).toEqual([]);
  });

  test("not where two of them would take the same claim", async () => {
    const claim = k.claim("uploads", { mode: "ReadWriteMany" });
    const analysis = analyse([user("web", "upload", 1), user("api", "uplaods", 1), claim]);
    expect(await together(analysis, "use-similar-name")).toBeUndefined();
  });

  test("not where one also changes a build that has no fault", async () => {
    const analysis = analyse({
      "base/app.yaml": apps,
      "base/kustomization.yaml": "resources: [app.yaml]\n",
      "prod/kustomization.yaml": "resources: [../base]\n",
      "test/kustomization.yaml": "resources: [../base]\nreplicas: [{name: app-0, count: 1}]\n",
    });
    expect(await together(analysis, "colocate")).toBeUndefined();
  });
});

describe("a crowd is offered what each finding is offered alone", () => {
  const apps = times(17, (index) => [user(`app-${index}`, `data-${index}`), k.claim(`data-${index}`)]).flat();
  const built = (more = "") => ({ "base/app.yaml": apps, "base/kustomization.yaml": `resources: [app.yaml]\n${more}` });
  const misspelt = times(9, (index) => [user(`app-${index}`, "upload", 1)]).flat();

  test.each([
    ["in one file", apps],
    ["in one build", built()],
    [
      "under one patch",
      built(`patches: [{target: {kind: Deployment}, patch: '[{op: add, path: /spec/replicas, value: 3}]'}]`),
    ],
    [
      "where one fix also changes another build",
      {
        ...built(),
        "prod/kustomization.yaml": "resources: [../base]\n",
        "test/kustomization.yaml": "resources: [../base]\nreplicas: [{name: app-3, count: 1}]\n",
      },
    ],
    ["where all want one claim", [...misspelt, k.claim("uploads", { mode: "ReadWriteMany" })]],
  ])("%s", async (_, files) => {
    const { service, findings } = analyse(files);
    const alone = [];
    for (const finding of findings)
      alone.push((await fixesFor(service, finding)).map(({ id, title }) => ({ id, title })));
    const offers = await offersFor(service, findings);
    expect(alone.flat().length).toBeGreaterThan(8);
    expect(findings.map((finding) => offers.get(finding))).toEqual(alone);
  });
});

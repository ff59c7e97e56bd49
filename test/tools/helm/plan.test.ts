import { describe, expect, test } from "vitest";
import { planOf } from "../../../server/src/plan/plan";
import { HelmProcess } from "../../../server/src/host/helm";
import { Service } from "../../../server/src/service/service";
import { hostOf, ROOT } from "../../support/analysis";
import { annotated, claim, object } from "../../support/objects";
import { yamlOf } from "../../support/workspace";
import { chart } from "./charts";

function release(name, values = {}) {
  const spec = { chart: "./app", sourceRef: { kind: "GitRepository", name: "flux-system" } };
  return yamlOf(object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, { spec: { chart: { spec }, values } }));
}

/** The plan, and the release of each job that helm was given. */
async function planned(before, after) {
  const [real, rendered] = [new HelmProcess("helm", undefined), []];
  const helm = {
    resultOf: (job) => real.resultOf(job),
    run(job, signal) {
      rendered.push(job.name);
      return real.run(job, signal);
    },
  };
  const service = new Service(hostOf({ ...chart("app"), ...after }), { roots: [ROOT], home: ROOT, helm });
  service.setRevision(hostOf({ ...chart("app"), ...before }));
  await service.finishWithCharts();
  return { plan: planOf(service.comparing), rendered: rendered.sort() };
}

test("only a release that has changed is rendered for both revisions", async () => {
  const { plan, rendered } = await planned(
    { "blog.yaml": release("blog"), "shop.yaml": release("shop"), "wiki.yaml": release("wiki") },
    {
      "blog.yaml": release("blog"),
      "moved/shop.yaml": `# Reformatted\n${release("shop").replace("kind: HelmRelease", 'kind:   "HelmRelease"')}`,
      "wiki.yaml": release("wiki", { persistence: { size: "2Gi" } }),
    },
  );
  expect(plan).toMatchObject({ claims: [{ action: "grow", name: "wiki-app" }], notCompared: [], unchanged: 2 });
  // A chart of the repository takes two jobs for one rendering, the second to learn where each value is written.
  expect(rendered).toEqual(["blog", "blog", "shop", "shop", "wiki", "wiki", "wiki", "wiki"]);
});

describe("a claim that an upgrade may not print", () => {
  const LOOKUP = 'lookup "v1" "PersistentVolumeClaim" .Release.Namespace "extra"';
  const plain = yamlOf(claim("extra"));
  const kept = yamlOf(annotated(claim("extra"), { "helm.sh/resource-policy": "keep" }));
  const under = (condition, text = plain) => `{{- if ${condition} }}\n${text}{{- end }}\n`;
  test.each([
    ["on install only", plain, under(".Release.IsInstall"), 1],
    ["unless it exists", plain, under(`not (${LOOKUP})`), 1],
    ["by way of a variable", plain, `{{- $old := ${LOOKUP} }}\n${under("not $old")}`, 1],
    ["with keep", kept, under(`not (${LOOKUP})`, kept), 0],
    ["on either occasion", plain, under("or .Release.IsInstall .Release.IsUpgrade"), 0],
    ["with a lookup for one field", plain, plain + under(LOOKUP, "  volumeName: old\n"), 0],
    ["with no upgrade", under(".Release.IsInstall"), `{{/* Once. */}}\n${under(".Release.IsInstall")}`, 0],
  ])("%s", async (_, before, after, gaps) => {
    const files = (text) => ({ "wiki.yaml": release("wiki"), "app/templates/extra.yaml": text });
    const { plan } = await planned(files(before), files(after));
    expect(plan.claims).toEqual([]);
    expect(plan.notCompared).toMatchObject(Array(gaps).fill({ reason: expect.stringContaining('claim "extra"') }));
  });
});

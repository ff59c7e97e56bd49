import { describe, expect, test } from "vitest";
import { symptomsLike } from "../../server/src/why/symptoms";
import { CHART_RULES, exampleChart } from "../support/rules";
import { writeFiles } from "../support/workspace";
import { scenario, temporaryFolder, type Cluster } from "./harness";

// Each chart rule's examples are installed and then upgraded, with nothing edited.

const namesOf = async (cluster: Cluster, jsonpath: string, ...what: string[]) =>
  cluster.kubectl("get", ...what, "-o", `jsonpath=${jsonpath}`);

/** By rule. Each gets a way to install or upgrade, which gives helm's error, and says whether the fault showed. */
const SHOWS: Record<string, (cluster: Cluster, deliver: () => Promise<string>) => Promise<boolean>> = {
  async "credential-regenerated"(cluster, deliver) {
    const state = async () => {
      expect(await deliver()).toBe("");
      return [await namesOf(cluster, "{.data.password}", "secret", "db"), await namesOf(cluster, "{..uid}", "pvc")];
    };
    const [password, claim] = await state();
    const [nextPassword, nextClaim] = await state();
    expect(nextClaim).toBe(claim);
    return nextPassword !== password;
  },

  async "claim-name-unstable"(cluster, deliver) {
    expect([await deliver(), await deliver()]).toEqual(["", ""]);
    return cluster.reclaimed.length > 0;
  },

  async "null-storage-class"(_, deliver) {
    expect(await deliver()).toBe("");
    const error = await deliver();
    if (error)
      expect(
        symptomsLike(error).flatMap(({ causes }) => causes),
        error,
      ).toContain("null-storage-class");
    return error !== "";
  },
};

// The example of the last needs an operator, and what the chart prints is all there is to it.
test("every chart rule is shown", () => {
  expect([...Object.keys(SHOWS), "storage-value-ignored"]).toEqual(CHART_RULES.map(({ id }) => id));
});

describe.concurrent.each([
  ["Helm 3", process.env.HELM_3 ?? "HELM_3 is not set"],
  ["Helm 4", "helm"],
])("under %s", (_, helm) => {
  const cases = CHART_RULES.filter(({ id }) => id in SHOWS).flatMap((rule) =>
    [true, false].map((isBad) => ({ id: rule.id, rule, isBad })),
  );
  test.each(cases)("$id shows its fault: $isBad", ({ id, rule, isBad }) =>
    scenario({ nodes: 1 }, async (cluster) => {
      const cwd = temporaryFolder();
      writeFiles(cwd, exampleChart(rule, !isBad));
      const deliver = async () => {
        const flags = ["--disable-openapi-validation", "--namespace", cluster.name("default")];
        const { status, stderr } = await cluster.run([helm, "upgrade", "--install", "app", "./app", ...flags], { cwd });
        await cluster.settle();
        return status === 0 ? "" : stderr;
      };
      expect(await SHOWS[id](cluster, deliver)).toBe(isBad);
    }),
  );
});

import { expect, test } from "vitest";
import { yamlOf } from "../../support/workspace";
import { data, holds, kustomization, planBetween, SETTINGS } from "./support";

const values = (...objects) => yamlOf({ objects });
const described = (...helm) => ({ ".claimcheck.yaml": yamlOf({ helm }) });
const ORDERS = { name: "orders", namespace: "shop", cluster: "prod", chart: "charts/app", values: ["prod.yaml"] };
const REMOTE = { ...ORDERS, chart: "db", repository: "https://charts.example.com", version: "1.0.0" };
const WITH = { "prod.yaml": values(data()) };
const WITHOUT = { "prod.yaml": values(SETTINGS) };

test.each([
  ["loses a claim", { ...described(ORDERS), ...WITH }, { ...described(ORDERS), ...WITHOUT }, "destroy data"],
  ["is described by the change that takes its claim", WITH, { ...described(ORDERS), ...WITHOUT }, "destroy data"],
  ["is only described", WITH, { ...described(ORDERS), ...WITH }, ""],
  [
    "only gets its name",
    { ...described({ chart: "charts/app", values: ["prod.yaml"] }), ...WITH },
    { ...described(ORDERS), ...WITH },
    "",
  ],
  ["is new", {}, { ...described(ORDERS), ...WITH }, "create data"],
  ["is no longer described", { ...described(ORDERS), ...WITH }, { ...described(), ...WITH }, "destroy data"],
  ["has a remote chart, and is new", {}, { ...described(REMOTE), ...WITH }, ""],
])("a release under helm: that %s", holds);

test("fetch would bring its remote chart", () => {
  const { notCompared } = planBetween({ ...described(REMOTE), ...WITH }, { ...described(REMOTE), ...WITHOUT });
  expect(notCompared).toMatchObject([{ cause: "chart-not-fetched", fetchable: true, file: "/repo/prod.yaml" }]);
});

test("a glob gives one release for each match", () => {
  const config = described({
    name: "orders",
    namespace: "shop-*",
    cluster: "*",
    chart: "charts/app",
    values: ["env/common.yaml", "env/*.yaml"],
  });
  const files = { ...config, "env/common.yaml": values(data()), "env/dev.yaml": "a: 1\n", "env/prod.yaml": "a: 2\n" };
  const { claims, unchanged } = planBetween(files, { ...files, "env/prod.yaml": values() });
  expect([claims, unchanged]).toMatchObject([[{ action: "destroy", namespace: "shop-prod", cluster: "prod" }], 1]);
});

const beside = (files) => Object.fromEntries(Object.entries(files).map(([name, text]) => [`charts/app/${name}`, text]));

test.each([
  ["production's own", { "values-prod.yaml": values(data()) }, { "values-prod.yaml": values() }, "destroy data"],
  [
    "the defaults, which every environment overrides",
    { "values.yaml": values(data()), "values-prod.yaml": values(data()) },
    { "values.yaml": values(), "values-prod.yaml": values(data()) },
    "",
  ],
  [
    "what they share",
    { "values-common.yaml": values(data()), "prod.values.yaml": "a: 1\n" },
    { "values-common.yaml": values(), "prod.values.yaml": "a: 1\n" },
    "destroy data",
  ],
])("beside a chart that nothing names, an edit of %s", (name, before, after, expected) =>
  holds(name, beside(before), beside(after), expected),
);

test("an app of apps is followed in each of its environments", () => {
  const files = (...apps) => ({
    ...beside({ "values-prod.yaml": values(SETTINGS, ...apps), "values-dev.yaml": values(kustomization("shop")) }),
    "apps/shop/claim.yaml": [data()],
  });
  expect(planBetween(files(kustomization("shop")), files()).claims).toMatchObject([
    { action: "destroy", name: "data", cluster: "prod" },
  ]);
});

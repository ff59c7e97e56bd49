import { beforeAll, describe, expect, test } from "vitest";
import { loadHclParser } from "../../../server/src/builds/terraform/syntax";
import { yamlOf } from "../../support/workspace";
import { data, holds, KEEP, planBetween, REPLACED } from "./support";

beforeAll(loadHclParser);

const FILES = {
  "data.yaml": yamlOf({ objects: [data()] }),
  "kept.yaml": yamlOf({ objects: [data(KEEP)] }),
  "none.yaml": "objects: []\n",
  "charts/app/templates/note.txt": "Its objects may be a PersistentVolumeClaim.",
};

/** Each argument is an expression, and `more` is further lines. */
function release({ label = "shop", more = "", ...args } = {}) {
  const all = { name: '"shop"', namespace: '"shop"', chart: '"./charts/app"', values: '[file("data.yaml")]', ...args };
  const lines = Object.entries(all).map(([name, expression]) => `  ${name} = ${expression}\n`);
  return `resource "helm_release" "${label}" {\n${lines.join("")}${more}\n}\n`;
}

const PROVIDER = 'provider "helm" {}\n';
const tf = (...blocks) => ({ ...FILES, "main.tf": blocks.join("\n") });
const moved = (from, to) => `moved {\n from = ${from}\n to = ${to}\n}`;
const removed = (from, destroy) => `removed {\n from = ${from}\n lifecycle {\n destroy = ${destroy}\n }\n}`;
const variable = (name, value) => `variable "${name}" {\n${value === undefined ? "" : `default = ${value}`}\n}`;
const SIZE = "objects[0].spec.resources.requests.storage";

describe("a release", () => {
  test.each([
    ["stays as it is", tf(release()), tf(release({ timeout: 600 })), ""],
    ["is added", tf(), tf(release()), "create data"],
    ["is removed", tf(release()), tf(), "destroy data"],
    ["is removed, with its claim kept", tf(release({ values: '[file("kept.yaml")]' })), tf(), "orphan data"],
    ["gets another name", tf(release()), tf(release({ name: '"store"' })), REPLACED],
    ["gets another namespace", tf(release()), tf(release({ namespace: '"store"' })), REPLACED],
    ["gets another chart", tf(release()), tf(release({ chart: '"./charts/other"' })), ""],
    ["gets another address", tf(release()), tf(release({ label: "store" })), REPLACED],
    [
      "is moved",
      tf(release()),
      tf(
        release({ label: "c" }),
        moved("helm_release.shop", "helm_release.b"),
        moved("helm_release.b", "helm_release.c"),
      ),
      "",
    ],
    ["is forgotten", tf(release()), tf(removed("helm_release.shop", false)), "orphan data"],
    ["is destroyed by `removed`", tf(release()), tf(removed("helm_release.shop", true)), "destroy data"],
    ["goes while another is forgotten", tf(release()), tf(removed("helm_release.sho", false)), "destroy data"],
    ["gets a count", tf(release()), tf(release({ count: 1 })), ""],
    ["gets a count of 0", tf(release()), tf(release({ count: 0 })), "destroy data"],
    ["goes to another file", tf(release()), { ...FILES, "shop.tofu": release() }, ""],
    ["loses its values", tf(release()), tf(release({ values: "[]" })), "destroy data"],
    ["loses its values, and reuses them", tf(release()), tf(release({ values: "[]", reuse_values: true })), ""],
    ["has its values file changed", tf(release()), { ...tf(release()), "data.yaml": "objects: []" }, "destroy data"],
    ["is overridden", tf(release()), { ...tf(release()), "override.tf": release({ count: 0 }) }, "destroy data"],
    ["can no longer be parsed", tf(release()), tf(release({ more: "= = ${" })), "orphan data, unread"],
  ])("%s", holds);
});

describe("values", () => {
  const grown = (more) => tf(release({ more }));
  const GROWS = "grow data";
  test.each([
    ["a `set` block", tf(release()), grown(`set {\n name = "${SIZE}"\n value = "2Gi"\n}`), GROWS],
    ["a `set` list", tf(release()), grown(`set = [{ name = "${SIZE}", value = "2Gi" }]`), GROWS],
    [
      "`set_sensitive` wins",
      tf(release()),
      grown(`set_sensitive = [{ name = "${SIZE}", value = "2Gi" }]\nset = [{ name = "${SIZE}", value = "1Gi" }]`),
      GROWS,
    ],
    [
      "a dynamic block",
      tf(release()),
      grown(
        `dynamic "set" {\n for_each = { "${SIZE}" = "2Gi" }\n content {\n name = set.key\n value = set.value\n}\n}`,
      ),
      GROWS,
    ],
    [
      "`set_list`",
      tf(release()),
      grown('set_list = [{ name = "objects[0].spec.accessModes", value = ["ReadWriteMany"] }]'),
      "refuse data",
    ],
    [
      "`template_file`",
      tf(release()),
      tf(
        'data "template_file" "a" {\n template = file("none.yaml")\n}',
        release({ values: "[data.template_file.a.rendered]" }),
      ),
      "destroy data",
    ],
    [
      "`yamlencode`",
      tf(release()),
      tf(release({ values: `[yamlencode(${JSON.stringify({ objects: [data()] })})]` })),
      "",
    ],
  ])("%s", holds);
});

describe("variables", () => {
  const counted = (value, ...rest) => tf(variable("on", value), release({ count: "var.on ? 1 : 0" }), ...rest);
  const classed = (value, ...rest) =>
    tf(variable("on", true), release({ set: `[{ name = "storageClass", value = ${value} }]` }), ...rest);
  const each = (keys, ...rest) => tf(release({ for_each: `toset(${keys})`, namespace: "each.key" }), ...rest);
  const environments = (prod) => ({ ...counted(true), "envs/dev.tfvars": "on = false", "envs/prod.tfvars": prod });
  test.each([
    ["a default switches it off", counted(true, PROVIDER), counted(false, PROVIDER), "destroy data"],
    ["a default that unseen callers may override does", counted(true), counted(false), "unread"],
    ["an expression gives way to what its default gave", classed('var.on ? "a" : "b"'), classed('"a"'), "unread"],
    ["so it does in a root module", classed('var.on ? "a" : "b"', PROVIDER), classed('"a"', PROVIDER), ""],
    ["terraform.tfvars does", counted(true), { ...counted(true), "terraform.tfvars": "on = false" }, "destroy data"],
    ["one environment's file does", environments("on = true"), environments("on = false"), "destroy data"],
    ["a key leaves `for_each`", each('["a", "b"]'), each('["b"]'), "destroy data"],
    ["it gets a key", tf(release()), each('["shop"]'), REPLACED],
    [
      "it is moved to a key",
      tf(release()),
      each('["shop"]', moved("helm_release.shop", 'helm_release.shop["shop"]')),
      "",
    ],
  ])("%s", holds);
});

describe("what is not known", () => {
  const layered = (lines) => tf(release({ values: `[file("data.yaml"), <<-EOT\n${lines}\nEOT\n]` }));
  const namespaced = (expression, name = "shop") =>
    tf(
      `resource "kubernetes_namespace" "a" {\n metadata {\n name = "${name}"\n }\n}`,
      release({ namespace: expression }),
    );
  const branch = (size) => layered(`persistence:\n%{ if var.a }\n  size: 1Gi\n%{ else }\n  size: ${size}\n%{ endif }`);
  const through = (expression) => ({
    ...layered("persistence: { size: ${local.size} }"),
    "locals.tf": `locals {\n size = ${expression}\n}`,
  });
  test.each([
    ["changes far from storage", layered("host: ${var.a}"), layered("host: x.${aws_lb.b.dns_name}"), ""],
    ["stays, and another value changes", layered("storage: ${var.a}\nb: 1"), layered("storage: ${var.a}\nb: 2"), ""],
    ["changes in storage", layered("storage: ${var.a}"), layered("storage: ${var.b}"), "unread"],
    ["changes behind a local", through("var.a * 2"), through("var.a * 3"), "unread"],
    ["is a line that stays", layered("a: 1\n${var.a}\nb: 1"), layered("a: 1\n${var.a}\nb: 2"), ""],
    ["is a line that changes", layered("a: 1\n${var.a}\nb: 1"), layered("a: 1\n${var.b}\nb: 1"), "unread"],
    ["picks a branch, and the other changes", branch("2Gi"), branch("3Gi"), "unread"],
    ["is a layer that comes", tf(release()), tf(release({ values: '[file("data.yaml"), var.more]' })), "unread"],
    ["is the namespace", tf(release({ namespace: "var.a" })), tf(release({ namespace: "var.b" })), "unread"],
    ["is the name", tf(release({ name: "var.a" })), tf(release({ name: "var.b" })), "unread"],
    ["is the count", tf(release()), tf(release({ count: "var.a" })), "unread"],
    [
      "is the name, and the claim leaves",
      tf(release({ name: "var.a" })),
      tf(release({ name: "var.a", values: "[]" })),
      "destroy data",
    ],
    ["is not a namespace's name", namespaced('"shop"'), namespaced("kubernetes_namespace.a.metadata[0].name"), ""],
    ["is not its id", namespaced('"shop"'), namespaced("kubernetes_namespace.a.id"), ""],
  ])("%s", holds);
});

describe("modules", () => {
  const MODULE = { "modules/app/main.tf": variable("in") + "\n" + release({ namespace: "var.in" }) };
  const call = (name, namespace = "shop") => `module "${name}" {\n source = "./modules/app"\n in = "${namespace}"\n}`;
  const calling = (...blocks) => ({ ...tf(...blocks), ...MODULE });
  const at = (folder) => ({
    [`${folder}/main.tf`]: release({ chart: '"../charts/app"', values: '[file("../data.yaml")]' }),
  });
  test.each([
    ["an input changes", calling(call("a")), calling(call("a", "store")), REPLACED],
    ["one of two calls goes", calling(call("a"), call("b", "store")), calling(call("a")), "destroy data"],
    ["a call is renamed", calling(call("a")), calling(call("b")), REPLACED],
    ["a call is moved", calling(call("a")), calling(call("b"), moved("module.a", "module.b")), ""],
    [
      "a release is moved into one",
      tf(release()),
      calling(call("a"), moved("helm_release.shop", "module.a.helm_release.shop")),
      "",
    ],
    ["the only root's folder moves", { ...FILES, ...at("a") }, { ...FILES, ...at("b") }, ""],
    [
      "one root of two drops its release",
      { ...FILES, ...at("dev"), ...at("prod") },
      { ...FILES, ...at("dev"), "prod/main.tf": PROVIDER },
      "destroy data",
    ],
  ])("%s", holds);
});

describe("other resources", () => {
  const resource = (type, body) => tf(`resource "${type}" "a" {\n${body}\n}`, release());
  const claim = (size) => resource("kubernetes_persistent_volume_claim_v1", `spec {\n size = "${size}"\n}`);
  const space = (name, team) =>
    resource("kubernetes_namespace", `metadata {\n name = "${name}"\n labels = { team = "${team}" }\n}`);
  const manifest = (text) => ({
    ...resource("kubectl_manifest", 'yaml_body = templatefile("a.tftpl", {})'),
    "a.tftpl": text,
  });
  const remote = (version) => tf(`module "a" {\n source = "acme/release/helm"\n version = "${version}"\n}`);
  test.each([
    ["a claim changes", claim("1Gi"), claim("2Gi"), "unread"],
    ["a claim goes", claim("1Gi"), tf(release()), "unread"],
    ["a claim comes", tf(release()), claim("1Gi"), ""],
    ["a namespace is renamed", space("a", "x"), space("b", "x"), "unread"],
    ["a namespace is labelled", space("a", "x"), space("a", "y"), ""],
    ["a claim's manifest changes", manifest(yamlOf(data())), manifest(yamlOf(data(KEEP))), "unread"],
    ["another manifest does", manifest("kind: Service\na: 1"), manifest("kind: Service\na: 2"), ""],
    ["a module from elsewhere changes", remote("1"), remote("2"), "unread"],
  ])("%s", holds);
});

test.each([
  ["locals that double", Array.from({ length: 40 }, (_, n) => `l${n + 1} = [local.l${n}, local.l${n}]`).join("\n")],
  ["loops in loops", `l40 = ${"[for a in range(1000) : ".repeat(4)}1${" if false || true]".repeat(4)}`],
])("%s end in an unread module", (_, locals) => {
  const module = (name) => tf(`locals {\nl0 = 1\n${locals}\n}`, release({ name, values: "[yamlencode(local.l40)]" }));
  const { notCompared } = planBetween(module('"a"'), module('"b"'));
  expect(notCompared.map(({ reason }) => reason)).toEqual([expect.stringContaining("too large")]);
});

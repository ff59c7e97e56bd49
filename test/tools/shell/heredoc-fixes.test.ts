import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { claim, deployment, RECREATE } from "../../../server/src/rules/examples";
import { MANIFEST_RULES } from "../../support/rules";
import { suppressByComment } from "../../../server/src/findings/suppression";
import { analyse } from "../../support/analysis";
import { analyseOpen, apply, EMBEDDINGS } from "../../support/scripts";
import { yamlOf } from "../../support/workspace";

/** What kubectl would be given. */
const output = (script) => execFileSync("bash", ["-c", `kubectl() { cat; }\nNS=shop\n${script}`], { encoding: "utf8" });

async function fixed(script, id) {
  const analysis = analyse({ "run.sh": script });
  const fix = (await analysis.fixes()).find((one) => one.id === id);
  return fix && analysis.after(fix)["run.sh"];
}

test.each(["tabs", "CRLF", "a fence", "commands in a list"])(
  "in %s, each fix does what it does in a file",
  async (form) => {
    const [name, embed] = EMBEDDINGS[form];
    for (const { id, example } of MANIFEST_RULES.filter(({ example }) => !example.committed)) {
      const plain = analyse(example.bad, example);
      const embedded = analyseOpen(name, embed(plain.texts["app.yaml"]), example);
      const results = (await embedded.fixes(embedded.findings[0])).map((fix) => [fix.title, embedded.after(fix)[name]]);
      expect(results, id).toEqual((await plain.fixes()).map((fix) => [fix.title, embed(plain.after(fix)["app.yaml"])]));
    }
  },
);

const mounting = (fields) => yamlOf(deployment("web", { ...RECREATE, claims: ["data"], ...fields }));
const withTabs = EMBEDDINGS.tabs[1];

test("a variable that a fix copies stays a variable", async () => {
  const yaml = mounting().replace("name: web\n", "name: web\n  namespace: ${NS:-x}\n");
  const script = await fixed(withTabs(yaml), "create-claim");
  expect(script.match(/^\t\t {2}namespace: \$\{NS:-x\}$/gm)).toHaveLength(2);
  expect(output(script).match(/^ {2}namespace: shop$/gm)).toHaveLength(2);
});

test("a command is not written a second time", async () => {
  const yaml = mounting().replace("name: web\n", "name: web\n  namespace: $(next)\n");
  expect(await fixed(withTabs(yaml), "create-claim")).toBeUndefined();
});

test("text that a fix copies into an unquoted heredoc is not expanded", async () => {
  const text = "5$ `echo ran` \\ $$";
  const odd = claim("data", { volumeAttributesClassName: text });
  const script = `kubectl apply -f - <<'EOF'\n${yamlOf(odd)}EOF\n${withTabs(mounting({ replicas: 2 }))}`;
  const copies = output(await fixed(script, "convert-to-statefulset")).split(JSON.stringify(text));
  expect(copies).toHaveLength(3);
});

test("a variable is not copied to another heredoc, where it may have another value", async () => {
  const script = apply(claim("data", { size: "$SIZE" })) + withTabs(mounting({ replicas: 2 }));
  expect(await fixed(script, "colocate")).toBeDefined();
  expect(await fixed(script, "convert-to-statefulset")).toBeUndefined();
});

test("a workload keeps the kind by which a command names it", async () => {
  const script = apply(claim("data")) + withTabs(mounting({ replicas: 2 }));
  expect(await fixed(script, "convert-to-statefulset")).toBeDefined();
  expect(await fixed(`${script}kubectl rollout status deploy/web\n`, "convert-to-statefulset")).toBeUndefined();
});

test("no comment is put inside a command that goes on over several lines", () => {
  const script = `${apply(claim("data"))}${withTabs(mounting())}kubectl scale deploy web \\\n  --replicas=2\n`;
  const [{ at, rule }] = analyse({ "run.sh": script }).findings;
  expect(suppressByComment(at, rule)).toBeUndefined();
});

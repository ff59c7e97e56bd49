import fc from "fast-check";
import { expect, test } from "vitest";
import { MANIFEST_RULES } from "../../support/rules";
import { analyse } from "../../support/analysis";
import { yamlOf } from "../../support/workspace";
import { formatting, manifest, runs } from "./arbitraries";

const examples = MANIFEST_RULES.map(({ example }) => example.bad);
const objects = fc.oneof(fc.array(manifest, { minLength: 1, maxLength: 5 }), fc.constantFrom(...examples));

/** `analyse` fails if a rule throws. */
async function survives(files, committed) {
  const analysis = analyse(files, { committed });
  for (const finding of analysis.findings) {
    expect(finding.span.end).toBeLessThanOrEqual(finding.span.source.text.length);
    await analysis.fixes(finding);
  }
}

test("no damage to the text crashes the analysis or a fix", async () => {
  const junk = fc.oneof(
    fc.constantFrom(..."\n\t:-[]{}&*!|>'\"#%,?", "\n---\n", "<<: ", "&a ", "*a", "{{ x }}"),
    fc.string({ unit: "binary", maxLength: 3 }),
  );
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(12), junk), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(objects, formatting, damage, async (list, write, cuts) => {
    const cut = (text, [at, length, insert]) =>
      text.slice(0, at % text.length) + insert + text.slice((at % text.length) + length);
    await survives({ "app.yaml": cuts.reduce(cut, write(list)) }, { "app.yaml": write(list) });
  });
  await fc.assert(property, runs(300));
});

test("no value of the wrong shape crashes the analysis or a fix", async () => {
  const wrong = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom("${X}", "__proto__", "constructor", -1, 1e30, [], {}, [null], [[]]),
  );
  const slotsOf = (holder) =>
    Object.entries(holder).flatMap(([key, value]) => [
      [holder, key],
      ...(value && typeof value === "object" ? slotsOf(value) : []),
    ]);
  const swaps = fc.array(fc.tuple(fc.nat(), wrong), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(objects, swaps, fc.boolean(), async (list, changes, isBuilt) => {
    const kustomization = {
      resources: ["app.yaml"],
      namePrefix: "p-",
      commonLabels: { a: "b" },
      replicas: [{ name: "web", count: 2 }],
    };
    const copy = JSON.parse(JSON.stringify({ list, kustomization }));
    for (const [index, value] of changes) {
      const slots = [...copy.list, copy.kustomization].flatMap(slotsOf);
      const [holder, key] = slots[index % slots.length];
      holder[key] = structuredClone(value);
    }
    await survives(
      { "app.yaml": yamlOf(copy.list), ...(isBuilt && { "kustomization.yaml": copy.kustomization }) },
      list,
    );
  });
  await fc.assert(property, runs(400));
});

test("skipping documents never changes a finding", () => {
  const bystanders = [
    {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: "data" },
      data: { "app.yaml": "kind: Deployment\nitems: []" },
    },
    { apiVersion: "v1", kind: "Service", metadata: { name: "web" }, spec: { selector: { app: "web" } } },
    { apiVersion: "acme.example/v1", kind: "PersistentVolumeClaim", metadata: { name: "data" } },
  ];
  const mixed = fc.array(fc.oneof({ weight: 3, arbitrary: manifest }, fc.constantFrom(...bystanders)), {
    minLength: 3,
    maxLength: 8,
  });
  const property = fc.property(mixed, formatting, (list, write) => {
    // The items of a list are all parsed.
    const parsed = analyse([{ apiVersion: "v1", kind: "List", items: list }]);
    const messagesOf = ({ findings }) => findings.map(({ message }) => message).sort();
    expect(messagesOf(analyse({ "app.yaml": write(list) }))).toEqual(messagesOf(parsed));
  });
  fc.assert(property, runs(150));
});

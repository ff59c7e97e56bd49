import { expect, test } from "vitest";
import { claim, deployment } from "../../server/src/rules/examples";
import { startIndexed } from "../support/editor";
import { yamlOf } from "../support/workspace";

const explain = (editor, sources) =>
  editor.request("claimcheck/why", { texts: Object.entries(sources).map(([source, text]) => ({ source, text })) });

test("an event gives a page and a place, and its text stays text", async () => {
  const editor = await startIndexed({
    "web.yaml": yamlOf(deployment("web", { replicas: 2, claims: ["data"] }), claim("data")),
  });
  const evidence = 'Multi-Attach error for volume "pvc-1" Volume is already used by pod(s) web-6c9f7b8d54-m7tzr';
  const { markdown, places } = await explain(editor, { clipboard: evidence });
  expect(markdown).toMatch(/^## Cause: rwo-multi-replica\n.*Quick fixes.*one node/s);
  expect(places).toMatchObject([{ location: { uri: editor.uri("web.yaml"), range: { start: { line: 5 } } } }]);

  const hostile = await explain(editor, { clipboard: 'persistentvolumeclaim "![a](b)" is being deleted' });
  expect(hostile.markdown.replace(/`.*?`/g, "")).not.toContain("![a]");
});

test("the first text that holds a symptom is explained, and the page shows what was read", async () => {
  const editor = await startIndexed({ "claim.yaml": yamlOf(claim("data")) });
  const read = async (sources) => (await explain(editor, sources)).markdown.split("## What was read\n\n")[1];
  const event = 'persistentvolumeclaim "data" is being deleted';
  expect(await read({ selection: "name: data", clipboard: event })).toBe(`From the clipboard:\n\n> \`${event}\``);
  expect(await read({ selection: event, clipboard: event })).toBe(`From the selection:\n\n> \`${event}\``);

  const metadata = { name: "data", uid: "1", deletionTimestamp: "2026-01-01T00:00:00Z" };
  const dump = yamlOf({ ...claim("data"), metadata, status: { phase: "Bound" } });
  expect(await read({ selection: "data", clipboard: dump })).toMatch(/^From the clipboard, the first 5 of \d+ lines/);

  const neither = await read({ selection: "data", clipboard: `https://me:${"secret".repeat(50)}@127.0.0.1/` });
  expect(neither).toMatch(/^From the selection:\n\n> `data`\n\nFrom the clipboard:/);
  expect(neither).not.toContain("secret");
});

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { git } from "../../support/command";
import { inShop, repositoryWith } from "../../support/plans";
import { pullRequest, runAction, TOKEN } from "./runner";

/** The three endpoints for the comments of an issue, with the limits that GitHub documents. */
async function serveComments(comments, { refusal } = {}) {
  const server = createServer(async (request, response) => {
    const answer = (status, body = {}) => response.writeHead(status).end(JSON.stringify(body));
    const { pathname, searchParams } = new URL(request.url, "http://localhost");
    const route = `${request.method} ${pathname.replace("/repos/shop/cluster/issues/", "")}`;
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return answer(401);
    if (route === "GET 7/comments") {
      const [size, page] = [Math.min(searchParams.get("per_page") ?? 30, 100), searchParams.get("page") ?? 1];
      return answer(200, comments.slice((page - 1) * size, page * size));
    }
    if (refusal) return answer(refusal);
    const { body } = await json(request);
    if (body.length > 65_536) return answer(422);
    if (route === "POST 7/comments")
      return answer(201, comments.push({ id: comments.length, user: { type: "Bot" }, body }));
    const edited = comments.find(({ id }) => route === `PATCH comments/${id}`);
    return edited ? answer(200, Object.assign(edited, { body })) : answer(404);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const env = { GITHUB_API_URL: `http://127.0.0.1:${server.address().port}`, GITHUB_REPOSITORY: "shop/cluster" };
  return (root, given = {}, event = pullRequest(), { step = "__self", matrix } = {}) =>
    runAction(root, {
      env: { ...env, GITHUB_ACTION: step },
      matrix,
      event,
      given: { fetch: "false", check: "false", ...given },
    });
}

function shrinking(names = ["notes"]) {
  const claims = (size) => ({ "apps/claims.yaml": names.map((name) => inShop(name, size)).join("\n---\n") });
  const root = repositoryWith({ ...claims("5Gi"), "other/wiki.yaml": inShop("wiki", "1Gi") }, claims("1Gi"));
  git(root, "update-ref", "refs/remotes/origin/main", "HEAD");
  return root;
}

const verdicts = (comments) =>
  comments.filter(({ user }) => user.type === "Bot").map(({ body }) => body.split(/[:.,\n]/)[0]);

test("one comment follows the plan, wherever it is in a long thread", async () => {
  const comments = Array.from({ length: 120 }, (_, id) => ({ id, user: { type: "User" }, body: "Looks good" }));
  const [run, root] = [await serveComments(comments), shrinking()];
  const { Plan, summary } = await run(root);
  expect([Plan.code, verdicts(comments)]).toEqual([1, ["### The plan fails"]]);
  expect(comments.at(-1).body).toContain(`${summary}\nPlanned for c0ffee.`);

  const copied = (comments[0].body = comments.at(-1).body);
  await run(root, {}, pullRequest("allow:shop/notes"));
  expect([verdicts(comments), comments[0].body]).toEqual([["### The plan passes"], copied]);

  expect((await run(root, { since: "no-such-branch" })).Plan.code).toBe(2);
  expect(verdicts(comments)).toEqual(["### The plan could not be made"]);
});

test("each use of the action has its own comment, and none where that is turned off or there is no pull request", async () => {
  const comments = [];
  const [run, root] = [await serveComments(comments), shrinking()];
  await run(root, { comment: "false", paths: "." });
  await run(root, { since: "HEAD" }, {});
  await run(root, { paths: "apps" });
  await run(root, { paths: "other" });
  expect(verdicts(comments)).toEqual(["### The plan fails", "### The plan passes"]);
  for (const use of [{ step: "__self_2" }, { matrix: { cluster: "prod" } }])
    await run(root, { paths: "apps", allow: "notes" }, pullRequest(), use);
  expect(verdicts(comments)).toEqual(["### The plan fails", ...Array(3).fill("### The plan passes")]);
});

test("a long plan keeps its verdict, its first lines and its totals, and says where the rest is", async () => {
  const comments = [];
  const names = Array.from({ length: 300 }, (_, index) => `notes-${index}`);
  const { Plan, summary } = await (await serveComments(comments))(shrinking(names));
  const rowsOf = (text) => text.split("\n").filter((line) => line.startsWith("| **"));
  const [{ body }] = comments;
  expect([rowsOf(summary).length, rowsOf(Plan.log).length]).toEqual([300, 300]);
  expect(body.length).toBeGreaterThan(60_000);
  expect(rowsOf(body)).toEqual(rowsOf(summary).slice(0, rowsOf(body).length));
  expect(body).toMatch(/^### The plan fails: 300 changes[^]*--approve REASON/);
  expect(body).toContain(`Lines left out for their length: ${300 - rowsOf(body).length}.`);
});

test.each([
  [403, "::notice::The plan is in the job's summary. A comment needs the permission"],
  [502, "::warning::The plan is in the job's summary. Its comment was not brought up to date: GitHub answered 502"],
])("where GitHub answers %i, the summary has the plan and the verdict stands", async (refusal, said) => {
  const run = await serveComments([], { refusal });
  expect(await run(shrinking(), { allow: "notes" })).toEqual({
    Plan: { code: 0, log: expect.stringContaining(said) },
    summary: expect.stringMatching(/^### The plan passes/),
  });
});

// The one comment that shows a pull request's plan.
import { createHash } from "node:crypto";
import { shortened } from "./shortened.mjs";

// GitHub's limit is in characters, and a character is at least a byte.
const COMMENT_BYTES = 65_536;
const PAGE = 100;
const TIME_LIMIT_MS = 30_000;

class Forbidden extends Error {}

/** A comment that cannot be written changes no verdict: the job's summary has the plan too. */
export async function keepComment(plan, request, paths, token) {
  const { GITHUB_WORKFLOW: workflow, GITHUB_JOB: job, GITHUB_ACTION: step, MATRIX: matrix } = process.env;
  // Each use of the action has a comment of its own, so that one folder's "passes" cannot replace another's "fails".
  const use = createHash("sha256")
    .update(JSON.stringify([workflow, job, matrix, step, paths]))
    .digest("hex")
    .slice(0, 16);
  const marker = `<!-- claimcheck ${use} -->`;
  const footer = `\nPlanned for ${request.head.sha}.\n\n${marker}`;
  const body = shortened(plan, COMMENT_BYTES - footer.length) + footer;
  const issues = issuesApi(token);
  try {
    const earlier = await findComment(issues, request.number, marker);
    if (earlier) await issues("PATCH", `comments/${earlier.id}`, { body });
    else await issues("POST", `${request.number}/comments`, { body });
  } catch (error) {
    console.log(
      error instanceof Forbidden
        ? "::notice::The plan is in the job's summary. A comment needs the permission pull-requests: write, which a fork does not get."
        : `::warning::The plan is in the job's summary. Its comment was not brought up to date: ${error.message}`,
    );
  }
}

async function findComment(issues, number, marker) {
  for (let page = 1; ; page++) {
    const comments = await issues("GET", `${number}/comments?per_page=${PAGE}&page=${page}`);
    // Anyone can type the marker, and could then edit the verdict in their own comment.
    const own = comments.find(({ user, body }) => user?.type === "Bot" && body.endsWith(marker));
    if (own || comments.length < PAGE) return own;
  }
}

const issuesApi = (token) => async (method, path, body) => {
  const { GITHUB_API_URL: api, GITHUB_REPOSITORY: repository } = process.env;
  const response = await fetch(`${api}/repos/${repository}/issues/${path}`, {
    method,
    headers: {
      accept: "application/vnd.github+json",
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
    },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(TIME_LIMIT_MS),
  });
  if (response.status === 403) throw new Forbidden();
  if (!response.ok) throw new Error(`GitHub answered ${response.status}`);
  return response.json();
};

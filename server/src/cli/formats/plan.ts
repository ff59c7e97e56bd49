import { rangeOf } from "../../source/text";
import { countOf } from "../../source/wording";
import { isFailing } from "../../changes/claims/fate";
import {
  fails,
  referenceOf,
  totalsOf,
  type DataPlan,
  type NotCompared,
  type PlannedClaim,
} from "../../features/plan/plan";
import type { Finding } from "../../service/finding";
import type { Service } from "../../service/service";
import { claimsOf, noteFails } from "../notes";
import { colours, printable, printableJson, shown } from "../terminal";
import { describeLocation, locationOf } from "./format";
import { findingsAsJson } from "./json";

interface Outcome {
  readonly service: Service;
  readonly plan: DataPlan;
  /** What the server will make of the data that stays. */
  readonly findings: readonly Finding[];
  readonly allow: readonly string[];
}

export const PLAN_FORMATS = { text, json, markdown };

const SIGNS = { destroy: "-", race: "?", refuse: "!", release: "-", remove: "-", orphan: "~", grow: "~", create: "+" };

const placeOf = ({ span, isPast }: PlannedClaim) =>
  `${shown(span.source.path)}:${rangeOf(span).start.line + 1}${isPast ? " (before the change)" : ""}`;

const whereOf = ({ build, cluster }: PlannedClaim) => (cluster === undefined ? build : `${build}, cluster ${cluster}`);

const fileOf = ({ file, line }: NotCompared) => `${shown(file)}${line === undefined ? "" : `:${line}`}`;

const isApproved = (claim: PlannedClaim, allow: readonly string[]) => isFailing(claim.action) && !fails(claim, allow);

const approvalOf = (note: Finding, allow: readonly string[]) =>
  noteFails(note) && !noteFails(note, allow) ? " (allowed)" : "";

/** A name may hold a placeholder, which a shell would expand. */
const quoted = (word: string) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** Allowing a refusal would not make the apply succeed, so that is not suggested. */
function adviceOf({ plan, findings, allow }: Outcome): string | undefined {
  const lost = plan.claims.filter((claim) => claim.action !== "refuse" && fails(claim, allow)).map(referenceOf);
  const unusable = findings.filter((note) => noteFails(note)).flatMap((note) => claimsOf(note, allow));
  const flags = [...new Set([...lost, ...unusable])].map((name) => `--allow ${quoted(name)}`);
  const what = unusable.length > 0 ? "change" : "deletion";
  return flags.length > 0 ? `To approve a deliberate ${what}, add ${flags.join(" ")}` : undefined;
}

function summaryOf({ plan, findings }: Outcome): string {
  const { size } = new Set(findings.flatMap((note) => claimsOf(note)));
  if (size === 0) return totalsOf(plan);
  return `The data of ${countOf(size, "claim")} would not be usable as it is. ${totalsOf(plan, "is created, resized or deleted")}`;
}

function text(outcome: Outcome): string {
  const { plan, findings, allow } = outcome;
  const width = Math.max(0, ...plan.claims.map((claim) => referenceOf(claim).length));
  const sizeWidth = Math.max(0, ...plan.claims.map(({ size = "" }) => size.length));
  const detail = (line: string) => `          ${printable(line)}`;
  const claims = plan.claims.map((claim) => {
    const { action, size = "", reason, safeRoute } = claim;
    const paint = fails(claim, allow)
      ? colours.red
      : action === "create" || action === "grow"
        ? colours.green
        : colours.yellow;
    const head = `${paint(colours.bold(`${SIGNS[action]} ${action.padEnd(7)}`))} ${printable(`${referenceOf(claim).padEnd(width)}  ${size.padStart(sizeWidth)}`)}`;
    const where = colours.dim(printable(`${placeOf(claim)}, in ${whereOf(claim)}`));
    if (!isFailing(action)) return `${head}  ${printable(reason)}  ${where}`;
    const lines = [`${head}  ${where}${isApproved(claim, allow) ? "  (allowed)" : ""}`, detail(reason)];
    return [...lines, ...(safeRoute && fails(claim, allow) ? [detail(`Safe route: ${safeRoute}`)] : [])].join("\n");
  });
  const notes = findings.map((finding) => {
    const paint = noteFails(finding, allow) ? colours.red : colours.yellow;
    const head = `${paint(colours.bold("! note   "))} ${printable(claimsOf(finding).join(", "))}  ${colours.dim(printable(`${describeLocation(finding.span)}, ${finding.rule}`))}`;
    return `${head}${approvalOf(finding, allow)}\n${detail(finding.message)}`;
  });
  const dangerous = plan.claims.filter(({ action }) => isFailing(action)).length;
  const gaps = plan.notCompared.map(
    (gap) => `${colours.yellow("not compared")} ${printable(`${fileOf(gap)}: ${gap.reason}`)}`,
  );
  const blocks = [
    claims.toSpliced(dangerous, 0, ...notes).join("\n"),
    [summaryOf(outcome), ...gaps].join("\n"),
    printable(adviceOf(outcome) ?? ""),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

async function json({ service, plan, findings, allow }: Outcome): Promise<string> {
  const claims = plan.claims.map((claim) => {
    const { span, isPast, ...fields } = claim;
    return { ...fields, ...locationOf(span), revision: isPast ? "before" : "after", allowed: isApproved(claim, allow) };
  });
  const notCompared = plan.notCompared.map((gap) => ({ ...gap, file: shown(gap.file) }));
  const summary = { unchanged: plan.unchanged, unread: plan.unread };
  return `${printableJson({ claims, findings: await findingsAsJson(service, findings), notCompared, summary })}\n`;
}

/** In a comment, `@name` and `#1` would notify and link, so each gets a character of no width after it. */
const literal = (text: string) =>
  printable(text)
    .replace(/[\\`*_{}[\]<>()!|~&$]|:(?=\/\/|\w+:)|(?<=www)\./g, "\\$&")
    .replace(/[@#]/g, "$&&#8203;");

function markdown(outcome: Outcome): string {
  const { plan, findings, allow } = outcome;
  const row = (...cells: string[]) => `| ${cells.join(" | ")} |`;
  const claims = plan.claims.map((claim) => {
    const { action, size = "", reason, safeRoute } = claim;
    const route = safeRoute && fails(claim, allow) ? `<br>**Safe route:** ${literal(safeRoute)}` : "";
    const label = fails(claim, allow) ? `**${action}**` : isApproved(claim, allow) ? `${action} (allowed)` : action;
    return row(
      label,
      literal(referenceOf(claim)),
      literal(size),
      literal(reason) + route,
      literal(`${placeOf(claim)}, in ${whereOf(claim)}`),
    );
  });
  const notes = findings.map((one) =>
    row(
      noteFails(one, allow) ? `**${one.rule}**` : one.rule + approvalOf(one, allow),
      literal(claimsOf(one).join(", ")),
      "",
      literal(one.message),
      literal(describeLocation(one.span)),
    ),
  );
  const rows = claims.toSpliced(plan.claims.filter(({ action }) => isFailing(action)).length, 0, ...notes);
  const table =
    rows.length > 0
      ? [row("Action", "Claim", "Size", "Why", "Where"), row(...Array<string>(5).fill("---")), ...rows]
      : [];
  const gaps = plan.notCompared.map((gap) => `- Not compared: ${literal(`${fileOf(gap)}: ${gap.reason}`)}`);
  const blocks = [
    "### What this change does to the data",
    table.join("\n"),
    summaryOf(outcome),
    gaps.join("\n"),
    literal(adviceOf(outcome) ?? ""),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

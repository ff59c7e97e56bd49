import { stringify } from "csv-stringify/sync";
import { firstWriterOf, headSpan } from "../../source/origin";
import { rangeOf } from "../../source/text";
import { countOf } from "../../source/wording";
import type { KubeObject } from "../../kubernetes/object";
import { formatBytes, parseQuantity } from "../../kubernetes/quantity";
import type { Skipped } from "../../files/skipped";
import { buildOf } from "../../builds/build";
import type { Revision } from "../../index/revision";
import { describeAge, type SnapshotAge } from "../../index/snapshot-age";
import { fateOf } from "../../changes/claims/removal-outcome";
import { hasNoBackup } from "../../inventory/facts";
import type { Entry } from "../../inventory/inventory";
import { spanToShow } from "../../editor/relocate";
import { colours, complain, printable, printableJson, shown } from "../terminal";
import { literal, tableOf } from "./markdown";

export interface InventoryReport {
  readonly revision: Revision;
  readonly entries: readonly Entry[];
  readonly skipped: readonly Skipped[];
  readonly snapshots: readonly SnapshotAge[];
}

export const INVENTORY_FORMATS = { text, json, markdown, csv };

function placeOf({ revision }: InventoryReport, { heading }: KubeObject): { file: string; line: number } {
  const span = spanToShow(revision, headSpan(firstWriterOf(heading.origin)));
  return { file: shown(span.source.path), line: rangeOf(span).start.line + 1 };
}

function json(report: InventoryReport): string {
  const claims = report.entries.map((entry) => ({
    name: entry.name,
    namespace: entry.namespace ?? null,
    cluster: entry.cluster ?? null,
    build: entry.object.site.build?.label ?? null,
    size: entry.size ?? null,
    class: entry.className ?? null,
    reclaimPolicy: entry.reclaimPolicy ?? null,
    survivesRemoval: entry.survives ?? null,
    goesWithNamespace: entry.goesWithNamespace || undefined,
    mountedBy: entry.mountedBy,
    backups:
      entry.backups.length === 0 && !hasNoBackup(entry)
        ? null
        : entry.backups.map(({ tool, cron, is, schedule }) => ({
            tool: tool.id,
            schedule: cron,
            kind: is,
            ...placeOf(report, schedule),
          })),
    unknownBecause: entry.backups.length === 0 ? entry.doubt : undefined,
    disposable: entry.isDisposable,
    source: entry.source,
    ...placeOf(report, entry.object),
  }));
  const skipped = report.skipped.map(({ cause, file, line, reason }) => ({ cause, file: shown(file), line, reason }));
  return `${printableJson({ claims, skipped, snapshots: report.snapshots })}\n`;
}

const UNKNOWN = "unknown";
const NOTES = { manifest: "", "unowned-claim": "in no manifest", "released-volume": "a Released volume" };

function backupsOf(entry: Entry): string {
  const tools = new Set(entry.backups.map(({ tool, is }) => tool.id + (is === "snapshot" ? " (snapshot)" : "")));
  return [...tools].join(", ") || (hasNoBackup(entry) ? "none" : UNKNOWN);
}

/** The headings, and then a row for each entry. `isFull` keeps the columns that are empty throughout. */
function cellsOf(report: InventoryReport, isFull = false): string[][] {
  const columns: Record<string, (entry: Entry) => string> = {
    Cluster: ({ cluster = "" }) => cluster,
    Namespace: ({ namespace = "" }) => namespace,
    Claim: ({ name }) => name,
    Size: ({ size = UNKNOWN }) => size,
    Class: ({ className = UNKNOWN }) => className || "none",
    "Mounted by": ({ mountedBy }) => mountedBy.join(", "),
    "If removed": fateOf,
    Backups: backupsOf,
    Note: ({ source, isDisposable, cluster, object: { site } }) =>
      [
        NOTES[source],
        isDisposable && "disposable",
        cluster === undefined && site.build && !buildOf({ site })?.owner && `in ${site.build.label}`,
      ]
        .filter(Boolean)
        .join(", "),
    File: ({ object }) => Object.values(placeOf(report, object)).join(":"),
  };
  const filled = Object.entries(columns)
    .map(([heading, cellOf]) => [heading, ...report.entries.map(cellOf)])
    .filter((column) => isFull || column.slice(1).some(Boolean));
  return (filled[0] ?? []).map((_, row) => filled.map((column) => column[row] ?? ""));
}

function totalsOf({ entries, skipped, snapshots }: InventoryReport): string {
  const count = (isOne: (entry: Entry) => boolean) => entries.filter(isOne).length;
  const bytes = entries.reduce((sum, { size = "" }) => sum + (parseQuantity(size) ?? 0), 0);
  const parts = Object.entries({
    "with no backup": count(hasNoBackup),
    "with snapshots only": count(({ backups }) => backups.length > 0 && backups.every(({ is }) => is === "snapshot")),
    "whose backups are not known": count((entry) => backupsOf(entry) === UNKNOWN),
    "that one merge would destroy": count(
      ({ survives, goesWithNamespace }) => survives === false || goesWithNamespace === true,
    ),
  }).flatMap(([words, number], index) => (number > 0 || index === 0 ? `${number} ${words}` : []));
  const fetch = skipped.some(({ cause }) => cause === "chart-not-fetched")
    ? "run `claimcheck fetch`"
    : "`claimcheck check` says why";
  return [
    entries.length > 0
      ? `${countOf(entries.length, "claim")}, ${formatBytes(bytes)}: ${parts.join(", ")}.`
      : "Found no claim.",
    ...(skipped.length > 0
      ? [`${countOf(skipped.length, "part")} could not be read, and may hold more: ${fetch}.`]
      : []),
    ...snapshots.map(describeAge),
  ].join(" ");
}

function text(report: InventoryReport): string {
  const rows = cellsOf(report).map((row) => row.map(printable));
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  const [heading, ...lines] = rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
  return [
    ...(heading ? [colours.bold(heading.toUpperCase()), ...lines, ""] : []),
    printable(totalsOf(report)),
    "",
  ].join("\n");
}

function markdown(report: InventoryReport): string {
  const rows = cellsOf(report).map((row) => row.map(literal));
  return `${[tableOf(rows), literal(totalsOf(report))].filter(Boolean).join("\n\n")}\n`;
}

/** A spreadsheet would turn a name such as `1e5` or `2024-01` into a number or a date, unless an apostrophe leads it. */
const asText = (cell: string) => printable(/^(?:\d[\d.e-]*|true|false)$/i.test(cell) ? `'${cell}` : cell);

function csv(report: InventoryReport): string {
  complain(totalsOf(report));
  return stringify(
    cellsOf(report, true).map((row) => row.map(asText)),
    { escape_formulas: true },
  );
}

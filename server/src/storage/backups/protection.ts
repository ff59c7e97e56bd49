import { distinctBy } from "../../source/collections";
import { listed } from "../../source/wording";
import { generatedPrefix } from "../../kubernetes/binding";
import { isSample, isUnnamedChart } from "../../kubernetes/build-role";
import { areSeparateReleases, couldBeEqual, namespacesMeet, type KubeObject } from "../../kubernetes/object";
import { OperatorClaim } from "../../kubernetes/operated";
import type { Claim } from "../../kubernetes/storage";
import { buildOf, type RenderedBuild } from "../../builds/build";
import { KEY } from "../../index/keys";
import { copiesInOtherOverlays } from "../../graph/environments";
import { inOrder, isNeighbour, mayPart, type Graph } from "../../graph/graph";
import { resolve } from "../../graph/references";
import { allSchedulesOf, type BackupTool, type Outcome } from "./backup";
import { BACKUP_KINDS, BACKUP_TOOLS } from "./tools";

/** What one schedule does with a claim. */
export type Coverage = Outcome & { readonly tool: BackupTool; readonly schedule: KubeObject; readonly cron: string };

export type Backup = Coverage & { readonly is: "copy" | "snapshot" };

export const isBackup = (coverage: Coverage): coverage is Backup =>
  coverage.is === "copy" || coverage.is === "snapshot";

/** The name of the claim, or of the first that a template or an operator makes. */
export function firstNameOf(claim: Claim): string {
  if (claim instanceof OperatorClaim) return claim.nameAt(claim.storage.firstOrdinal ?? 0);
  const start = claim.owner?.spec("ordinals", "start")?.integer ?? 0;
  return claim.owner ? `${generatedPrefix(claim) ?? ""}-${start}` : claim.displayName;
}

export interface Question {
  /** Which of a template's claims. */
  readonly name?: string;
  readonly isDeployed?: (schedule: KubeObject) => boolean;
}

export function coverageOf(graph: Graph, claim: Claim, { name, isDeployed }: Question = {}): Coverage[] {
  return BACKUP_TOOLS.flatMap((tool) => {
    if (graph.everywhere(KEY.all(tool.kind)).length === 0) return [];
    const claimName = name ?? firstNameOf(claim);
    const schedules = (tool.schedulesFor?.(graph, claimName) ?? allSchedulesOf(graph, tool)).filter(
      (schedule) => canReach(graph, tool, schedule, claim) && isDeployed?.(schedule) !== false,
    );
    const all = inOrder(schedules).flatMap((schedule): Coverage | [] => {
      const pause = tool.pause && schedule.spec(...tool.pause);
      const cron = pause?.isTrue ? undefined : tool.cronOf(schedule);
      const outcome = cron === undefined ? undefined : tool.outcomeOf(graph, schedule, claim, claimName);
      if (cron === undefined || !outcome) return [];
      const why = pause?.isUnknown ? "it may be paused" : doubtAbout(graph, tool, schedule, claim);
      return { ...(why === undefined ? outcome : { is: "unknown", why }), tool, schedule, cron };
    });
    return distinctBy(all, ({ schedule, is }) => [schedule.namespace, schedule.name, is].join());
  });
}

function canReach(graph: Graph, { isClusterWide }: BackupTool, schedule: KubeObject, claim: Claim): boolean {
  if (!isClusterWide && !namespacesMeet(schedule.namespace, claim.namespace)) return false;
  if (isNeighbour(claim, schedule)) return true;
  if (!isClusterWide && hasNearerNamesake(graph, schedule, claim.owner ?? claim)) return false;
  const build = buildOf(schedule);
  if (isSample(build) || build?.recipe.isPreview || areSeparateReleases(schedule.site, claim.site)) return false;
  // What shares a base with the claim's build is another environment of it.
  return (
    !build ||
    build.owner !== undefined ||
    !copiesInOtherOverlays(graph, claim).some((copy) => isNeighbour(copy, schedule))
  );
}

/** From a schedule, as from anywhere, a name means its nearest match. */
function hasNearerNamesake(graph: Graph, schedule: KubeObject, { kind, name, value }: KubeObject): boolean {
  const matches =
    name === undefined ? [] : resolve(graph, schedule, kind, name).matches.filter(({ site }) => !site.isLive);
  return matches.length > 0 && !matches.some((one) => one.value === value);
}

/** Why the two may never meet. */
function doubtAbout(
  graph: Graph,
  { isClusterWide }: BackupTool,
  schedule: KubeObject,
  claim: Claim,
): string | undefined {
  if (isNeighbour(claim, schedule)) return undefined;
  if (!isClusterWide && mayPart(claim, schedule)) return "it may go to another namespace";
  const isOneOfSeveral = (object: KubeObject) =>
    !buildOf(object)?.owner && (isUnnamedChart(object.site.build) || graph.everywhere(KEY.copies(object)).length > 1);
  const isUnplaced = (object: KubeObject) =>
    object.site.cluster === undefined && (graph.clusterNames.length > 1 || isOneOfSeveral(object));
  return [schedule, claim.owner ?? claim].some(isUnplaced) ? "it may go to another cluster" : undefined;
}

/** The parts that were not read, and that could hold a schedule for the claim. */
export function unreadSchedulersOf(graph: Graph, claim: Claim): RenderedBuild[] {
  return graph.incompleteBuilds().filter((build) => {
    const { output, recipe, label, site } = build;
    if (isSample(build) || recipe.isPreview || !couldBeEqual(site.cluster, claim.site.cluster)) return false;
    if (output.pending?.length)
      return output.renderings?.some(({ kinds }) => kinds.some((kind) => BACKUP_KINDS.includes(kind)));
    const charts = output.charts?.filter(({ from }) => from === "nowhere").map(({ request }) => request.name) ?? [];
    if (build === buildOf(claim) || /velero|backup/i.test([label, ...charts].join())) return true;
    // A chart stays in its namespace. Of anything else that names none, nothing is known.
    const namespace = recipe.namespace ?? build.objects.find((one) => one.namespace !== undefined)?.namespace;
    return namespace === undefined
      ? charts.length === 0 || site.scopes.includes(claim.site.folder)
      : namespacesMeet(namespace, claim.namespace);
  });
}

/** All that the manifests say of a claim's backups. */
export interface Protection {
  readonly backups: readonly Backup[];
  /** Why there may be others, as a clause. Nothing where there are none. */
  readonly doubt: string | undefined;
}

export function protectionOf(graph: Graph, claim: Claim, question: Question = {}): Protection {
  const coverage = coverageOf(graph, claim, question);
  const open = coverage.find((one) => one.is === "unknown");
  const unread = unreadSchedulersOf(graph, claim).map(({ label }) => label);
  const ofUnread = unread.length > 0 ? `${listed([...new Set(unread)])} could not be read in full` : undefined;
  return {
    backups: coverage.filter(isBackup),
    doubt: open ? `${titleOf(open)} may cover it, but ${open.why}` : ofUnread,
  };
}

export const titleOf = ({ tool, schedule }: Coverage): string => `${tool.name}'s ${schedule.title}`;

/** One sentence. */
export function describeProtection({ backups, doubt }: Protection): string {
  if (backups.length === 0) return doubt === undefined ? "None is set up." : `Not known: ${doubt}.`;
  const each = backups.map((one) => `${titleOf(one)} (${one.cron}${one.is === "snapshot" ? ", snapshots only" : ""})`);
  return `${listed(each)} ${each.length > 1 ? "are" : "is"} set up. The manifests do not show whether that has worked.`;
}

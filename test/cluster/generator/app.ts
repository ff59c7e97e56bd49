import { podSpec, workload } from "../manifests";
import type { Dice } from "./dice";
import { appIs, required } from "./placement";
import type { Platform } from "./platform";
import { addClaims, misspelt } from "./storage";
import { addBudget, addWorkload } from "./workloads";

/** One folder of a scenario. */
export interface App {
  readonly name: string;
  /** Where it is deployed. Only the formats `plain`, `overlay` and `release` write that down. */
  readonly namespace: string;
  readonly format: "plain" | "unplaced" | "overlay" | "chart" | "release";
  readonly platform: Platform;
  /** Each pod has required affinity for all the app's pods. */
  readonly keepsTogether: boolean;
  /** It has three to five workloads, and most of them follow or avoid an earlier one. */
  readonly isGroup: boolean;
  readonly objects: object[];
}

// There are few names, so that most have a rival in another namespace.
const NAMESPACES = ["retail", "media", "tools"];
const WORKLOADS = ["server", "worker", "backup", "cache", "proxy"];
const CLAIMS = ["data", "uploads"];

const claimsOf = ({ objects }: App) =>
  objects.filter(({ kind }) => kind === "PersistentVolumeClaim").map(({ metadata }) => metadata.name);

export function drawApp(dice: Dice, name: string, platform: Platform, earlier: readonly App[]): App {
  const taken = earlier.map(({ namespace }) => namespace);
  const namespace = earlier.length > 0 && dice.percent(25) ? dice.pick(taken) : NAMESPACES[earlier.length];
  const format = dice.weighted({ plain: 7, unplaced: 3, overlay: 6, chart: 1, release: 3 });
  const isGroup = dice.fork("group").percent(15);
  const app = { name, namespace, format, platform, keepsTogether: dice.percent(10), isGroup, objects: [] };
  const neighbours = earlier.filter((other) => other.namespace === namespace);
  if (neighbours.length === 0 && dice.percent(2)) return withNegatedAffinity({ ...app, namespace: name });

  const own = (base: string) => (neighbours.length > 0 ? `${name}-${base}` : base);
  const claims = CLAIMS.slice(0, dice.pick([0, 1, 1, 1, 1, 1, 1, 2, 2])).map(own);
  const groups = dice.percent(50) ? [claims] : claims.map((claim) => [claim]);
  for (const group of groups.filter(({ length }) => length > 0)) addClaims(dice, app, group);

  const workloads = WORKLOADS.slice(0, dice.pick(isGroup ? [3, 3, 4, 5] : [1, 1, 1, 1, 1, 2, 2, 2, 2, 3])).map(own);
  const borrowable = neighbours.flatMap(claimsOf);
  for (const [index, workloadName] of workloads.entries()) {
    const mounted = claims.filter(() => dice.percent(index === 0 ? 90 : isGroup ? 15 : 50));
    const slip = dice.weighted({ none: 92, misspelt: 3, missing: 2, borrowed: borrowable.length > 0 ? 50 : 0 });
    if (slip === "misspelt" && mounted.length > 0) mounted[0] = misspelt(mounted[0]);
    // It may be a claim of another namespace.
    if (slip === "missing" && !mounted.includes(CLAIMS[1])) mounted.push(CLAIMS[1]);
    if (slip === "borrowed") mounted.push(dice.pick(borrowable));
    addWorkload(dice, app, { name: workloadName, claims: [...new Set(mounted)], peers: workloads.slice(0, index) });
  }
  const budgets = ["budget", "guard"].slice(0, Number(dice.weighted({ 0: 38, 1: 11, 2: 1 })));
  for (const budget of budgets) addBudget(dice, app, own(budget), workloads);
  return app;
}

/** With a namespace to itself, the only pod that `report` is drawn to stands beside the one that it means to avoid. */
function withNegatedAffinity(app: App): App {
  const near = (selector) => podSpec([], { affinity: { podAffinity: required(selector) } });
  app.objects.push(
    workload("Deployment", "server", podSpec([])),
    workload("Deployment", "cache", near(appIs("In", "server"))),
    workload("Deployment", "report", near(appIs("NotIn", "server", "report"))),
  );
  return app;
}

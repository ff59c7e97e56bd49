import { scenario, type Cluster } from "../harness";
import { Delivery } from "./deliver";
import { Files, infrastructureOf } from "./files";
import type { GeneratedChange } from "./generate";
import { mountsAfter, sightsIn } from "./mounts";
import { claimsOf, holderName, NAMESPACES, type Repository, type Unit } from "./repository";

// What becomes of each claim and each mount on the control plane. Nothing here reads Claimcheck's analysis.

export interface Observed {
  /** As `namespace/name`. */
  readonly claim: string;
  readonly action: "stay" | "create" | "grow" | "orphan" | "release" | "refuse" | "destroy";
  /** It was deleted only by a second apply, once a refused edit beside it had been undone. */
  readonly isDelayed: boolean;
}

export function observe({ before, after }: GeneratedChange) {
  return scenario({ nodes: 1, defaultClass: false, restartsPods: true }, async (cluster) => {
    const infrastructure = infrastructureOf([before, after]);
    const files = new Files(cluster.id, infrastructure);
    const delivery = new Delivery(cluster, files);
    await Promise.all(NAMESPACES.map((name) => cluster.addNamespace(name)));
    await succeed(cluster.post(infrastructure.map((one) => JSON.stringify(one)).join("\n---\n")));
    for (const unit of before) await succeed(delivery.deliver(undefined, unit));
    const olds = await claimsIn(cluster);
    const oldSights = sightsIn(cluster, before);

    const [refused, delayed] = [new Set<string>(), new Set<string>()];
    let claims = olds;
    let isRefused = false;
    for (const old of before) {
      const next = after.find(({ id }) => id === old.id);
      const names = await delivery.deliver(old, next);
      claims = await claimsIn(cluster);
      if (names.length === 0) continue;
      isRefused = true;
      const apps = next.apps.filter((app) => names.includes(holderName(next, app)));
      for (const claim of apps.flatMap((app) => claimsOf(next, app))) refused.add(claim);
      await succeed(delivery.deliver(next, withOldStorage(next, apps, before)));
      const survivors = claims;
      claims = await claimsIn(cluster);
      for (const uid of survivors.keys()) if (!claims.has(uid)) delayed.add(uid);
    }

    const wanted = after.flatMap((unit) => unit.apps.flatMap((app) => claimsOf(unit, app)));
    const { volumes } = cluster;
    const actionOf = (uid: string, { claim, volume, size }): Observed["action"] => {
      if (claims.has(uid)) {
        if (!wanted.includes(claim)) return "orphan";
        return refused.has(claim) ? "refuse" : claims.get(uid).size === size ? "stay" : "grow";
      }
      if (cluster.reclaimed.includes(volume)) return "destroy";
      if (volumes[volume] === "Released") return "release";
      throw new Error(`${claim} has gone, and its volume ${volume} is ${volumes[volume]}.`);
    };
    const observed: Observed[] = [
      ...Array.from(olds, ([uid, old]) => ({
        claim: old.claim,
        action: actionOf(uid, old),
        isDelayed: delayed.has(uid),
      })),
      ...[...claims]
        .filter(([uid]) => !olds.has(uid))
        .map(([, { claim }]) => ({ claim, action: "create" as const, isDelayed: false })),
    ];
    const mounts = mountsAfter(oldSights, sightsIn(cluster, after));
    return { observed, mounts, isRefused, before: files.of(before), after: files.of(after), prefix: cluster.name("") };
  });
}

async function succeed(applying: Promise<string[]>) {
  const refused = await applying;
  if (refused.length > 0) throw new Error(`Refused: ${refused.join(", ")}`);
}

/** By uid, once all is at rest. */
async function claimsIn(cluster: Cluster) {
  const claims = await cluster.finishDeletions();
  return new Map<string, { claim: string; volume: string; size: string }>(
    claims.map(({ metadata, spec }) => [
      metadata.uid,
      {
        claim: `${metadata.namespace}/${metadata.name}`,
        volume: spec.volumeName,
        size: spec.resources.requests.storage,
      },
    ]),
  );
}

function withOldStorage(unit: Unit, apps: Unit["apps"], before: Repository): Unit {
  const olds = before.flatMap((one) => one.apps);
  const undone = (app) => ({ ...app, storage: olds.find(({ id }) => id === app.id).storage });
  return { ...unit, apps: unit.apps.map((app) => (apps.includes(app) ? undone(app) : app)) };
}

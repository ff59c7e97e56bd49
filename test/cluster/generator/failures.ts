import { idOf } from "../harness/census";
import { causesIn, type Cause } from "./causes";
import type { Relations } from "./relations";
import type { Observation, Stage } from "./run";
import { HOOK } from "./workloads";

/** One thing that went wrong, however many pods and stages show it. */
export interface Failure {
  readonly stage: Stage;
  readonly causes: readonly Cause[];
  /** What failed, and then the claims, volumes or budgets on which it did. */
  readonly objects: readonly string[];
  readonly reason: string;
}

type Seen = Omit<Failure, "stage">;

const AWAITS_POD = /WaitForFirstConsumer|WaitForPodScheduled/;

/** Leaves out what only follows from another failure, as a pod's wait for a claim that cannot bind. */
export function failuresIn(run: readonly Observation[], relations: Relations): Failure[] {
  const failures: Failure[] = [];
  for (const [index, observation] of run.entries()) {
    const { stage } = observation;
    const before = run.slice(0, index).findLast(({ pods }) => pods);
    for (const seen of new Reader(observation, before, relations, failures).read()) {
      const isRepeat = ({ objects, causes }: Failure) =>
        objects[0] === seen.objects[0] && causes.some((cause) => seen.causes.includes(cause));
      if (seen.causes.length === 0) throw new Error(`No cause is known for ${seen.objects[0]}: ${seen.reason}`);
      if (!failures.some(isRepeat)) failures.push({ stage, ...seen });
    }
  }
  return failures;
}

/** Reads one stage. `known` grows as it yields, so causes come before their effects. */
class Reader {
  constructor(
    private readonly now: Observation,
    private readonly before: Observation | undefined,
    private readonly relations: Relations,
    private readonly known: readonly Failure[],
  ) {}

  *read(): Iterable<Seen> {
    const { stage, refused } = this.now;
    if (stage === "drain") return yield* this.evictions();
    if (stage === "commit") return yield* this.edits();
    const causes: Cause[] = [stage === "release" ? "immutable" : "invalid"];
    for (const { object, reason } of refused) yield { causes, objects: [object], reason };
    if (stage === "release") return;
    if (stage === "hook") return yield* this.hooks();
    for (const { owner, reason } of this.now.failedCreates) yield { causes, objects: [owner], reason };
    yield* this.claims();
    if (stage === "start") yield* this.volumes();
    for (const pod of this.now.pods.filter(({ reason }) => reason))
      for (const reason of [pod.reason, ...pod.furtherReasons]) yield* this.stuck({ ...pod, reason });
    yield* this.placements();
  }

  private claim(id: string) {
    return this.now.claims.find((claim) => claim.id === id);
  }

  private *hooks(): Iterable<Seen> {
    for (const { owner, claims, reason } of this.now.pods) {
      const late = claims.filter(
        (id) => !this.claim(id) && this.relations.find(id)?.folder === this.relations.find(owner).folder,
      );
      if (late.length > 0) yield { causes: ["claim-not-yet-applied"], objects: [owner, ...late], reason };
    }
  }

  private *claims(): Iterable<Seen> {
    for (const { id, reason, released } of this.now.claims) {
      const writer = this.relations.writerOf(id);
      if (reason && released)
        yield { causes: ["stale-binding"], objects: [writer, `/PersistentVolume/${released}`], reason };
      else if (reason && !AWAITS_POD.test(reason)) yield { causes: causesIn(reason), objects: [writer], reason };
    }
  }

  /** One that is Released as soon as it is made has failed, even where no claim waits for it. */
  private *volumes(): Iterable<Seen> {
    const { releasedVolumes = [], claims } = this.now;
    for (const name of releasedVolumes.filter(
      (one) => !claims.some(({ reason, released }) => reason && released === one),
    ))
      yield { causes: ["stale-binding"], objects: [`/PersistentVolume/${name}`], reason: "Released" };
  }

  private *stuck({ owner, reason, claims: ids, unattached }: Observation["pods"][number]): Iterable<Seen> {
    const missing = ids.filter((id) => !this.claim(id));
    const unwritten = missing.filter((id) => !this.relations.find(id));
    if (unwritten.length > 0) yield { causes: ["claim-missing"], objects: [owner], reason };
    if (missing.length > 0) return;
    const claims = ids.map((id) => this.claim(id));
    if (claims.some((claim) => claim.reason && (claim.released || !AWAITS_POD.test(claim.reason)))) return;

    const causes = causesIn(reason);
    if (causes.includes("affinity") && this.awaitsStuckLeader(owner)) return;
    const isAtFault = ({ id, reason, isOnePod, isPinned }) =>
      (causes.includes("multi-attach") && unattached.includes(id)) ||
      (causes.includes("one-pod") && isOnePod) ||
      (causes.includes("no-volume") && reason) ||
      (causes.includes("volume-elsewhere") && isPinned) ||
      (causes.includes("anti-affinity") && isPinned);
    yield { causes, objects: [owner, ...claims.filter(isAtFault).map(({ id }) => id)], reason };
  }

  private awaitsStuckLeader(owner: string) {
    const leaders = this.relations.selectedBy(this.relations.find(owner), "podAffinity");
    const pods = this.now.pods.filter((pod) => leaders.includes(pod.owner));
    const isStuck = (id: string) =>
      pods.some((pod) => pod.owner === id) || this.known.some(({ objects }) => objects[0] === id);
    return !pods.some(({ node }) => node) && leaders.some((id) => id !== owner && isStuck(id));
  }

  /** Every pod runs, but not where it should. */
  private *placements(): Iterable<Seen> {
    // A DaemonSet means to use each node's own directory.
    const running = this.now.pods.filter(({ reason, owner }) => !reason && !owner.includes("/DaemonSet/"));
    for (const pod of running) {
      const directories = pod.claims.filter((id) => this.claim(id)?.isHostPath);
      const negated = this.relations
        .selectorsOf(this.relations.find(pod.owner), "podAffinity")
        .flatMap(({ matchExpressions = [] }) => matchExpressions)
        .flatMap(({ operator, values }) => (operator === "NotIn" ? values : []));
      for (const other of running.filter((one) => one !== pod && one.owner.split("/")[0] === pod.owner.split("/")[0])) {
        const reason = `${pod.owner} runs on ${pod.node}, and ${other.owner} on ${other.node}`;
        if (pod.node === other.node && negated.includes(other.app)) {
          yield { causes: ["beside-the-avoided"], objects: [pod.owner], reason };
        }
        for (const directory of directories.filter((id) => pod.node !== other.node && other.claims.includes(id))) {
          yield { causes: ["diverged"], objects: [pod.owner === other.owner ? pod.owner : directory], reason };
        }
      }
    }
  }

  private *evictions(): Iterable<Seen> {
    // A drain passes over daemons, and a Job's pods end by themselves.
    for (const { object, reason } of this.now.refused.filter((one) => !/\/(DaemonSet|Job)\//.test(one.object))) {
      const budgets = this.relations.budgetsOn(object);
      const causes = causesIn(reason);
      const isShortOfPods = causes.includes("budget-spent") && budgets.some((id) => this.lacksPods(id));
      if (!isShortOfPods) yield { causes, objects: budgets, reason };
    }
  }

  private lacksPods(budget: string) {
    const isWhole = (id: string) =>
      id.includes("/CronJob/") ||
      this.now.complete.includes(id) ||
      this.now.pods.some((pod) => pod.owner === id && id.includes("/Pod/") && !pod.reason);
    return !this.relations.coveredBy(budget).every(isWhole);
  }

  private *edits(): Iterable<Seen> {
    const { now, before, relations } = this;
    const wasSound = (id: string) =>
      !before.claims.some((claim) => claim.id === id && claim.reason) &&
      !this.known.some(({ objects, causes }) => objects[0] === id && causes.includes("invalid"));
    for (const { object, reason } of now.refused) {
      // Helm makes a hook anew, where the simulation patches it.
      const isPatched = relations.find(object) && !relations.find(object).metadata.annotations?.[HOOK];
      if (isPatched && wasSound(object)) yield { causes: ["immutable"], objects: [object], reason };
    }
    for (const { id } of before.claims) {
      if (!this.claim(id))
        yield { causes: ["claim-deleted"], objects: [relations.writerOf(id)], reason: `${id} is gone` };
    }
    const isNew = (id: string) => this.claim(id) && !before.claims.some((claim) => claim.id === id);
    for (const workload of relations.workloads) {
      const pod = now.pods.find(({ owner, claims }) => owner === idOf(workload) && claims.some(isNew));
      const old = pod && relations.claimsOf(workload).find((id) => !pod.claims.includes(id));
      if (old)
        yield {
          causes: ["claim-abandoned"],
          objects: [old, ...relations.usersOf(old)],
          reason: `${pod.owner} has left it`,
        };
    }
  }
}

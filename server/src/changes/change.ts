import type { KubeObject } from "../kubernetes/object";
import { Claim } from "../kubernetes/storage";
import { compareText } from "../files/paths";
import type { RenderedBuild } from "../builds/build";
import type { HelmJob } from "../builds/helm/helm";
import { follow } from "../graph/references";
import { isAbsent, snapshotFor } from "../storage/live";
import { templatesBehind } from "../storage/mounts";
import { droppedBackupsOf, type DroppedBackup } from "./backups";
import type { ClaimId } from "./claims/stakes";
import { gapToShow } from "./causes/other-checkouts";
import { ACTIONS, type ClaimChange } from "./claims/claim-change";
import { ClaimChanges } from "./claims/claim-changes";
import { Removals } from "./delivery/removals";
import { editOf, type Edit } from "./delivery/updates";
import { Comparison } from "./matching/comparison";
import { mountDoubtsOf } from "./mounts/doubts";
import { dropsAmong, type Drop } from "./mounts/dropped";
import { lostMountsOf, type LostMount } from "./mounts/lost-mounts";
import { ownerChangesOf, type OwnerChange } from "./mounts/owners";
import { restartsOf, type Restart } from "./mounts/restarts";
import { movesNeededBy, type NeededMove } from "./moves";
import { buildsToRender, reachedBuilds } from "./reach";
import { gapsInBackups } from "./unread/backups";
import { gapsInFields } from "./unread/fields";
import { gapsInFiles } from "./unread/files";
import type { Gap } from "./unread/gap";
import { gapsInHiddenValues } from "./unread/hidden-values";
import { gapsInMounts } from "./unread/mounts";
import { gapsInNamespaces } from "./unread/namespaces";
import { gapsInObscuredObjects } from "./unread/obscured";
import { gapsInReplacements, gapsInUnreadParts } from "./unread/parts";
import { gapsInPipelines } from "./unread/pipelines";
import { gapsInUnknownResources } from "./unread/resources";
import { chartsThatAsk, gapsUnderServedApis, jobsFor } from "./unread/served-apis";
import { unseenChangesIn } from "./unread/unseen";

/**
 * What going from one revision to another does. Rules, `plan` and the editor only present it. The comparison leaves out what is
 * not live, `gaps` is what was not understood, and the rest says whether every app still finds its data.
 */
export class Change extends Comparison {
  readonly #removals = new Removals(this);

  /** The objects that are updated where they stand. */
  readonly edits: readonly Edit[] = this.pairs
    .filter(({ before }) => this.#removals.of(before.object)?.outcome !== "deleted")
    .map((pair) => editOf(this, pair));

  /** Each claim that does not stay as it is, the most dangerous first. */
  readonly claimChanges: readonly ClaimChange[] = new ClaimChanges(this, this.#removals, this.edits)
    .all()
    .sort(
      (a, b) =>
        ACTIONS.indexOf(a.action) - ACTIONS.indexOf(b.action) ||
        compareText(a.holder.namespace ?? "", b.holder.namespace ?? "") ||
        compareText(a.name, b.name),
    );

  /** The workloads that live on while their claim leaves the manifests. */
  readonly drops: readonly Drop[] = dropsAmong(this, this.claimChanges);

  readonly #changedMounts = lostMountsOf(this, this.claimChanges);

  /** The mounts that go, and that no app needs to find its data. */
  readonly spareMounts: readonly LostMount[] = this.#changedMounts.filter(({ isSpare }) => isSpare);

  readonly #losses = this.#changedMounts.filter(
    ({ workloads, old, isSpare }) =>
      !isSpare &&
      !this.drops.some(
        ({ claimChange, workload }) =>
          workload === workloads.after && (claimChange.claim === old.claim || claimChange.name === old.claimName),
      ),
  );

  readonly #restarts = restartsOf(this);

  /** Those that surely turn away from a disk in any other way. */
  readonly lostMounts: readonly LostMount[] = this.#losses.filter(({ unless }) => !unless);

  /** Those that keep their disk, and surely cannot use what is on it. */
  readonly restarts: readonly Restart[] = this.#restarts.filter(({ unless }) => !unless);

  /** Those that keep their disk, and may not open its files. */
  readonly ownerChanges: readonly OwnerChange[] = ownerChangesOf(this);

  /** Whether a workload of the present, once its pods run as it says, does not find its data. */
  losesData(workload: KubeObject): boolean {
    return (
      this.drops.some((drop) => drop.workload === workload) ||
      this.lostMounts.some(({ workloads }) => workloads.after === workload) ||
      this.restarts.some(({ containers }) => containers.after.workload === workload)
    );
  }

  /** Whether the snapshot shows that a claim of the past's manifests is not in the cluster, so that it has nothing to lose. */
  isAbsent(id: ClaimId): boolean {
    const { before } = this;
    if (!snapshotFor(before, id)) return false;
    const written = follow(before, id, "PersistentVolumeClaim", Claim, id.name).matches;
    const claims = [...written, ...templatesBehind(before, id, id.name)];
    return claims.length > 0 && claims.every((claim) => isAbsent(before, claim, id.name));
  }

  #droppedBackups: readonly DroppedBackup[] | undefined;

  get droppedBackups(): readonly DroppedBackup[] {
    return (this.#droppedBackups ??= droppedBackupsOf(this));
  }

  #moves: readonly NeededMove[] | undefined;

  /** How the data could be brought to where the present looks for it. */
  get moves(): readonly NeededMove[] {
    return (this.#moves ??= movesNeededBy(this, this.edits, this.claimChanges));
  }

  readonly #chartsThatAsk = chartsThatAsk(this, this.#removals);

  /** What helm has yet to run, beyond the jobs of the two revisions, before `gaps` is complete. */
  get awaitedJobs(): HelmJob[] {
    return this.#chartsThatAsk.flatMap(jobsFor).filter((job) => !this.present.helm.resultOf(job));
  }

  get reachedBuilds(): RenderedBuild[] {
    return reachedBuilds(this, this.#removals);
  }

  get buildsToRender(): RenderedBuild[] {
    return buildsToRender(this, this.#removals);
  }

  #gaps: readonly Gap[] | undefined;

  /** Where data may be lost out of sight. No rule needs them, so an edit does not wait for them. */
  get gaps(): readonly Gap[] {
    if (this.#gaps) return this.#gaps;
    const ofParts = gapsInUnreadParts(this, this.#removals);
    return (this.#gaps = [
      ...ofParts,
      ...gapsInReplacements(this, this.claimChanges).filter(({ unit }) => ofParts.every((gap) => gap.unit !== unit)),
      ...gapsInObscuredObjects(this),
      ...unseenChangesIn(this),
      ...gapsInMounts(this, mountDoubtsOf(this, this.#losses, this.#restarts)),
      ...gapsInBackups(this, this.droppedBackups),
      ...gapsInNamespaces(this, this.#removals),
      ...gapsInFields(this, this.edits, this.claimChanges),
      ...gapsInUnknownResources(this, this.#removals),
      ...gapsInHiddenValues(this, this.#removals, this.claimChanges),
      ...gapsUnderServedApis(this, this.#chartsThatAsk),
      ...gapsInFiles(this),
      ...gapsInPipelines(this, this.claimChanges),
    ].map((gap) => gapToShow(this, gap)));
  }
}

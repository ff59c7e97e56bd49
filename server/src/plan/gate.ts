import { dirname, join, relative } from "node:path/posix";
import { KubeObject, type Site } from "../kubernetes/object";
import { isWithin } from "../files/paths";
import type { ApprovalTarget } from "../config/approvals";
import { CONFIG_NAME } from "../config/config";
import type { Change } from "../changes/change";
import type { ClaimId } from "../changes/claims/stakes";
import type { Gap } from "../changes/unread/gap";
import { HOLDER_KEYS, claimsHeldBy } from "../changes/claims/held-claims";

/** Whether one line of a plan stops the merge. */
export interface Judgement {
  readonly fails: boolean;
  /** Why it does not, although it would. */
  readonly excuse?: Excuse | undefined;
  /** The entries of `approved` that it lacks. */
  readonly toApprove: readonly WantedApproval[];
}

export type Excuse =
  | { readonly by: "approved"; readonly reason: string }
  | { readonly by: "allowed"; readonly flag: string }
  | { readonly by: "disposable" }
  /** The snapshot shows that it was never applied, or has been moved already. */
  | { readonly by: "not in the cluster" };

export interface WantedApproval {
  /** The configuration to write it in, which may not exist yet. */
  readonly config: string;
  readonly target: ApprovalTarget;
}

export const PASSES: Judgement = { fails: false, toApprove: [] };

export const referenceOf = ({ namespace, name }: Pick<ClaimId, "namespace" | "name">): string =>
  namespace === undefined ? name : `${namespace}/${name}`;

/** Decides what fails a plan: all that loses data or was not compared, unless a person has said otherwise. */
export class Gate {
  constructor(
    private readonly change: Change,
    private readonly allow: readonly string[],
  ) {}

  /** That a claim is disposable does not make the API server accept a change to it. */
  judgeClaims(claims: readonly ClaimId[], isRefusal: boolean): Judgement {
    const excuses = claims.map((claim) => this.excuseFor(claim, isRefusal));
    const toApprove = claims
      .filter((_, index) => !excuses[index])
      .map((claim) => ({
        config: this.configFor(claim.site.folder),
        target: { claim: referenceOf(claim), cluster: claim.site.cluster ?? this.environmentOf(claim) },
      }));
    return toApprove.length > 0 ? { fails: true, toApprove } : { ...PASSES, excuse: excuses[0] };
  }

  judgeGap(gap: Gap): Judgement {
    const approval = this.change.settings.approvalOfGap(gap);
    if (approval) return { ...PASSES, excuse: { by: "approved", reason: approval.reason } };
    const config = this.configFor(gap.file);
    const target = { unread: relative(dirname(config), gap.file) || ".", cluster: gap.unit?.site.cluster };
    return { fails: true, toApprove: [{ config, target }] };
  }

  /** Where no cluster is known and several builds have such a claim, an entry names the build, so as not to approve them all. */
  private environmentOf({ name, namespace, site: { build } }: ClaimId): string | undefined {
    const { before } = this.change;
    const hasNamesake = (holder: KubeObject) =>
      holder.site.build?.label !== build?.label &&
      holder.namespace === namespace &&
      claimsHeldBy(before, holder).some((held) => held.name === name);
    return build && HOLDER_KEYS.some((key) => before.everywhere(key).some(hasNamesake)) ? build.label : undefined;
  }

  private excuseFor(claim: ClaimId, isRefusal: boolean): Excuse | undefined {
    const { settings } = this.change;
    const approval = settings.approvalOfClaim(claim);
    if (approval) return { by: "approved", reason: approval.reason };
    const flag = this.allow.find((one) => isAllowedBy(one, claim));
    if (flag !== undefined) return { by: "allowed", flag };
    if (isRefusal) return undefined;
    if (settings.isDisposable(claim)) return { by: "disposable" };
    return this.change.isAbsent(claim) ? { by: "not in the cluster" } : undefined;
  }

  /** The nearest one in the repository, since an approval is reviewed with its change. A rendered folder may be in none. */
  private configFor(path: string): string {
    const { layout, host } = this.change.present;
    const config = layout.configAt(path);
    const repository = layout.boundaryOf(path);
    const isReviewed = isWithin(config.path, repository) || !host.exists(join(repository, ".git"));
    return config.path !== "/" && isReviewed ? config.path : join(repository, CONFIG_NAME);
  }
}

export function isAllowedBy(
  flag: string,
  claim: Pick<ClaimId, "name" | "namespace"> & { site: Pick<Site, "cluster"> },
): boolean {
  const names = [claim.name, referenceOf(claim)];
  const { cluster } = claim.site;
  return names.some((name) => flag === name || (cluster !== undefined && flag === `${name}@${cluster}`));
}

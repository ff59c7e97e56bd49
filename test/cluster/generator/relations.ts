import { claimId, idOf, podTemplateOf } from "../harness/census";
import { selects } from "../harness/selectors";

/** How the objects that a scenario deploys refer to one another. Deliberately apart from Claimcheck's own graph. */
export class Relations {
  readonly workloads;

  constructor(
    readonly objects,
    private readonly changes = [],
  ) {
    this.workloads = objects.filter(podTemplateOf);
  }

  find(id: string) {
    return this.objects.find((object) => idOf(object) === id);
  }

  /** Whether the next commit changes it. */
  isEdited(id: string) {
    return this.changes.some((object) => idOf(object) === id);
  }

  isWorkload(id: string) {
    return this.workloads.some((object) => idOf(object) === id);
  }

  /** The claim as it is written, or the StatefulSet from whose template it is made. */
  writerOf(claim: string): string {
    const makes = ({ metadata: { namespace, name }, spec }) =>
      spec.volumeClaimTemplates?.some((one) => claim.startsWith(claimId(namespace, `${one.metadata.name}-${name}-`)));
    const set = this.workloads.find(makes);
    return set ? idOf(set) : claim;
  }

  claimsOf(workload): string[] {
    const volumes = podTemplateOf(workload).spec.volumes ?? [];
    return volumes.map((volume) => claimId(workload.metadata.namespace, volume.persistentVolumeClaim.claimName));
  }

  usersOf(claim: string): string[] {
    return this.workloads.filter((one) => this.claimsOf(one).includes(claim)).map(idOf);
  }

  selectorsOf(workload, role: "podAffinity" | "podAntiAffinity") {
    const terms = podTemplateOf(workload).spec.affinity?.[role]?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
    return terms.map(({ labelSelector }) => labelSelector);
  }

  /** The workloads that a workload's required terms select, which may include itself. */
  selectedBy(workload, role: "podAffinity" | "podAntiAffinity"): string[] {
    return this.selectorsOf(workload, role).flatMap((selector) => this.matching(workload, selector));
  }

  coveredBy(budget: string): string[] {
    return this.matching(this.find(budget), this.find(budget).spec.selector);
  }

  budgetsOn(workload: string): string[] {
    const budgets = this.objects.filter(({ kind }) => kind === "PodDisruptionBudget").map(idOf);
    return budgets.filter((budget) => this.coveredBy(budget).includes(workload));
  }

  /** An object, and all that claims, volumes, required terms and its own selector tie it to. */
  groupOf(id: string): Set<string> {
    const links = this.objects.map((object) => [idOf(object), ...this.referencesOf(object)]);
    const group = new Set([id, ...(id.includes("/PodDisruptionBudget/") ? this.coveredBy(id) : [])]);
    for (const member of group) for (const one of links.filter((link) => link.includes(member)).flat()) group.add(one);
    return group;
  }

  private referencesOf(object): string[] {
    const { spec } = object;
    if (spec?.volumeName) return [`/PersistentVolume/${spec.volumeName}`];
    if (spec?.claimRef) return [claimId(spec.claimRef.namespace, spec.claimRef.name)];
    if (!podTemplateOf(object)) return [];
    return [
      ...this.claimsOf(object),
      ...this.selectedBy(object, "podAffinity"),
      ...this.selectedBy(object, "podAntiAffinity"),
    ];
  }

  private matching({ metadata: { namespace } }, selector): string[] {
    const isMatch = (one) =>
      one.metadata.namespace === namespace && selects(selector, podTemplateOf(one).metadata.labels);
    return this.workloads.filter(isMatch).map(idOf);
  }
}

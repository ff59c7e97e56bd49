/** The move cannot be planned as it was asked for. The message says why, in words that suit an editor and a terminal. */
export class CannotPlan extends Error {}

export class NoSuchClaim extends CannotPlan {}

export class AmbiguousClaim extends CannotPlan {}

/** A chart names these claims after its release, and their names in the cluster were not given. */
export class NamesNeeded extends CannotPlan {
  constructor(readonly standIns: readonly string[]) {
    const names = standIns.map((name) => `"${name}"`).join(", ");
    super(`the chart names claims after its release, whose name is not known, so the cluster has no ${names}`);
  }
}

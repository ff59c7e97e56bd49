import { compareText } from "../files/paths";
import { Comparison } from "./matching/comparison";
import { dropsAmong, type Drop } from "./mounts/dropped";
import { ACTIONS, type Fate } from "./claims/fate";
import { Fates } from "./claims/fates";
import { unreadDeletions, type Gap } from "./unread/gaps";
import { Removals } from "./delivery/removals";
import { unseenChangesIn } from "./unread/unseen";
import { editOf, type Edit } from "./delivery/updates";

/** What going from one revision to another does. Rules, `plan` and the editor only present it. */
export class Change extends Comparison {
  readonly #removals = new Removals(this);

  /** The objects that are updated where they stand. */
  readonly edits: readonly Edit[] = this.pairs
    .filter(({ before }) => this.#removals.of(before.object)?.outcome !== "deleted")
    .map((pair) => editOf(this, pair));

  /** Each claim that does not stay as it is, the most dangerous first. */
  readonly fates: readonly Fate[] = new Fates(this, this.#removals, this.edits)
    .all()
    .sort(
      (a, b) =>
        ACTIONS.indexOf(a.action) - ACTIONS.indexOf(b.action) ||
        compareText(a.holder.namespace ?? "", b.holder.namespace ?? "") ||
        compareText(a.name, b.name),
    );

  /** Where claims may be lost out of sight. */
  readonly gaps: readonly Gap[] = [
    ...this.unread,
    ...unreadDeletions(this.past, this.#removals, this.unread),
    ...unseenChangesIn(this),
  ];

  readonly drops: readonly Drop[] = dropsAmong(this, this.fates);
}

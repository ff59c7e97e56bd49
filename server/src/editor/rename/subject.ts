import { valueSpan } from "../../source/origin";
import type { Span } from "../../source/text";
import { asWritten } from "../../source/value";
import { Operated } from "../../kubernetes/operated";
import { Claim } from "../../kubernetes/storage";
import { templatesAdopting } from "../../storage/adoption";
import type { Explorer } from "../../graph/explorer";
import type { Declaration, Sort } from "../links";
import type { Cursor } from "../locate";
import { distinctlyWritten, mentionAt, namedAlike } from "../navigation";
import { spellingsOf } from "../written";
import { CannotRename } from "./refusal";

export interface Renamable {
  readonly span: Span;
  /** As it is written, before any build adds a prefix. */
  readonly name: string;
  /** Its declaration in each build where that text names it. */
  readonly copies: readonly Declaration[];
}

const RENAMABLE: readonly Sort[] = ["claim", "volume", "class", "pod volume"];

/** Nothing where the cursor is not on a name of ours. */
export function renamableAt(graph: Explorer, cursor: Cursor): Renamable | undefined {
  const mention = mentionAt(graph, cursor);
  const [declaration, ...rivals] = distinctlyWritten(mention?.declarations ?? []);
  if (!mention || !declaration || !RENAMABLE.includes(declaration.sort)) return undefined;
  const { at, object } = declaration;
  const { origin, spelling } = mention;
  if (rivals.length > 0) throw new CannotRename("This name could mean any of several definitions.");
  if (object.site.isLive) throw new CannotRename(`${object.title} is in the cluster snapshot, not in the manifests.`);
  if (object instanceof Operated) throw new CannotRename(`An operator makes this claim for ${object.title}.`);
  const written = asWritten(at);
  if (
    written === undefined ||
    !at.string?.includes(written) ||
    at.origin.indirect ||
    origin.indirect ||
    origin.isVariable
  ) {
    throw new CannotRename("This name is filled in by a template or a build.");
  }
  // A patch may give the object another name, and then each of the two is renamed by itself.
  const name = spellingsOf(at).find((one) => one === spelling) ?? written;
  const copies = namedAlike(graph, mention.declarations, name);
  const generator = mention.sort === declaration.sort ? adopterOf(graph, copies) : object;
  if (generator) {
    throw new CannotRename(`${generator.title} makes this name from its claim template. Rename the template instead.`);
  }
  return { span: { ...valueSpan(origin), start: Math.min(origin.start, cursor.offset) }, name, copies };
}

function adopterOf(graph: Explorer, copies: readonly Declaration[]) {
  const claims = copies.flatMap(({ object }) => (object instanceof Claim ? object : []));
  return claims.flatMap((claim) => templatesAdopting(graph, claim))[0]?.owner;
}

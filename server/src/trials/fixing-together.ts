import { groupByEach } from "../source/collections";
import type { FileEdit } from "../source/edit/file-edits";
import type { KubeObject } from "../kubernetes/object";
import { KEY, keysOf } from "../index/keys";
import type { Delta } from "../index/revision";
import { EVERYWHERE, neighbourhoodOf, type Dependency } from "../graph/graph";
import type { Fix } from "../fixes/fix";
import type { Finding } from "../findings/finding";
import { aimsOf, proposalsOf, textEditsOf, writesMadeUpName } from "./proposals";
import type { Service } from "../service/service";
import { outcomeOf, passes, textsOf, trialOf } from "./trial";

// A trial costs as much as the file or the build that it edits, so one for each finding there would be quadratic.

/** A fix for one finding, with all that was looked up to propose it. */
export interface Candidate {
  readonly finding: Finding;
  readonly fix: Fix;
  readonly dependencies: readonly Dependency[];
}

/** None where a fix goes back to the git revision or adds files, since only its own trial shows what comes with it. */
export function candidatesFor(service: Service, finding: Finding): Candidate[] {
  const graph = service.graph();
  const [lead] = finding.occurrences;
  const fixes = lead.rule.check.change ? [] : proposalsOf(graph, lead, service.change);
  if (fixes.some(({ goesBack, addsFiles }) => goesBack ?? addsFiles)) return [];
  // A copy, since a postcondition later looks up more in the same graph.
  const dependencies = [...graph.dependencies];
  return fixes.map((fix) => ({ finding, fix, dependencies }));
}

/**
 * The edits of several fixes for one rule, if one trial shows that each is sound and has nothing to do with the others.
 * Nothing does not mean that any is unsound: each may still pass a trial of its own.
 */
export async function editsTogether(
  service: Service,
  candidates: readonly Candidate[],
): Promise<readonly FileEdit[] | undefined> {
  const fixes = candidates.map(({ fix }) => fix);
  const all = {
    edits: fixes.flatMap(({ edits }) => edits),
    holds: (...after: Parameters<Fix["holds"]>) => fixes.every(({ holds }) => holds(...after)),
  };
  const edits = textEditsOf(service, all.edits);
  if (!edits || edits.sharedAnchors.length > 0 || writesMadeUpName(edits)) return undefined;
  const trial = await trialOf(service, textsOf(edits.files));
  const faults = candidates.flatMap(({ finding }) => finding.occurrences);
  return areIndependent(candidates, trial.delta) && passes(service, trial, all, faults) ? edits.files : undefined;
}

/** Each changes only the objects that it aims at, and none was proposed in view of what another changes. */
function areIndependent(candidates: readonly Candidate[], delta: Delta): boolean {
  const aiming = groupByEach(candidates, ({ fix, finding }) => new Set(aimsOf(fix, finding.occurrences)));
  const asking = groupByEach(candidates, ({ dependencies }) => new Set(dependencies.map(lookupOf)));
  const concerned = ({ site }: KubeObject, lookups: readonly Omit<Dependency, "scope">[]) =>
    lookups.flatMap((lookup) =>
      [EVERYWHERE, ...site.scopes].flatMap((scope) => asking.get(lookupOf({ ...lookup, scope })) ?? []),
    );
  const byKey = (object: KubeObject) =>
    concerned(
      object,
      keysOf(object).map((key) => ({ key })),
    );
  const byKind = (object: KubeObject) =>
    concerned(object, [{ key: KEY.anyResource }, { key: KEY.anyResource, kind: object.kind }]);

  const { altered, created } = outcomeOf(delta);
  const isOnesOwn = ({ before, after = before }: (typeof altered)[number]) => {
    const readers = [before, after].flatMap((object) => [...byKey(object), ...byKind(object)]);
    return aiming.has(before) && new Set([...(aiming.get(before) ?? []), ...readers]).size === 1;
  };
  // To those that only list their neighbours of its kind, a new object matters only if it takes their name.
  const haveOwnNames =
    new Set(created.map(({ site, title }) => `${neighbourhoodOf(site)}\n${title}`)).size === created.length;
  return altered.every(isOnesOwn) && haveOwnNames && created.every((object) => new Set(byKey(object)).size <= 1);
}

const lookupOf = ({ key, scope, kind }: Dependency) => [key, scope, kind].join("\n");

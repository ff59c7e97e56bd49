import { groupBy } from "../source/collections";
import { buildsOf, type Finding } from "../findings/finding";
import { fixesFor, type CheckedFix } from "./fixing";
import { candidatesFor, editsTogether, type Candidate } from "./fixing-together";
import { aimsOf } from "./proposals";
import type { Service } from "../service/service";

export type Offer = Pick<CheckedFix, "id" | "title">;

/** Fewer findings than this, in one file or build, are not worth a joint trial that may fail. */
const CROWD = 8;

/** What `fixesFor` gives for each finding, without the edits. The findings of one file or build share their trials. */
export async function offersFor(service: Service, findings: readonly Finding[]): Promise<Map<Finding, Offer[]>> {
  const offers = new Map<Finding, Offer[]>();
  for (const crowd of groupBy(findings, crowdOf).values()) {
    const candidates = crowd.length < CROWD ? [] : crowd.flatMap((finding) => candidatesFor(service, finding));
    const sound = new Set<Candidate>();
    for (const alike of groupBy(candidates.filter(staysInItsBuilds), ({ fix }) => fix.id).values())
      for (const candidate of await soundAmong(service, alike)) sound.add(candidate);

    const proposed = groupBy(candidates, ({ finding }) => finding);
    for (const finding of crowd) {
      const own = proposed.get(finding);
      const fixes = own ? await settled(service, own, sound) : await fixesFor(service, finding);
      offers.set(
        finding,
        fixes.map(({ id, title }) => ({ id, title })),
      );
    }
  }
  return offers;
}

function crowdOf({ rule, span, occurrences }: Finding): string {
  const builds = buildsOf(occurrences).map(({ id }) => id);
  return [rule, ...(builds.length > 0 ? builds : [span.source.path])].join("\n");
}

/** The title of any other fix names the builds that it changes, which takes a trial of its own. */
function staysInItsBuilds({ fix, finding: { occurrences } }: Candidate): boolean {
  const builds = buildsOf(occurrences);
  return aimsOf(fix, occurrences).every(({ site }) => !site.build || builds.includes(site.build));
}

async function soundAmong(service: Service, candidates: readonly Candidate[]): Promise<readonly Candidate[]> {
  if (candidates.length < CROWD) return [];
  if (await editsTogether(service, candidates)) return candidates;
  const half = Math.ceil(candidates.length / 2);
  return [
    ...(await soundAmong(service, candidates.slice(0, half))),
    ...(await soundAmong(service, candidates.slice(half))),
  ];
}

/** One finding's fixes, with a trial for those that are not yet known to be sound. */
async function settled(service: Service, own: readonly Candidate[], sound: ReadonlySet<Candidate>): Promise<Offer[]> {
  const offers: Offer[] = [];
  for (const [only, alike] of groupBy(own, ({ fix }) => fix.id)) {
    if (alike.every((candidate) => sound.has(candidate))) offers.push(...alike.map(({ fix }) => fix));
    else offers.push(...(await fixesFor(service, alike[0].finding, { only })));
  }
  return offers;
}

import type { FileEdit } from "../source/edit/file-edits";
import { Trees } from "../source/edit/tree";
import { listed } from "../source/wording";
import type { Build } from "../kubernetes/object";
import type { Workload } from "../kubernetes/workload";
import { distinctBy } from "../source/collections";
import { compareText } from "../files/paths";
import type { Fix } from "../fixes/fix";
import { refactoringsOf } from "../fixes/refactorings";
import { buildsOf, type Finding } from "../findings/finding";
import type { Occurrence } from "../findings/occurrences";
import { aimsOf, proposalsOf, textEditsOf, writesMadeUpName } from "./proposals";
import type { Service } from "../service/service";
import { alteredBy, bystandersAmong, mayReach } from "./side-effects";
import { arrivalsIn, firstNewFault, passes, textsOf, trialOf, type Trial } from "./trial";
import { isUnnamedChart } from "../kubernetes/build-role";

/** A fix whose result has been analysed and found better. */
export interface CheckedFix {
  readonly id: string;
  readonly title: string;
  readonly caution: string | undefined;
  readonly files: readonly FileEdit[];
  readonly mustBeMergedFirst?: boolean;
  readonly moves?: Fix["moves"];
}

/** The workspace changed, or the caller lost interest, before the fixes were checked. */
export class Cancelled extends Error {}

export interface FixOptions {
  /** Only the fix with this id. */
  readonly only?: string;
  /** Awaited before each trial, to let other work in. It may throw to cancel. */
  readonly pause?: () => Promise<void>;
}

/** The service must have no work outstanding. */
export async function fixesFor(service: Service, finding: Finding, options: FixOptions = {}): Promise<CheckedFix[]> {
  const proposals = (occurrence: Occurrence) => proposalsOf(service.graph(), occurrence, service.change);
  const { occurrences } = finding;
  const [lead, ...others] = occurrences;
  // Builds nearly always want the same edit. Where each has its own copy of the cause, it takes all of theirs.
  const widened = (fix: Fix): Fix | undefined => {
    const parts = distinctBy(
      others.flatMap(proposals),
      ({ id, edits }) => id + JSON.stringify(edits.map(({ target }) => target.start)),
    );
    const edits = parts.flatMap((part) => (part.id === fix.id ? part.edits : []));
    return edits.length > 0
      ? {
          ...fix,
          edits: [...fix.edits, ...edits],
          changes: [...fix.changes, ...parts.flatMap((part) => (part.id === fix.id ? part.changes : []))],
        }
      : undefined;
  };
  const verify = verifier(service, occurrences, [], options);
  const checked: CheckedFix[] = [];
  for (const fix of proposals(lead).filter(({ id }) => id === (options.only ?? id))) {
    const result = (await verify(fix)) ?? (await verify(widened(fix)));
    if (result) checked.push(result);
  }
  return checked;
}

/** `copies` is one written workload, as each build has it. */
export async function refactoringsFor(
  service: Service,
  copies: readonly Workload[],
  options: FixOptions = {},
): Promise<CheckedFix[]> {
  const [first] = copies;
  const verify = verifier(service, [], copies, options);
  const checked: CheckedFix[] = [];
  for (const fix of first ? refactoringsOf(service.graph(), first) : []) {
    const result = await verify(fix);
    if (result) checked.push(result);
  }
  return checked;
}

/** `chosen` are the workloads that the user asked to change, where there is no fault. */
function verifier(service: Service, faults: readonly Occurrence[], chosen: readonly Workload[], { pause }: FixOptions) {
  const { version } = service;
  const trees = new Trees();
  const ownBuilds = chosen.length === 1 ? chosen.flatMap(({ site }) => site.build ?? []) : buildsOf(faults);
  return async (fix: Fix | undefined): Promise<CheckedFix | undefined> => {
    await pause?.();
    if (service.version !== version) throw new Cancelled();
    const edits = fix && textEditsOf(service, fix.edits, trees);
    if (!edits) return undefined;
    const trial = await trialOf(service, textsOf(edits.files));
    if (service.version !== version) throw new Cancelled();
    if (!passes(service, trial, fix, faults)) return undefined;
    const altered = alteredBy(trial.delta);
    const bystanders = bystandersAmong(altered, [...aimsOf(fix, faults), ...chosen]);
    if (!mayReach(service, fix, faults, bystanders)) return undefined;
    const changedBuilds = [...new Set(altered.flatMap(({ site }) => site.build ?? []))];
    if (changedBuilds.some(isUnnamedChart) && writesMadeUpName(edits)) return undefined;
    // The build that holds a release's definition changes along with the release.
    const isOwn = (build: Build | undefined) =>
      !build || ownBuilds.includes(build) || ownBuilds.some((own) => parents.get(own.id)?.includes(build.id));
    const { parents } = service.revision.buildSet;
    const otherBuilds = changedBuilds.filter((build) => !isOwn(build));
    const alongside = bystanders.filter(({ site }) => isOwn(site.build));
    const others = [
      ...(alongside.length > 0 ? [listed(alongside.map(({ title }) => title).sort(compareText), 4)] : []),
      ...(otherBuilds.length > 0 ? [listed(otherBuilds.map(({ label }) => label).sort(compareText), 4)] : []),
      ...edits.sharedAnchors.map((anchor) => `every *${anchor}`),
    ];
    const title = others.length > 0 ? `${fix.title}; also changes ${[...new Set(others)].join(" and ")}` : fix.title;
    return {
      id: fix.id,
      ...(fix.addsFiles ? withArrivals(service, trial, title) : { title, caution: fix.caution }),
      files: edits.files,
      mustBeMergedFirst: fix.mustBeMergedFirst,
      moves: fix.moves,
    };
  };
}

function withArrivals(service: Service, trial: Trial, title: string): Pick<CheckedFix, "title" | "caution"> {
  const workloads = [...new Set(arrivalsIn(trial.delta).map((one) => one.title))].sort(compareText);
  const fault = firstNewFault(service, trial);
  const cautions = [
    ...(workloads.length > 0 ? [`This deploys ${listed(workloads)}.`] : []),
    ...(fault ? [`It leaves a new ${fault.severity}: ${fault.message}`] : []),
  ];
  return {
    title: workloads.length > 0 ? `${title} (deploys ${listed(workloads, 4)})` : title,
    caution: cautions.join(" ") || undefined,
  };
}

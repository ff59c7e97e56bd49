import { headSpan } from "../source/origin";
import type { Span } from "../source/text";
import { listed } from "../source/wording";
import { namespacesMeet, type KubeObject } from "../kubernetes/object";
import { canSee } from "../graph/graph";
import { Claim } from "../kubernetes/storage";
import { podCountOf } from "../graph/pods";
import { RULES } from "../rules/registry";
import { spanToShow } from "../editor/relocate";
import { compareFindings, type Finding } from "../findings/finding";
import type { Occurrence } from "../findings/occurrences";
import { isWorkload } from "../kubernetes/workload";
import { UNKNOWN, type Cause } from "./cause";
import { nextCommand } from "./commands";
import type { Evidence } from "./evidence/evidence";
import { makersOf } from "./generated-names";
import { canRead, hasMadeUpName, type Manifests } from "./manifests";
import { wordsFor, type Names } from "./names";
import { STATES } from "./states/registry";
import type { Sighting, Symptom, Verdict } from "./symptom";

export interface Context {
  readonly evidence: Evidence;
  readonly manifests: Manifests;
  readonly findings: readonly Finding[];
}

export interface Diagnosis {
  readonly cause: Cause;
  readonly symptom: Symptom;
  readonly names: Names;
  /** Equal for the pods of one workload. */
  readonly workload?: string;
}

/** What one sighting comes from: a state of the cluster, else a finding, else what the evidence shows alone. */
export function diagnose(symptom: Symptom, sighting: Sighting, context: Context): Diagnosis[] {
  const { evidence, manifests } = context;
  const objects = manifests.behind(sighting.names);
  const runsOnePod =
    objects.length > 0 && objects.every((one) => isWorkload(one) && podCountOf(manifests.graph, one)?.max === 1);
  const verdict: Verdict = symptom.judge?.({ ...sighting, evidence, runsOnePod }) ?? {
    causes: symptom.causes,
    reason: symptom.isProof ? symptom.meaning : undefined,
  };
  const { causes, reason, names = sighting.names } = verdict;
  const [maker] = names.object ? makersOf({ ...names.object, namespace: names.namespace }, evidence) : [];
  const words = wordsFor(names);
  const answer = (id: string, isDecided: boolean, details: Partial<Cause> & Pick<Cause, "message">): Diagnosis => ({
    cause: {
      id,
      isDecided,
      evidence: sighting.text,
      span:
        objects.length === 1 && objects[0]
          ? spanToShow(manifests.graph.revision, placeOf(objects[0], names))
          : undefined,
      candidates: isDecided ? [] : causes.filter((other) => other !== id),
      command: isDecided ? undefined : nextCommand(symptom.command, words, evidence),
      steps: [],
      ...details,
    },
    symptom,
    names,
    workload: maker && [names.namespace, maker.kind, maker.name].join("/"),
  });

  const isShown = !verdict.isOpen && !sighting.isDoubtful;
  const findings = findingsFor(causes, symptom, names, objects, context);
  const isTied = symptom.isOfServer
    ? false
    : objects.length > 0
      ? !objects.some(hasMadeUpName)
      : names.value !== undefined;
  // Without a revision to compare with, a rule that needs one has not had its say.
  const isComplete = !!manifests.graph.past || !RULES.some((rule) => rule.check.change && causes.includes(rule.id));
  const isDecided = isShown && isTied && isComplete && (findings.length === 1 || objects.length === 1);
  const found = findings.map((finding) =>
    answer(finding.rule, isDecided, { message: finding.message, span: finding.span, finding }),
  );

  const state = STATES.find(({ id }) => id === causes[0]);
  if (state && reason) {
    const isOtherKind = names.pod !== undefined && maker?.kind !== "StatefulSet";
    const statefulSet = isOtherKind ? undefined : state.statefulSet;
    return [answer(state.id, isShown, { message: reason, steps: state.steps(words), statefulSet }), ...found];
  }
  if (found.length > 0) return found;
  const rule = RULES.find(({ id }) => id === causes[0]);
  const gap = objects.length > 0 ? gapIn(objects, isComplete) : fetchHint(names, manifests);
  if (rule && reason) {
    const background = symptom.isProof ? "" : ` ${rule.cause.replaceAll("`", "")}`;
    return [answer(rule.id, isShown, { message: reason + background + gap })];
  }
  return [answer(UNKNOWN, false, { message: symptom.meaning + (causes.length > 0 ? gap : "") })];
}

/** The findings of these rules on what the evidence names. Where it names nothing, any of them may be meant. */
function findingsFor(
  rules: readonly string[],
  symptom: Symptom,
  names: Names,
  objects: readonly KubeObject[],
  { manifests, findings }: Context,
): Finding[] {
  const { object, holders, claim, value } = names;
  const ownerOf = (one: KubeObject) => (one instanceof Claim && one.owner) || one;
  const involved = new Set(objects.flatMap((one) => (symptom.isRefusal ? ownerOf(one) : manifests.around(one, names))));
  const isNameless = objects.length === 0 && !object?.name && !holders && (claim === undefined || claim === value);
  const isBeside = (subject: KubeObject) =>
    objects.length === 0
      ? namespacesMeet(names.namespace, subject.namespace)
      : objects.some((one) => canSee(one, subject));
  const fits = ({ subject, within = subject, at, prediction }: Occurrence) =>
    manifests.isManifest(within) &&
    (value === undefined || canRead(at, value)) &&
    (symptom.isOfServer
      ? isBeside(subject)
      : isNameless
        ? !object || object.kind === subject.kind
        : [subject, within, ...(subject.kind === "ResourceQuota" ? prediction.others : [])].some((one) =>
            involved.has(one),
          ));
  return findings
    .filter(({ rule, occurrences }) => rules.includes(rule) && occurrences.some(fits))
    .sort((a, b) => rules.indexOf(a.rule) - rules.indexOf(b.rule) || compareFindings(a, b));
}

/** The field that the message names, if the manifest has it, or else the object's name. */
function placeOf(object: KubeObject, { field, value }: Names): Span {
  const path = field?.split(".") ?? [];
  const refused =
    path.length === 0 || field === "spec" ? undefined : (object.value.get(...path) ?? object.spec(...path));
  const references = isWorkload(object)
    ? [...object.volumes.map(({ claimName }) => claimName), ...object.ownClaims.map(({ className }) => className)]
    : [object instanceof Claim ? object.className : undefined];
  const quoted = references.find((reference) => value !== undefined && canRead(reference, value));
  return headSpan((refused ?? quoted ?? object.heading).origin);
}

/** Why no line is blamed, although there is a manifest. */
function gapIn(objects: readonly KubeObject[], isComplete: boolean): string {
  if (!isComplete) return " To find the change, add --since with the git revision that the cluster runs.";
  const titles = listed(objects.map(({ title }) => title));
  return ` No finding on ${titles} accounts for this, so the cluster has something that these manifests do not show.`;
}

/** For an object that no manifest makes, and that is named after a release whose chart is not here. */
function fetchHint({ object, claim, namespace }: Names, { graph }: Manifests): string {
  const live = [object?.name, claim].flatMap((name) => (name === undefined ? [] : `-${name}-`));
  const release = graph.incompleteBuilds().find(({ output, recipe: { renderer } }) => {
    const named = renderer.type === "helm" ? renderer.release : undefined;
    return (
      named !== undefined &&
      output.skipped.some(({ cause }) => cause === "chart-not-fetched") &&
      namespacesMeet(namespace, named.namespace?.string) &&
      live.some((name) => name.includes(`-${named.name}-`))
    );
  });
  return release
    ? ` It seems to be of release "${release.label}", whose chart has not been fetched. Run \`claimcheck fetch\`, and ask again.`
    : "";
}

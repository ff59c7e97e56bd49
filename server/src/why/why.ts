import { withoutCredentials } from "../source/credentials";
import { distinctBy } from "../source/collections";
import type { Explorer } from "../graph/explorer";
import type { Finding } from "../findings/finding";
import { UNKNOWN, type Cause } from "./cause";
import { dump, isGiven } from "./commands";
import { diagnose, type Diagnosis } from "./diagnose";
import type { Message } from "../live/live-cluster";
import type { Evidence } from "./evidence/evidence";
import { readEvidence } from "./evidence/read";
import { unbroken } from "./evidence/unbroken";
import { Manifests } from "./manifests";
import { completed, namesIn, wordsFor, type Names } from "./names";
import type { Sighting, Symptom } from "./symptom";
import { SYMPTOMS } from "./symptoms";

/** A message says what is wrong long before this, and the patterns stay quick on a file that is one line. */
const LONGEST_MESSAGE = 4000;

/** The causes of what the text shows, the likeliest first. There is always one, if only `unknown`. */
export function why(pasted: string, graph: Explorer, findings: readonly Finding[]): Cause[] {
  const evidence = evidenceIn(pasted);
  const manifests = new Manifests(graph, evidence, pasted);
  const messages = evidence.current.flatMap(partsOf);
  const sightingsOf = (symptom: Symptom): Sighting[] => {
    const reported = messages.flatMap((message) => {
      const match = symptom.pattern.exec(message.text);
      if (!match) return [];
      return {
        text: excerpt(message.text, match.index),
        names: namesIn(message, match.groups ?? {}),
        count: message.count,
      };
    });
    const sightings = distinctBy([...reported, ...(symptom.inState?.(evidence) ?? [])], ({ names }) =>
      JSON.stringify(names),
    );
    return sightings.map((sighting) => ({ ...sighting, names: completed(sighting.names, evidence) }));
  };
  const diagnoses = SYMPTOMS.flatMap((symptom) =>
    sightingsOf(symptom).flatMap((sighting) => diagnose(symptom, sighting, { evidence, manifests, findings })),
  );
  const causes = withoutEchoes(diagnoses, evidence);
  return causes.length > 0 ? causes : [nothingKnown(evidence)];
}

/** Whether the text holds a message, or an object in a state, that `why` knows. */
export function showsSymptom(pasted: string): boolean {
  const evidence = evidenceIn(pasted);
  return (
    symptomCountIn(evidence) > 0 || SYMPTOMS.some((symptom) => [...(symptom.inState?.(evidence) ?? [])].length > 0)
  );
}

function symptomCountIn({ messages }: Evidence): number {
  const texts = messages.flatMap(partsOf).map(({ text }) => text);
  return SYMPTOMS.filter(({ pattern }) => texts.some((text) => pattern.test(text))).length;
}

/** Lines that were broken at a space may look like ones that a terminal broke. Joining those spoils the message, which shows. */
function evidenceIn(pasted: string): Evidence {
  const asItIs = readEvidence(pasted);
  const joined = unbroken(pasted);
  const other = joined === undefined ? undefined : readEvidence(joined);
  return other && symptomCountIn(other) >= symptomCountIn(asItIs) ? other : asItIs;
}

/** Helm joins its errors with `&&`, and structured logs escape their quotes. */
function partsOf(message: Message): Message[] {
  const plain = (text: string) =>
    withoutCredentials(text.slice(0, LONGEST_MESSAGE)).replace(/\\+"/g, '"').replace(/\s+/g, " ");
  return message.text.split(" && ").map((text) => ({ ...message, text: plain(text) }));
}

/** One fault shows in many messages, on pods and on their claims. Each is given once, by its best evidence. */
function withoutEchoes(diagnoses: readonly Diagnosis[], evidence: Evidence): Cause[] {
  const rank = ({ cause }: Diagnosis) => (cause.id === UNKNOWN ? 2 : cause.isDecided ? 0 : 1);
  const kept: Diagnosis[] = [];
  const explained = new Map<string, Diagnosis>();
  for (const diagnosis of diagnoses.toSorted((a, b) => rank(a) - rank(b))) {
    const { cause, symptom, names, workload } = diagnosis;
    const subjects = [...subjectsOf(names, evidence), ...(workload ? [workload] : [])];
    const keys = subjects.length > 0 ? subjects : [cause.evidence];
    const earlier = keys.flatMap((key) => explained.get(key) ?? []);
    const isEcho =
      cause.id === UNKNOWN
        ? earlier.length > 0 || (symptom.isRoutine === true && kept.length > 0)
        : earlier.some((other) => other.cause.isDecided && !cause.isDecided) ||
          (cause.finding
            ? kept.some((other) => other.cause.finding === cause.finding)
            : earlier.some((other) => other.cause.id === cause.id));
    if (isEcho) continue;
    kept.push(diagnosis);
    for (const key of keys) if (!explained.has(key)) explained.set(key, diagnosis);
  }
  return kept.map(({ cause }) => cause);
}

function subjectsOf({ namespace, object, pod, claim }: Names, { pods }: Evidence): string[] {
  const claims = claim === undefined ? (pods.find(pod, namespace)?.claims ?? []) : [claim];
  const own = object?.name === undefined ? [] : [`${object.kind}/${object.name}`];
  return [...own, ...claims.map((name) => `PersistentVolumeClaim/${name}`)].map((key) => `${namespace ?? ""}/${key}`);
}

function nothingKnown(evidence: Evidence): Cause {
  const { messages } = evidence;
  const isFault = (text: string) => SYMPTOMS.some(({ pattern, isRoutine }) => !isRoutine && pattern.test(text));
  const past = messages
    .filter(({ reason }) => reason !== undefined)
    .flatMap(partsOf)
    .findLast(({ text }) => isFault(text));
  return {
    id: UNKNOWN,
    isDecided: false,
    evidence: past ? excerpt(past.text, 0) : "",
    message: past
      ? "That has passed: later events, or the objects' state, show it. Nothing else here is a fault that Claimcheck knows."
      : "Nothing here is a storage or placement fault that Claimcheck knows.",
    candidates: [],
    command: isGiven(dump, evidence) ? undefined : dump(wordsFor({})),
    steps: [],
  };
}

/** Enough of a long message to show the part that matched. */
function excerpt(message: string, at: number): string {
  const LENGTH = 400;
  // The scheduler repeats itself on the subject of preemption.
  const text = message.replace(/ (?:no new claims to deallocate, )?preemption: .*/, "");
  const start = text.length > LENGTH ? Math.max(0, at - LENGTH / 2) : 0;
  return `${start > 0 ? "…" : ""}${text.slice(start, start + LENGTH)}${text.length > start + LENGTH ? "…" : ""}`;
}

import { isDeepStrictEqual } from "node:util";

// What two outputs of kustomize or helm say of storage. Nothing here reads Claimcheck's analysis.

const idOf = ({ metadata }) => `${metadata?.namespace ?? "default"}/${metadata?.name}`;
const listOf = (value) => (Array.isArray(value) ? value.filter(Boolean) : []);

/** Labels and annotations are left out, since they change neither a claim's disk nor its name. */
const requestOf = ({ spec }) => ({
  modes: listOf(spec?.accessModes),
  className: spec?.storageClassName ?? undefined,
  volume: spec?.volumeName ?? undefined,
  size: spec?.resources?.requests?.storage,
});

const templatesOf = ({ kind, spec }) => (kind === "StatefulSet" ? listOf(spec?.volumeClaimTemplates) : []);

function claimNamesOf({ metadata, spec }, template) {
  const first = spec.ordinals?.start ?? 0;
  return Array.from(
    { length: spec.replicas ?? 1 },
    (_, at) => `${template.metadata?.name}-${metadata?.name}-${first + at}`,
  );
}

/** Each claim that is written out, or that a StatefulSet's pods get. */
function claimsIn(objects) {
  const written = objects
    .filter(({ kind }) => kind === "PersistentVolumeClaim")
    .map((one) => [idOf(one), requestOf(one)]);
  const made = objects.flatMap((set) =>
    templatesOf(set).flatMap((template) =>
      claimNamesOf(set, template).map((name) => [idOf({ metadata: { ...set.metadata, name } }), requestOf(template)]),
    ),
  );
  return new Map([...made, ...written]);
}

/** A Job is left out: it ends, and has nothing to come back to. */
function podOf({ kind, spec }) {
  if (kind === "Job") return undefined;
  return kind === "Pod" ? spec : (spec?.jobTemplate?.spec ?? spec)?.template?.spec;
}

/** Where each mount of a container leads, by the claim and not by the volume's name. Other volumes hold no lasting data. */
function mountsOf(workload, container) {
  return listOf(container.volumeMounts).flatMap(({ name, mountPath, subPath }) => {
    const template = templatesOf(workload).find(({ metadata }) => metadata?.name === name);
    const volume = listOf(podOf(workload).volumes).find((one) => one.name === name);
    const claim = template ? claimNamesOf(workload, template)[0] : volume?.persistentVolumeClaim?.claimName;
    if (!claim || !mountPath) return [];
    return `${mountPath} on ${idOf({ metadata: { ...workload.metadata, name: claim } })}:/${subPath ?? ""}`;
  });
}

/** The namesake, or else the only newcomer where only one has gone. Nothing for what is removed. */
function successorOf(old, olds, nexts, keyOf) {
  const without = (all, others) => all.filter((one) => !others.some((other) => keyOf(other) === keyOf(one)));
  const come = without(nexts, olds);
  const isRenamed = come.length === 1 && without(olds, nexts).length === 1;
  return nexts.find((one) => keyOf(one) === keyOf(old)) ?? (isRenamed ? come[0] : undefined);
}

/** A mount that is added loses nothing, and neither does one whose container or workload is removed. */
function lostMounts(before, after) {
  return before.filter(podOf).flatMap((old) => {
    const ofKind = (objects) => objects.filter((one) => one.kind === old.kind && podOf(one));
    const next = successorOf(old, ofKind(before), ofKind(after), idOf);
    // A StatefulSet without pods mounts nothing, and its claims tell of that.
    if (!next || (next.kind === "StatefulSet" && next.spec.replicas === 0)) return [];
    const olds = listOf(podOf(old).containers);
    return olds.flatMap((container) => {
      const successor = successorOf(container, olds, listOf(podOf(next).containers), ({ name }) => name);
      const lost = successor ? mountsOf(old, container).filter((one) => !mountsOf(next, successor).includes(one)) : [];
      return lost.map((mount) => `${old.kind} ${idOf(old)} no longer has ${mount}`);
    });
  });
}

/** An object without a namespace goes where the command says, which may be where its namesake is. */
const placedLike = (objects, others) =>
  objects.map((one) => {
    const namesake = others.find(({ kind, metadata }) => kind === one.kind && metadata?.name === one.metadata?.name);
    return {
      ...one,
      metadata: { ...one.metadata, namespace: one.metadata?.namespace ?? namesake?.metadata?.namespace },
    };
  });

export function storageChanges(printedBefore, printedAfter): { claims: string[]; mounts: string[] } {
  const before = placedLike(printedBefore, printedAfter);
  const after = placedLike(printedAfter, printedBefore);
  const olds = claimsIn(before);
  const nexts = claimsIn(after);
  const ids = [...new Set<string>([...olds.keys(), ...nexts.keys()])];
  return {
    claims: ids.filter((id) => !isDeepStrictEqual(olds.get(id), nexts.get(id))),
    mounts: lostMounts(before, after),
  };
}

import fc from "fast-check";
import { fullName, isHelm, NAMESPACES, type App, type Repository, type Unit } from "./repository";

export interface GeneratedChange {
  readonly seed: number;
  readonly before: Repository;
  readonly after: Repository;
  readonly edits: readonly string[];
}

type Pick = <T>(...choices: T[]) => T;

function pickerOf(seed: number): Pick {
  // Neighbouring seeds begin with related draws, so the first few are passed over.
  const draws = fc.sample(fc.nat(), { seed, numRuns: 300, unbiased: true }).slice(10).values();
  return (...choices) => choices[draws.next().value % choices.length];
}

const POLICY = "helm.sh/resource-policy";
const HOOK = "helm.sh/hook";
const MARKERS = [{ [POLICY]: "keep" }, { [POLICY]: "keep" }, { [POLICY]: "Keep" }];
const HOOKS = [
  { [HOOK]: "pre-install" },
  { [HOOK]: "pre-install", [POLICY]: "keep" },
  { [HOOK]: "pre-install,pre-upgrade" },
  { [HOOK]: "pre-install,pre-upgrade", [POLICY]: "keep" },
  { [HOOK]: "post-install,post-upgrade", [`${HOOK}-delete-policy`]: "before-hook-creation" },
];
const LAYOUTS: Unit["type"][][] = [
  ...[["files"], ["files"], ["kustomize"], ["kustomize"], ["chart"], ["chart"]],
  ...[["release"], ["release"], ["release", "release"], ["release", "files"]],
] as Unit["type"][][];

function newApp(id: string, unit: Unit, pick: Pick): App {
  const kind = pick("Deployment", "Deployment", "StatefulSet");
  const isSet = kind === "StatefulSet";
  const className = pick("growing", "growing", "growing", "fixed", "retained", isSet ? "retained" : "");
  return {
    id,
    kind,
    name: id,
    namespace: pick("default", "default", "team"),
    file: `${id}.yaml`,
    // Some apps run one program, so that the image alone does not tell who was renamed to what.
    image: `${pick(id, id, "common")}:1`,
    container: "app",
    volume: "data",
    mounts: "claim",
    subPath: pick(undefined, undefined, "files"),
    replicas: isSet ? pick(1, 1, 2) : pick(0, 0, 0, 1),
    firstOrdinal: 0,
    retention: { whenDeleted: pick("Retain", "Delete"), whenScaled: pick("Retain", "Delete") },
    claim: isSet ? "data" : `${id}-data`,
    annotations: pick({}, {}, {}, pick(...MARKERS), isHelm(unit) && !isSet ? pick(...HOOKS) : {}),
    storage: { size: 2, mode: "ReadWriteOnce", className, volume: className === "" ? `${id}-disk` : undefined },
  };
}

function newRepository(pick: Pick): Repository {
  const types = pick(...LAYOUTS);
  const units = types.map((type, at): Unit => {
    const id = ["shop", "blog"][at];
    const isPrefixed = (type === "release" || type === "kustomize") && pick(false, false, true);
    const unit = { id, type, name: id, isPrefixed, folder: `apps/${id}`, apps: [] };
    const ids = ["a", "b"].slice(0, types.length > 1 ? pick(1, 1, 2) : 2);
    return { ...unit, apps: ids.map((letter) => newApp(id + letter, unit, pick)) };
  });
  // The last to be applied has it, since nothing can be applied to a Namespace that has gone.
  units.at(-1).team = pick(undefined, {}, {}, { [POLICY]: "keep" });
  return units;
}

interface Target {
  readonly repository: Repository;
  readonly unit: Unit;
  readonly app: App;
  readonly pick: Pick;
}

interface Edit {
  readonly suits?: (target: Target) => boolean;
  /** How many times likelier it is than others. */
  readonly weight?: number;
  readonly make: (target: Target) => unknown;
}

const isSet = ({ app }: Target) => app.kind === "StatefulSet";
const hasClaim = (target: Target) => !isSet(target) && !target.app.existingClaim;
const take = ({ unit, app }: Target) => unit.apps.splice(unit.apps.indexOf(app), 1);

const EDITS: Record<string, Edit> = {
  "bump the image": { make: ({ app }) => (app.image = app.image.replace(":1", ":2")) },
  "move the file": { make: ({ app }) => (app.file = `moved/${app.file}`) },
  "move the folder": { make: ({ unit }) => (unit.folder = `moved/${unit.id}`) },
  "remove the app": { make: take },
  "add an app": {
    make: ({ unit, app, pick }) => {
      // With the program of one that is removed, nobody could tell it from a renamed app.
      const id = `${app.id}x${unit.apps.length}`;
      unit.apps.push({ ...newApp(id, unit, pick), image: `${id}:1` });
    },
  },
  "rename the workload": { weight: 2, make: ({ app }) => (app.name += "-new") },
  "rename the claim": { suits: hasClaim, make: ({ app }) => (app.claim += "-new") },
  "rename both": { suits: hasClaim, make: ({ app }) => [(app.name += "-new"), (app.claim += "-new")] },
  "change the namespace": {
    make: ({ app, pick }) => (app.namespace = pick(...NAMESPACES.filter((one) => one !== app.namespace))),
  },
  grow: { weight: 3, make: ({ app }) => (app.storage.size = 3) },
  shrink: { make: ({ app }) => (app.storage.size = 1) },
  "change the class or the mode": {
    make: ({ app: { storage }, pick }) =>
      Object.assign(
        storage,
        pick<object>({ mode: "ReadWriteMany" }, { className: storage.className === "fixed" ? "growing" : "fixed" }),
      ),
  },
  "use an existing claim": {
    suits: hasClaim,
    make: ({ unit, app, pick }) => (app.existingClaim = pick(fullName(unit, app.claim), "made-by-hand")),
  },
  "mount another claim": { suits: hasClaim, weight: 2, make: ({ app }) => (app.otherClaim = `${app.id}-other`) },
  "mount an emptyDir": { make: ({ app }) => (app.mounts = "emptyDir") },
  "remove the mount": { make: ({ app }) => (app.mounts = "nothing") },
  "change the subPath": { make: ({ app, pick }) => (app.subPath = pick(app.subPath ? undefined : "files", "other")) },
  "rename the volume": { suits: (target) => !isSet(target), weight: 2, make: ({ app }) => (app.volume += "-new") },
  "rename the container": { make: ({ app }) => (app.container += "-new") },
  "add a mount": { make: ({ app }) => (app.hasCache = true) },
  "change the marker": { make: ({ app, pick }) => (app.annotations = pick({}, ...MARKERS)) },
  "make it a hook": {
    suits: (target) => isHelm(target.unit) && hasClaim(target),
    make: ({ app, pick }) => (app.annotations = pick(...HOOKS)),
  },
  "scale down": {
    weight: 2,
    suits: (target) => isSet(target) && target.app.replicas > 0,
    make: ({ app }) => app.replicas--,
  },
  "scale to zero": { suits: isSet, make: ({ app }) => (app.replicas = 0) },
  "scale up": { suits: isSet, make: ({ app }) => app.replicas++ },
  "shift the ordinals": { suits: isSet, make: ({ app }) => app.firstOrdinal++ },
  "change the retention": {
    suits: isSet,
    make: ({ app: { retention }, pick }) => {
      const when = pick("whenDeleted", "whenScaled");
      retention[when] = retention[when] === "Delete" ? "Retain" : "Delete";
    },
  },
  "remove the Namespace": { suits: ({ unit }) => !!unit.team, make: ({ unit }) => delete unit.team },
  "rename the release or the prefix": {
    weight: 2,
    suits: ({ unit }) => (unit.type === "release" ? !unit.team : unit.type === "kustomize" && unit.isPrefixed),
    make: ({ unit }) => (unit.name += "-new"),
  },
  "remove the release": {
    suits: ({ unit }) => isHelm(unit),
    make: ({ repository, unit }) => repository.splice(repository.indexOf(unit), 1),
  },
  "hand the app over": {
    weight: 5,
    suits: ({ repository, unit }) => repository.length > 1 && unit === repository[0],
    make: (target) => {
      const [heir, [app]] = [target.repository[1], take(target)];
      heir.apps.push(app);
    },
  },
};

/** A repository, and the same after one to four edits. */
export function generateChange(seed: number): GeneratedChange {
  const pick = pickerOf(seed);
  const before = newRepository(pick);
  const repository = structuredClone(before);
  const edits = Array.from({ length: pick(1, 2, 2, 3, 4) }).flatMap(() => {
    const targets = repository.flatMap((unit) => unit.apps.map((app) => ({ repository, unit, app, pick })));
    const suited = (edit: Edit) => targets.filter((target) => edit.suits?.(target) ?? true);
    const choices = Object.entries(EDITS)
      .filter(([, edit]) => suited(edit).length > 0)
      .flatMap((choice) => Array.from({ length: choice[1].weight ?? 1 }, () => choice));
    if (choices.length === 0) return [];
    const [name, edit] = pick(...choices);
    const target = pick(...suited(edit));
    edit.make(target);
    return `${name} (${target.app.id})`;
  });
  return { seed, before, after: repository, edits };
}

export const EDIT_NAMES = Object.keys(EDITS);

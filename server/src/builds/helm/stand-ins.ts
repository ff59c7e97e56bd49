import { Mapping, mapValues, Sequence, Unknown, type Value } from "../../source/value";
import { isParsedAtOnce, type Resource } from "../../files/manifest-file";
import { RELEASE_NAME, RELEASE_NAMESPACE } from "./helm";

const namesRelease = (value: Value | undefined) => value?.text?.includes(RELEASE_NAME) === true;

/**
 * Takes back what only seems known because the release got a made-up name and namespace. Values files may spell out the
 * real name, in a selector or a claim's name, where the chart derives it. Whether the two agree is then unknown.
 */
export function discountStandIns(all: readonly Resource[]): Resource[] {
  const resources = all.filter(isParsedAtOnce);
  const mappings = resources.flatMap(({ value }) => mappingsIn(value));
  const labels = mappings.flatMap((mapping) => [...(mapping.get("metadata", "labels")?.entries ?? [])]);
  const mounted = mappings.flatMap((mapping) => mapping.get("claimName")?.text ?? []);
  const claims = resources.flatMap(({ kind, value }) =>
    kind === "PersistentVolumeClaim" ? (value.get("metadata", "name") ?? []) : [],
  );
  const hasIdleClaim = claims.some((name) => namesRelease(name) && !mounted.includes(name.text ?? ""));

  const unlessAmong = (known: readonly Value[], value: Value) =>
    namesRelease(value) || known.some(({ text }) => text === value.text) ? value : new Unknown(value.origin);
  const selected = (key: string | undefined, value: Value) => {
    const known = labels.flatMap(([name, label]) => (name === key ? [label] : []));
    return known.some(namesRelease) ? unlessAmong(known, value) : value;
  };
  const discount = (key: string, value: Value, parent: Value): Value => {
    const mayMeanOwnClaim = () => hasIdleClaim || claims.some(({ text }) => isSpelled(text, value.text, true));
    if (key === "claimName" && mayMeanOwnClaim()) return unlessAmong(claims, value);
    if (key === "matchLabels" && value instanceof Mapping) return mapEntries(value, selected);
    if (key !== "values" || !(value instanceof Sequence)) return value;
    const items = value.items.map((item) => selected(parent.get("key")?.text, item));
    return new Sequence(value.origin, items);
  };
  const settle = (value: Value): Value => {
    if (value instanceof Mapping) return mapEntries(value, (key, child) => discount(key, child, value));
    if (value.text?.includes(RELEASE_NAMESPACE)) return new Unknown(value.origin);
    return namesRelease(value) ? value.withOrigin({ ...value.origin, isMadeUp: true }) : value;
  };
  return all.map((one) => (isParsedAtOnce(one) ? { ...one, value: mapValues(one.value, settle) } : one));
}

function mappingsIn(value: Value): Value[] {
  const inner = [...value.items, ...value.entries.values()].flatMap(mappingsIn);
  return value instanceof Mapping ? [value, ...inner] : inner;
}

function mapEntries(mapping: Mapping, change: (key: string, value: Value) => Value): Mapping {
  return new Mapping(mapping.origin, new Map(Array.from(mapping.entries, ([key, value]) => [key, change(key, value)])));
}

/** Whether a name could be `live`, once the real release takes the place of the made-up one. */
export function isSpelled(built: string | undefined, live: string | undefined, isMadeUp: boolean): boolean {
  if (built === undefined || live === undefined) return false;
  const at = isMadeUp ? built.indexOf(RELEASE_NAME) : -1;
  if (at < 0) return built === live;
  const before = built.slice(0, at);
  const after = built.slice(at + RELEASE_NAME.length);
  // Charts usually leave their own name out where the release's repeats it: `web`, not `web-web`.
  return live === before + after.slice(1) || (live.startsWith(before) && live.endsWith(after));
}

import { formatImage, parseImage } from "../../kubernetes/image-reference";
import { Mapping, Scalar, Sequence, Unknown, type Value } from "../../source/value";
import { withValue } from "./object";
import type { Kustomization } from "./settings";
import type { Stage } from "./stage";
import { causedBy, field, itemsAt, mapItems, mappingOf, replacing, textAt, withField } from "./values";

/** Runs the entries of `images` on every list of containers, however deep it lies. */
export function setImages(stage: Stage, entries: readonly Value[]): void {
  if (entries.length === 0) return;
  const inContainer = (container: Value) => {
    const image = field(container, "image");
    return image && container instanceof Mapping
      ? withField(container, "image", entries.reduce(rewritten, image))
      : container;
  };
  const visit = (value: Value): Value => {
    if (!(value instanceof Mapping)) return mapItems(value, visit);
    let result = value;
    for (const [key, child] of value.entries) {
      const isContainers = key === "containers" || key === "initContainers";
      result = withField(result, key, isContainers ? mapItems(child, inContainer) : visit(child));
    }
    return result;
  };
  stage.apply({ reaches: ({ kind }) => kind !== "CustomResourceDefinition" }, (object) =>
    withValue(object, visit(object.value)),
  );
}

const TAG_AND_DIGEST = /^(?::[\w.{}-]*)?(?:@[a-zA-Z][a-zA-Z\d]*:[\w.{}-]*)?$/;

function rewritten(image: Value, entry: Value): Value {
  const name = textAt(entry, "name");
  const { text } = image;
  if (text === undefined) return image;
  const unknown = () => replacing(new Unknown(causedBy(entry.origin)), image);
  // Kustomize reads the name as a regular expression. Such a one is not run, so any image that it may match is unknown.
  const operator = name.search(/[*+?|([\\^]/);
  if (operator >= 0)
    return name.includes("|") || text.startsWith(name.slice(0, Math.max(0, operator - 1))) ? unknown() : image;
  if (!text.startsWith(name) || !TAG_AND_DIGEST.test(text.slice(name.length))) return image;

  const [newName, tag, digest, suffix] = ["newName", "newTag", "digest", "tagSuffix"].map((key) =>
    textAt(entry, key) ? field(entry, key) : undefined,
  );
  const version = tag ?? digest;
  // How often a suffix is added depends on Kustomize's version.
  if (suffix && !version) return unknown();
  const old = parseImage(text);
  const result = formatImage({
    ...(version ? { tag: tag?.text ?? "", digest: digest?.text ?? "" } : old),
    name: newName?.text ?? old.name,
  });
  if (version) return replacing(new Scalar(causedBy(version.origin), result), image);
  // A change of the tag is still made where the tag is written.
  return result === text ? image : new Scalar({ ...image.origin, indirect: true }, result);
}

/** Flux's and Argo CD's entries take the place of the kustomization's own for the same image. */
export function withImages(kustomization: Kustomization, entries: readonly Value[]): Kustomization {
  const [first] = entries;
  if (!first) return kustomization;
  const { settings } = kustomization;
  const images = [...itemsAt(settings, "images")];
  for (const entry of entries) {
    const index = images.findIndex((other) => textAt(other, "name") === textAt(entry, "name"));
    images[index < 0 ? images.length : index] = entry;
  }
  return { ...kustomization, settings: settings.with("images", new Sequence(causedBy(first.origin), images)) };
}

/** The entry that `kustomize edit set image` makes of `[name=]image[:tag][@digest]`. */
export function imageEntryOf({ text = "", origin }: Value): Value {
  const equals = text.indexOf("=");
  const { name, tag, digest } = parseImage(text.slice(equals + 1));
  const part = (written: string) => (written === "" || written === "*" ? undefined : new Scalar(origin, written));
  return mappingOf(origin, {
    name: part(equals < 0 ? name : text.slice(0, equals)),
    newName: part(name),
    newTag: part(tag),
    digest: part(digest),
  });
}

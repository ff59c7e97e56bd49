// For text that cannot be read as objects, only its words tell whether it may bear on data.

const STORAGE = /persist|\bpvcs?\b|claim|storage|statefulset|stateful_set|hostPath|\bnfs\b/i;
/** What deletes other objects when it goes, or changes them. */
const OWNERS =
  /\bkind["']?\s*[:=]\s*["']?(?:Namespace|Kustomization|HelmRelease|ResourceSet|Application|CustomResource|Cluster\b|[{$<]|ENC\[)/;

export const mentionsStorage = (text: string): boolean => STORAGE.test(text) || OWNERS.test(text);

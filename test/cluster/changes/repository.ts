/** A workload with its storage. */
export interface App {
  /** The same in both revisions, whatever is renamed. */
  readonly id: string;
  kind: "Deployment" | "StatefulSet";
  name: string;
  namespace: "default" | "team" | "other";
  file: string;
  image: string;
  replicas: number;
  firstOrdinal: number;
  retention: { whenDeleted: string; whenScaled: string };
  /** The name of its claim, or of its claim template. */
  claim: string;
  /** Mounted in place of a claim of its own. */
  existingClaim?: string;
  /** A second claim, which its volume names while the first stays in the manifests. */
  otherClaim?: string;
  container: string;
  /** The name of a Deployment's volume. */
  volume: string;
  /** What the container has at `DATA_PATH`. */
  mounts: "claim" | "emptyDir" | "nothing";
  subPath?: string;
  /** Whether it also has an emptyDir at another path. */
  hasCache?: boolean;
  /** On the claim, or on the StatefulSet. */
  annotations: Record<string, string>;
  storage: { size: number; mode: string; className: string; volume?: string };
}

/** What one command applies. A `release` is a Flux HelmRelease, and a `chart` is installed with its own values. */
export interface Unit {
  readonly id: string;
  readonly type: "files" | "kustomize" | "chart" | "release";
  /** The release's name, or the kustomization's prefix. */
  name: string;
  /** Whether its objects' names begin with its own. */
  isPrefixed: boolean;
  folder: string;
  /** The annotations of the Namespace `team`, if this unit has its manifest. */
  team?: Record<string, string>;
  apps: App[];
}

/** In the order in which they are applied. */
export type Repository = Unit[];

export const NAMESPACES = ["default", "team", "other"] as const;

export const DATA_PATH = "/data";

export const isHelm = ({ type }: Unit) => type === "chart" || type === "release";

export const fullName = (unit: Unit, name: string) => (unit.isPrefixed ? `${unit.name}-${name}` : name);

/** The object that the API server names when it refuses a change to the app's storage. */
export const holderName = (unit: Unit, app: App) => fullName(unit, app.kind === "StatefulSet" ? app.name : app.claim);

/** As `namespace/name`. */
export function claimsOf(unit: Unit, app: App): string[] {
  const holder = holderName(unit, app);
  if (app.kind === "Deployment") {
    const names = [...(app.existingClaim ? [] : [holder]), ...(app.otherClaim ? [fullName(unit, app.otherClaim)] : [])];
    return names.map((name) => `${app.namespace}/${name}`);
  }
  return Array.from(
    { length: app.replicas },
    (_, at) => `${app.namespace}/${app.claim}-${holder}-${app.firstOrdinal + at}`,
  );
}

export const hookClaimsOf = (repository: Repository): string[] =>
  repository.flatMap((unit) =>
    unit.apps.flatMap((app) => (app.annotations["helm.sh/hook"] ? claimsOf(unit, app) : [])),
  );

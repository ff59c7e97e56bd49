/** What a build stands for. */
export type BuildRole =
  /** Objects that are written out in its files, which are then not judged on their own. */
  | "manifests"
  /** What a chart or another template prints, under a known name. */
  | "release"
  /** Something that is deployed, and that could not be made into either. */
  | "unread"
  /** A chart of which nothing says under which name it is installed, or beside what. */
  | "chart"
  /** The same, with values that only test it. */
  | "chart-test"
  /** The same, with a switch that was turned on only to see what that does. */
  | "chart-trial"
  /** What the commands of a script or a page apply. */
  | "script";

const ROLES: Record<BuildRole, { readonly isDeployed: boolean; readonly isUnnamed: boolean }> = {
  manifests: { isDeployed: true, isUnnamed: false },
  release: { isDeployed: true, isUnnamed: false },
  unread: { isDeployed: true, isUnnamed: false },
  chart: { isDeployed: true, isUnnamed: true },
  "chart-test": { isDeployed: false, isUnnamed: true },
  "chart-trial": { isDeployed: false, isUnnamed: true },
  script: { isDeployed: false, isUnnamed: false },
};

interface HasRole {
  readonly role: BuildRole;
}

/** Whether it only shows what a chart or a script would do, so that no cluster has its objects. */
export const isSample = (build: HasRole | undefined): boolean => build !== undefined && !ROLES[build.role].isDeployed;

/** Whether its objects were printed under a made-up release name. */
export const isUnnamedChart = (build: HasRole | undefined): boolean =>
  build !== undefined && ROLES[build.role].isUnnamed;

/** Whether its objects come from templates, or from something that could not be read. */
export const isPrinted = (build: HasRole | undefined): boolean => build !== undefined && build.role !== "manifests";

import { couldBeEqual } from "../kubernetes/object";

/** Where a tool gets its files. A part that is not known is left out. */
export interface Checkout {
  /** Such as `GitRepository`. */
  readonly kind: string;
  readonly repository: string | undefined;
  /** A branch, tag, range, commit or digest. */
  readonly ref: string | undefined;
}

/** The manifests do not say which branch is the default. */
export const refOf = (text: string): string => (/^(|HEAD|(refs\/heads\/)?(main|master))$/.test(text) ? "HEAD" : text);

export const isGitCheckout = ({ kind }: Checkout): boolean => kind === "GitRepository" || kind === "repository";

export const mayBeSameCheckout = (a: Checkout, b: Checkout): boolean =>
  a.kind === b.kind && couldBeEqual(a.repository, b.repository) && couldBeEqual(a.ref, b.ref);

export const describeCheckout = ({ kind, repository, ref }: Checkout): string =>
  [kind, repository && `"${repository}"`, ref !== "HEAD" && ref && `at ${ref}`].filter(Boolean).join(" ");

/** The message says why. */
export class CannotRename extends Error {}

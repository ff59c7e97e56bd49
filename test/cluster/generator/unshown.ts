/** The rules whose faults no control plane shows, and what it would take. */
export const UNSHOWN = {
  "duplicate-volume": "a kubelet",
  "volume-mode-mismatch": "a kubelet",
  "data-not-on-volume": "a server",
  "two-writers": "a server",
  "volume-not-writable": "a server",
  "lost-and-found": "a server",
  "data-left-behind": "a server",
  "data-version-mismatch": "a server",
};

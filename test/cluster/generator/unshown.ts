/** The rules whose faults no generated scenario shows, and what it would take. */
export const UNSHOWN = {
  "duplicate-volume": "a kubelet",
  "volume-mode-mismatch": "a kubelet",
  "data-not-on-volume": "a server",
  "two-writers": "a server",
  "volume-not-writable": "a server",
  "lost-and-found": "a server",
  "data-left-behind": "a server",
  "data-version-mismatch": "a server",
  "data-owner-changed": "a server",
  "binding-ambiguous": "volumes that are meant for a claim",
  "quota-exceeded": "a quota",
  "credential-regenerated": "a chart",
  "claim-name-unstable": "a chart",
  "null-storage-class": "a chart",
  "storage-value-ignored": "a chart",
};

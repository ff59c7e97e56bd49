import type { Words } from "../names";

export interface Step {
  readonly action: string;
  readonly command?: string;
  readonly risk: string;
}

/** A cause that lies in the cluster, which no edit of a manifest repairs. */
export interface ClusterState {
  readonly id: string;
  readonly summary: string;
  /** The safest first. */
  readonly steps: (words: Words) => readonly Step[];
  /** What becomes of a StatefulSet's claims. */
  readonly statefulSet?: string;
}

export const keepTheDisk = ({ volume }: Words): Step => ({
  action: "Set the volume's reclaim policy to Retain, so that its disk outlives the claim.",
  command: `kubectl patch pv ${volume} -p '{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}'`,
  risk: "None to the data. The disk stays, and is paid for, until someone deletes it.",
});

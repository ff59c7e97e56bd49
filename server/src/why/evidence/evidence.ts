import { LiveCluster, type Message } from "../../live/live-cluster";

/** What the user's text says of the cluster. */
export class Evidence extends LiveCluster {
  /** Those of the messages that still hold. */
  current: readonly Message[] = [];

  constructor(
    /** Without colours, quoting and the like. */
    readonly text: string,
  ) {
    super();
  }
}

import { ignoreRace, type Api, type Resource } from "./api";
import { Drivers } from "./drivers";
import { kubeletStep } from "./kubelet";
import type { World } from "./mirror";
import { turnstileStep } from "./turnstile";

/** Plays the kubelets and the storage drivers of one scenario, whenever its world changes. */
export class Simulation {
  readonly drivers: Drivers;
  /** Object versions that have had their write, so that none gets it twice. */
  private readonly handled = new Set<string>();

  constructor(
    private readonly api: Api,
    private readonly world: World,
  ) {
    this.drivers = new Drivers(api, world);
    world.onChange((resource) => {
      if (resource === undefined || resource === "events") return;
      try {
        this.advance();
      } catch (error) {
        world.fail(error);
      }
    });
  }

  /** The writes that are due, or are made but not yet seen. */
  steps() {
    const over = (resource: Resource, step) =>
      this.world.all(resource).map((object) => ({ resource, object, write: step(object) }));
    return [
      ...over("pods", (pod) => turnstileStep(this.api, this.world, pod) ?? kubeletStep(this.api, this.world, pod)),
      ...over("persistentvolumeclaims", (claim) => this.drivers.claimStep(claim)),
      ...over("persistentvolumes", (volume) => this.drivers.volumeStep(volume)),
      ...over("volumeattachments", (attachment) => this.drivers.attachmentStep(attachment)),
    ].filter(({ write }) => write);
  }

  private advance() {
    for (const { object, write } of this.steps()) {
      const version = `${object.metadata.uid}@${object.metadata.resourceVersion}`;
      if (this.handled.has(version)) continue;
      this.handled.add(version);
      write()
        .catch(ignoreRace)
        .catch((error) => this.world.fail(error));
    }
  }
}

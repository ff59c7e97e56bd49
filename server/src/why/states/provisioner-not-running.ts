import { titled } from "../names";
import type { Scene, Verdict } from "../symptom";
import type { ClusterState } from "./state";

export const provisionerNotRunning: ClusterState = {
  id: "provisioner-not-running",
  summary: "The claim waits for a provisioner that is not installed, or not running.",
  steps: ({ driver }) => [
    { action: "See whether the driver is installed.", command: `kubectl get csidriver ${driver}`, risk: "None." },
    {
      action: "If it is, find its controller's pod, and read the log of its provisioner container.",
      command: "kubectl get pods -A | grep -i -e csi -e provisioner",
      risk: "None.",
    },
    { action: "Install or repair the driver. The claim then binds by itself.", risk: "None to the data." },
  ],
};

/** The controller repeats its event every 15 seconds, so this is five minutes. */
const LONG_WAIT = 20;

/** A provisioner that has seen the claim says so in an event of its own. */
export function judgeProvisioner({ names, evidence, count = 1 }: Scene): Verdict {
  const { claim, namespace, driver } = names;
  const others = ["access-mode-unsupported", "claim-cannot-bind"];
  const hasAnswered = evidence.messages.some(
    ({ about, reason = "" }) => reason.startsWith("Provisioning") && (!about || about.name === claim),
  );
  if (hasAnswered) return { causes: [] };
  if (count < LONG_WAIT) return { causes: [provisionerNotRunning.id, ...others] };
  return {
    causes: [provisionerNotRunning.id, ...others],
    reason: `Nothing makes a volume for ${titled("claim", claim)}. It has asked ${count} times, and ${titled("provisioner", driver)} has never answered.`,
    // A row that was copied alone does not show that there are no others.
    isOpen: !evidence.claims.find(claim, namespace),
  };
}

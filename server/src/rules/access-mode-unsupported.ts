import { capitalised } from "../source/wording";
import { driverNamed, supportsMode } from "../kubernetes/provisioners";
import { backendOf } from "../storage/backend";
import { classOf, provisionersOf } from "../storage/classes";
import { agreed } from "../graph/graph";
import { mayBindStatically } from "../storage/volumes";
import { assumedClass } from "./assumptions";
import { claim, deployment, EBS, RECREATE, storageClass } from "./examples";
import { cause } from "./notes";
import type { Rule } from "./rule";

const asking = (mode: string) => [
  claim("uploads", { mode, storageClassName: "disks" }),
  storageClass("disks", EBS),
  deployment("web", { ...RECREATE, claims: ["uploads"] }),
];

export const accessModeUnsupported: Rule = {
  id: "access-mode-unsupported",
  severity: "error",
  faults: ["mode-refused"],
  summary: "A claim asks for an access mode that its provisioner cannot give.",
  symptom: "The claim stays Pending with a `ProvisioningFailed` event, and so do its pods.",
  cause:
    "Block storage attaches to one node, so its drivers refuse ReadWriteMany for a filesystem. Changing the mode is the " +
    "common first answer to a Multi-Attach error, and it does not work. It is a warning where only the name of the " +
    "class suggests the provisioner.",
  limits:
    "Quiet where the driver's support depends on its version or settings, and where a static volume can bind the claim. " +
    "Only info for `rancher.io/local-path`, which refuses unless it is set up with `sharedFileSystemPath`.",
  restsOnDocumentation:
    "What a driver supports comes from its own source and manual. The suite's drivers are simulated.",
  example: { bad: asking("ReadWriteMany"), good: asking("ReadWriteOnce") },
  fixes: [],
  check: {
    *claim(graph, claim) {
      if (!claim.allowsManyNodes) return;
      const provisioners = provisionersOf(graph, claim);
      const [provisioner] = provisioners;
      const setting = agreed(provisioners, ({ driver }) => driver.sharesOnlyWith);
      const isRefused = ({ text = "" }) =>
        setting === undefined
          ? provisioners.every(({ driver }) => supportsMode(driver, text, claim.volumeMode) === false)
          : text === "ReadWriteMany" || text === "ReadOnlyMany";
      const mode = claim.spec("accessModes")?.items.find(isRefused);
      if (!provisioner || !mode || backendOf(graph, claim)?.kind === "shared" || mayBindStatically(graph, claim))
        return;
      const { name, definition } = provisioner;
      const isForClass = supportsMode(driverNamed(name), mode.text ?? "", claim.volumeMode) === true;
      const { name: className = "", isDefault } = classOf(graph, claim);
      const source = definition
        ? `${isDefault ? "the default " : ""}${definition.title} uses ${name}`
        : `a class named "${className}" usually uses ${name}`;
      const refusal = setting
        ? `gives that only where it is set up with ${setting}`
        : `cannot give that for a ${claim.volumeMode === "Block" ? "raw device" : "filesystem"}${isForClass ? " with the parameters of that class" : ""}`;
      yield {
        at: mode,
        severity: setting ? "info" : definition ? undefined : "warning",
        message:
          `${capitalised(claim.title)} ${setting ? "may" : "will"} stay Pending with ProvisioningFailed. It asks for ${mode.text ?? ""}, but ${source}, ` +
          `which ${refusal}. Use ReadWriteOnce, or a class with a shared filesystem.`,
        notes: [
          cause(claim.className, "It names its class here"),
          cause(definition?.provisioner, capitalised(source)),
          assumedClass(graph, claim),
        ],
      };
    },
  },
};

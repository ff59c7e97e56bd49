import { declaredReleaseTool } from "../helm/declared";
import { sharesState } from "../owners";
import type { ReleaseDelivery } from "../recipe";
import type { Tool } from "../tool";
import { isUnder, withoutKeys } from "./addresses";

export function terraformTool(delivery: ReleaseDelivery): Tool {
  const { owner, release } = delivery;
  return {
    ...declaredReleaseTool(delivery),
    // The provider replaces a release for these two. Where one is not known, the release's doubts take over.
    reinstallFor: (next) =>
      ["name", "namespace"]
        .map((key) => ({
          old: owner.get("metadata", key),
          now: "owner" in next ? next.owner.get("metadata", key) : undefined,
        }))
        .find(({ old, now }) => old?.string !== undefined && now?.string !== undefined && old.string !== now.string)
        ?.now,
    sparesUndeclared: (present) =>
      present.some(
        (other) =>
          "release" in other &&
          other.release.forgets !== undefined &&
          isUnder(withoutKeys(release.address ?? ""), withoutKeys(other.release.forgets)) &&
          sharesState(delivery, other),
      )
        ? "a `removed` block has Terraform forget it"
        : undefined,
  };
}

import type { ClusterState } from "./state";

export const snapshotMissing: ClusterState = {
  id: "snapshot-missing",
  summary: "The claim is to be restored from a VolumeSnapshot that is not in its namespace.",
  steps: ({ snapshot }) => [
    {
      action: `Look for "${snapshot}" in other namespaces, and for a retained VolumeSnapshotContent.`,
      command: "kubectl get volumesnapshots,volumesnapshotcontents -A",
      risk: "None.",
    },
    {
      action:
        "If its content is there, make a VolumeSnapshot of that name beside the claim. The claim then binds by itself.",
      risk: "Set the content's deletionPolicy to Retain first: otherwise deleting a VolumeSnapshot deletes the data.",
    },
    {
      action: "Otherwise delete the Pending claim, which has no volume, and make it again from another source.",
      risk: "Without a dataSource, it starts empty.",
    },
  ],
};

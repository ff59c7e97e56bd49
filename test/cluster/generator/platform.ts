import type { NodeSpec } from "../harness/cluster";
import { HOSTNAME, PROVISIONERS, ZONE } from "../harness/drivers";
import { storageClass } from "../manifests";
import type { Dice } from "./dice";

export const TAINT = { key: "dedicated", value: "batch", effect: "NoSchedule" };

/** The cluster of a scenario, and what Claimcheck is told of it. */
export interface Platform {
  readonly nodes: readonly NodeSpec[];
  /** Otherwise Claimcheck is told nothing of the nodes, as in most real repositories. */
  readonly areNodesGiven: boolean;
  /** Without a snapshot, Claimcheck has at most the number of nodes, so none has a taint and all share a zone. */
  readonly hasSnapshot: boolean;
  readonly classes: readonly object[];
  readonly files: Readonly<Record<string, readonly object[]>>;
}

export function drawPlatform(dice: Dice): Platform {
  const areNodesGiven = dice.fork("given").percent(80);
  const hasSnapshot = dice.percent(70) && areNodesGiven;
  const nodes = drawNodes(dice, hasSnapshot, areNodesGiven);
  const classes = drawClasses(dice, hasSnapshot);
  const areClassesLive = hasSnapshot && dice.percent(50);
  const snapshot = [...nodes.map(nodeObject), ...(areClassesLive ? classes : [])];
  return {
    nodes,
    areNodesGiven,
    hasSnapshot,
    classes,
    files: {
      ...(hasSnapshot && { "cluster.yaml": snapshot }),
      ...(!areClassesLive && { "platform/classes.yaml": classes }),
    },
  };
}

function drawNodes(dice: Dice, hasSnapshot: boolean, areNodesGiven: boolean): NodeSpec[] {
  const count = dice.pick(areNodesGiven ? [1, 2, 2, 3, 3, 3, 3, 4, 4] : [3, 4, 5]);
  const zones = hasSnapshot ? Math.min(count, dice.pick([1, 2, 2, 3])) : 1;
  const node = (index: number, pool: string, taints = []) => ({
    name: `node-${index + 1}`,
    labels: { [HOSTNAME]: `node-${index + 1}`, [ZONE]: `zone-${"abc"[index % zones]}`, pool },
    taints,
  });
  const workers = Array.from({ length: count }, (_, index) => node(index, hasSnapshot && index > 1 ? "fast" : "main"));
  if (!hasSnapshot || dice.percent(55)) return workers;
  return [...workers, node(count, "batch", [dice.percent(85) ? TAINT : { ...TAINT, effect: "PreferNoSchedule" }])];
}

const nodeObject = ({ name, labels, taints }: NodeSpec) => ({
  apiVersion: "v1",
  kind: "Node",
  metadata: { name, labels },
  spec: taints.length > 0 ? { taints } : {},
});

/** Real drivers throughout, so that the manifests say what the backend is. */
export const DYNAMIC_CLASSES = {
  replicated: "rbd.csi.ceph.com",
  encrypted: PROVISIONERS.zonal,
  documents: PROVISIONERS.shared,
  scratch: PROVISIONERS["node-local"],
};

function drawClasses(dice: Dice, hasSnapshot: boolean) {
  const byDefault = dice.weighted({ replicated: 8, encrypted: 6, documents: 2, scratch: 3, none: hasSnapshot ? 1 : 0 });
  return Object.entries(DYNAMIC_CLASSES).map(([name, provisioner]) => {
    // A node-local provisioner cannot choose a node without a pod.
    const isLate = name === "scratch" || dice.percent(name === "encrypted" ? 65 : 35);
    const annotations = name === byDefault ? { "storageclass.kubernetes.io/is-default-class": "true" } : undefined;
    return storageClass(name, provisioner, {
      metadata: { name, annotations },
      volumeBindingMode: isLate ? "WaitForFirstConsumer" : "Immediate",
      allowVolumeExpansion: dice.percent(50),
    });
  });
}

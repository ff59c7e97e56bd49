import { fileOf, firstWriterOf } from "../source/origin";
import { isSameValue } from "../source/value";
import type { KubeObject } from "../kubernetes/object";
import { Claim, type Volume } from "../kubernetes/storage";
import { KEY } from "../index/keys";
import { inOrder, isNeighbour, type Graph } from "../graph/graph";
import { classOf } from "./classes";
import { freeVolumeFor, volumesOf } from "./volumes";

/** A claim, and the written volume that its author plainly means for it, though neither names the other. */
export interface Intended {
  readonly claim: Claim;
  readonly volume: Volume;
}

/** The claims that can bind to this one's volume, while it can bind to theirs. */
export function* swapsOf(graph: Graph, own: Intended): Generator<Intended, void> {
  const { claim } = own;
  const { cluster } = claim.site;
  const className = classOf(graph, claim).name;
  const claims = KEY.all("PersistentVolumeClaim");
  const rivals =
    cluster === undefined
      ? graph.beside(claims, claim)
      : inOrder(graph.everywhere(claims).filter((one) => one.site.cluster === cluster || isNeighbour(claim, one)));
  for (const rival of rivals) {
    if (!(rival instanceof Claim) || rival === claim || rival.volumeName || classOf(graph, rival).name !== className)
      continue;
    const other = freeVolumeFor(rival, className)(own.volume) ? intendedFor(graph, rival) : undefined;
    if (!other || other.volume.name === own.volume.name || !freeVolumeFor(claim, className)(other.volume)) continue;
    if (!isSameValue(other.volume.source?.value, own.volume.source?.value)) yield other;
  }
}

/** The one volume that shares a word of the claim's name, or else its file. Volumes that nothing tells apart are a pool. */
export function intendedFor(graph: Graph, claim: Claim): Intended | undefined {
  const { pairing, volumes, isUnknown } = volumesOf(graph, claim);
  if (claim.owner || pairing !== "unnamed" || isUnknown) return undefined;
  const words = wordsOf(claim);
  const shared = (volume: Volume) => wordsOf(volume).filter((word) => words.includes(word)).length;
  const most = Math.max(1, ...volumes.map(shared));
  const fileOfObject = ({ value }: KubeObject) => fileOf(firstWriterOf(value.origin));
  const byName = volumes.filter((volume) => shared(volume) === most);
  const byFile = volumes.filter((volume) => fileOfObject(volume) === fileOfObject(claim));
  const [volume] = [byName, byFile].find(({ length }) => length === 1) ?? [];
  return volume && { claim, volume };
}

const wordsOf = ({ name = "" }: KubeObject) =>
  name.split(/[-.]/).filter((word) => !/^(?:pvc?|claim|vol(?:ume)?|persistent|storage|\d+)$/.test(word));

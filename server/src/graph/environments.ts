import { namespacesMeet, type KubeObject } from "../kubernetes/object";
import { Claim } from "../kubernetes/storage";
import { isWorkload } from "../kubernetes/workload";
import { buildOf } from "../builds/build";
import { KEY } from "../index/keys";
import { isNeighbour, type Graph } from "./graph";

// Where no cluster is known, overlays and folders may each go to one of their own.

/** Whether another build or folder has an object that one cluster could not hold beside this one. */
export const hasTwin = (graph: Graph, object: KubeObject): boolean =>
  object.site.cluster === undefined &&
  graph
    .everywhere(KEY.named(object.kind, object.name))
    .some((other) => !isNeighbour(object, other) && namespacesMeet(object.namespace, other.namespace));

/** Of the workloads and claims in an object's build, the copies that other overlays of the same base have. */
export const copiesInOtherOverlays = (graph: Graph, object: KubeObject): KubeObject[] =>
  (buildOf(object)?.objects ?? [])
    .filter((one) => one instanceof Claim || isWorkload(one))
    .flatMap((one) => graph.everywhere(KEY.copies(one)))
    .filter((copy) => !isNeighbour(object, copy));

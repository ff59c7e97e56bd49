import type { Edit } from "../source/edit/edit";
import { asWritten } from "../source/value";
import type { KubeObject } from "../kubernetes/object";
import type { Workload } from "../kubernetes/workload";
import type { Graph } from "../graph/graph";
import { sendsTrafficTo, servicesBeside } from "../graph/services";
import { addBeside, namespaceAsWritten } from "./new-object";
import { stableLabelsOf } from "./pod-labels";

/** The Service that gives a StatefulSet's pods their DNS names: one that is there, or else a new one. */
export function headlessServiceFor(graph: Graph, workload: Workload, name: string): { name: string; edits: Edit[] } {
  const services = servicesBeside(graph, workload);
  const existing = services.find((service) => isHeadlessFor(service, workload))?.nameValue;
  if (existing) return { name: asWritten(existing) ?? name, edits: [] };

  const taken = new Set(services.map(({ nameValue }) => nameValue && asWritten(nameValue)));
  // Unlike a workload's name, a Service's must start with a letter.
  const stem = /^[a-z]/.test(name) ? `${name}-headless` : `headless-${name}`;
  let free = stem;
  for (let count = 2; taken.has(free); count++) free = `${stem}${count}`;
  const service = {
    apiVersion: "v1",
    kind: "Service",
    metadata: { name: free, namespace: namespaceAsWritten(workload) },
    spec: { clusterIP: "None", selector: stableLabelsOf(workload) },
  };
  return { name: free, edits: [addBeside(workload, service)] };
}

function isHeadlessFor(service: KubeObject, workload: Workload): boolean {
  return service.spec("clusterIP")?.text === "None" && sendsTrafficTo(service, workload);
}

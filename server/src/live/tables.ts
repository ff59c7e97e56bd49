import type { Json } from "../source/value";
import { DEFAULT_CLASS_ANNOTATION } from "../kubernetes/storage";

const STORAGE = "storage.k8s.io/v1";

/** The nodes, classes and drivers in kubectl's tables, as objects with what their rows show. */
export function objectsInTables(text: string): Json[] {
  let columns: string[] = [];
  return text.split(/\r?\n/).flatMap((line): Json[] => {
    const cells = line.trimEnd().split(/ {2,}|\t+/);
    if (cells.includes("NAME") || line.trim() === "") columns = cells;
    if (columns === cells || cells.length < 2) return [];
    const cell = (column: string) => cells[columns.indexOf(column)];
    const name = cell("NAME")?.replace(/^[^/]*\/| \(default\)$/g, "");
    if (cell("PROVISIONER")) {
      const annotations = { [DEFAULT_CLASS_ANNOTATION]: String(cell("NAME")?.endsWith(" (default)")) };
      const fields = {
        provisioner: cell("PROVISIONER"),
        reclaimPolicy: cell("RECLAIMPOLICY"),
        volumeBindingMode: cell("VOLUMEBINDINGMODE"),
      };
      const allowVolumeExpansion = cell("ALLOWVOLUMEEXPANSION") === "true";
      return [
        { apiVersion: STORAGE, kind: "StorageClass", metadata: { name, annotations }, ...fields, allowVolumeExpansion },
      ];
    }
    if (cell("ATTACHREQUIRED"))
      return [
        {
          apiVersion: STORAGE,
          kind: "CSIDriver",
          metadata: { name },
          spec: { attachRequired: cell("ATTACHREQUIRED") === "true" },
        },
      ];
    return cell("ROLES") ? [{ apiVersion: "v1", kind: "Node", metadata: { name } }] : [];
  });
}

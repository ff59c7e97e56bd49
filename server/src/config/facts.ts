import type { FileEdit } from "../source/edit/file-edits";
import type { SourceText } from "../source/text";
import type { Json } from "../source/value";
import { editConfig } from "./edit";
import { sectionOf, type ClusterFacts } from "./schema";

export interface Setting {
  readonly path: readonly string[];
  readonly value: string | number;
}

/** Facts about one cluster. With no name, they hold for every cluster. */
export interface Statement {
  readonly cluster?: string | undefined;
  readonly facts: ClusterFacts & { readonly snapshot?: string };
}

export function settingsOf({ cluster, facts: { storageClasses = {}, ...others } }: Statement): Setting[] {
  const section = sectionOf(cluster);
  return [
    ...Object.entries(others).map(([key, value]) => ({ path: [...section, key], value })),
    ...Object.entries(storageClasses).map(([name, value]) => ({ path: [...section, "storageClasses", name], value })),
  ];
}

const documentOf = ({ cluster, facts }: Statement): Record<string, Json> =>
  cluster === undefined ? { cluster: facts } : { clusters: { [cluster]: facts } };

/** The smallest edit that has a configuration state these facts. Throws `CannotEdit` if there is no safe one. */
export function editForFacts(source: SourceText, statement: Statement): FileEdit {
  return editConfig(source, documentOf(statement), (root) =>
    settingsOf(statement)
      .filter(({ path, value }) => root.get(...path)?.toJSON() !== value)
      .map((setting) => ({ op: "set", target: root.origin, ...setting })),
  );
}

import { expect, test } from "vitest";
import { analyse } from "./analysis";

/** Defines a test that these files give exactly these findings, each as `severity rule`. */
export function gives(verdicts, name, files, context = {}) {
  test(name, () => expect(analyse(files, context)).toMatchObject({ verdicts: [verdicts].flat(), skipped: [] }));
}

export const quiet = (name, files, context = {}) => gives([], `quiet: ${name}`, files, context);

/** Defines a test that the one finding in these files offers exactly these fixes. */
export function offers(ids, name, files, context = {}) {
  test(name, async () => {
    const analysis = analyse(files, context);
    expect(analysis.findings).toHaveLength(1);
    expect((await analysis.fixes()).map(({ id }) => id)).toEqual(ids.split(" ").filter(Boolean));
  });
}

export const nodes = (count) => ({ config: { cluster: { nodes: count } } });

/** A context whose snapshot holds these objects. Its file goes among the others. */
export const SNAPSHOT = { config: { cluster: { snapshot: "cluster.yaml" } } };

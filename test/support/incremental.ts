import fc from "fast-check";
import { expect } from "vitest";
import { planOf } from "../../server/src/plan/plan";
import { compareFindings } from "../../server/src/findings/finding";
import { Service } from "../../server/src/service/service";
import { hostOf, ROOT } from "./analysis";

const place = ({ source, start, end }) => `${source.path}:${start}-${end}`;

async function summarise(service) {
  await service.finishWithCharts();
  expect(service.failures()).toEqual([]);
  const plan = service.change && planOf(service.comparing);
  return {
    findings: service
      .findings()
      .sort(compareFindings)
      .map(({ span, severity, message, related }) => [
        place(span),
        severity,
        message,
        related.map((note) => place(note.span)),
      ]),
    coverage: service.coverage(),
    mistakes: service
      .mistakes()
      .map(({ at, reason }) => `${place(at)} ${reason}`)
      .sort(),
    fates: plan?.claims.map(({ span, ...claim }) => JSON.stringify([place(span), claim])).sort() ?? [],
    notCompared: plan?.notCompared.map((gap) => JSON.stringify(gap)).sort(),
  };
}

/**
 * Plays sequences of changes to one service, and after each holds it to a new one. A change writes a file, deletes a file or
 * a folder, or commits. Gives what was seen on the way, so that a test can show that it was not idle.
 */
export async function incrementalEqualsFresh(sequences, parameters, { initial = {}, helm = undefined } = {}) {
  const seen = { findings: 0, fates: 0, tools: new Set() };
  const property = fc.asyncProperty(sequences, async (changes) => {
    const files = { ...initial };
    let committed;
    const disk = Object.fromEntries(
      ["readFile", "readFolder", "exists", "realPath"].map((call) => [call, (path) => hostOf(files)[call](path)]),
    );
    const start = () => {
      const service = new Service(disk, { roots: [ROOT], home: ROOT, helm });
      service.setRevision(committed);
      return service;
    };
    const service = start().finish();
    for (const { name, text, isHalfTypedFirst, isCommit } of changes) {
      if (isCommit) service.setRevision((committed = hostOf({ ...files })));
      else {
        const path = `${ROOT}/${name}`;
        for (const file of Object.keys(files)) if (`${file}/`.startsWith(`${name}/`)) delete files[file];
        if (text !== undefined) files[name] = text;
        service.touch([path]);
        if (isHalfTypedFirst && text !== undefined) {
          service.setBuffer(path, `${text}broken: [\n`);
          service.finish().findings();
          service.setBuffer(path, undefined);
        }
      }
      const [kept, fresh] = [await summarise(service), await summarise(start())];
      expect(kept).toEqual(fresh);
      seen.findings += fresh.findings.length;
      seen.fates += fresh.fates.length;
      for (const { recipe } of service.revision.buildSet.builds) seen.tools.add(recipe.delivery.tool);
    }
  });
  await fc.assert(property, parameters);
  return seen;
}

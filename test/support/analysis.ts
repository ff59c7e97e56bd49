import { expect } from "vitest";
import { compareFindings } from "../../server/src/findings/finding";
import { fixesFor } from "../../server/src/trials/fixing";
import { Service } from "../../server/src/service/service";
import { rangeOf } from "../../server/src/source/text";
import { coverageOf } from "../../server/src/index/coverage";
import { memoryHost } from "../../server/src/files/memory-host";
import { yamlOf } from "./workspace";

export const ROOT = "/repo";

/** Files are text, or objects to write as YAML. A bare list of objects is one file. */
function textsOf(files) {
  const entries = Object.entries(Array.isArray(files) ? { "app.yaml": files } : files);
  return Object.fromEntries(
    entries.map(([name, content]) => [name, typeof content === "string" ? content : yamlOf(content)]),
  );
}

export function hostOf(files) {
  return memoryHost(new Map(Object.entries(textsOf(files)).map(([name, text]) => [`${ROOT}/${name}`, () => text])));
}

/** Analyses files in memory. `committed` is the git revision to compare with. */
export function analyse(files, { committed = undefined, config = undefined } = {}) {
  const texts = { ...textsOf(files), ...(config && textsOf({ ".claimcheck.yaml": config })) };
  const service = new Service(hostOf(texts), { roots: [ROOT], home: ROOT });
  if (committed) service.setRevision(hostOf(committed));
  service.finish();
  expect(service.failures().map(({ error }) => error)).toEqual([]);
  expect(service.mistakes()).toEqual([]);
  const findings = service.findings().sort(compareFindings);
  return {
    service,
    texts,
    findings,
    skipped: coverageOf(service.revision).skipped,
    /** `warning rwo-multi-replica`, for each finding. */
    verdicts: findings.map(({ severity, rule }) => `${severity} ${rule}`),
    fixes: (finding = findings[0]) => fixesFor(service, finding),
    /** The texts with a fix applied. */
    after: ({ files: edited }) => ({
      ...texts,
      ...Object.fromEntries(edited.map(({ source, newText }) => [nameOf(source), newText])),
    }),
  };
}

export const nameOf = ({ path }) => path.slice(ROOT.length + 1);

/** `web.yaml:6` */
export const lineOf = (span) => `${nameOf(span.source)}:${rangeOf(span).start.line + 1}`;

export const textOf = ({ source, start, end }) => source.text.slice(start, end);

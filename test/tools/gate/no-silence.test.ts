// REPOSITORIES sets how many repositories each tool gets, and FIRST_SEED where they start.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { HelmProcess } from "../../../server/src/host/helm";
import { planOf } from "../../../server/src/plan/plan";
import { Service } from "../../../server/src/service/service";
import { Files } from "../../cluster/changes/files";
import { generateChange } from "../../cluster/changes/generate";
import { hostOf, ROOT } from "../../support/analysis";
import { claim, database, withMetadata } from "../../support/objects";
import { temporaryFolder } from "../../support/workspace";
import { generateWorkspace } from "../kustomize/generate";
import { editOf } from "./edit";
import { storageChanges } from "./printed";

const REPOSITORIES = Number(process.env.REPOSITORIES ?? 8);
const FIRST_SEED = Number(process.env.FIRST_SEED ?? 0);
const EDITS = 10;

function generateChart(seed: number) {
  const [unit] = generateChange(seed).before;
  // A hook is not one of the release's objects, so what is printed for it is not always sent.
  const apps = unit.apps.map((app) => ({ ...app, annotations: {} }));
  const files = new Files("test", []).of([{ ...unit, type: "chart", folder: "chart", isPrefixed: false, apps }]);
  return Object.fromEntries(Object.entries(files).filter(([path]) => path.startsWith("chart/")));
}

/** Nothing where the tool refuses the files. */
async function printedBy([command, ...args]: string[], files) {
  const options = { cwd: temporaryFolder(files), env: { ...process.env, GIT_ALLOW_PROTOCOL: "none" } };
  try {
    const { stdout } = await promisify(execFile)(command, args, options);
    return parseAllDocuments(stdout, { uniqueKeys: false }).flatMap((document) => document.toJS() ?? []);
  } catch (error) {
    if (typeof error.code !== "number") throw error;
    return undefined;
  }
}

const helm = new HelmProcess("helm", undefined);

async function isSilent(before, after) {
  const service = new Service(hostOf(after), { roots: [ROOT], home: ROOT, helm });
  service.setRevision(hostOf(before));
  await service.finishWithCharts();
  const { claims, findings, notCompared, spareMounts } = planOf(service.comparing);
  return claims.length + findings.length + notCompared.length + spareMounts.length === 0;
}

test.for([
  { command: ["kustomize", "build", "top"], generate: generateWorkspace },
  { command: ["helm", "template", "shop", "chart"], generate: generateChart },
])(
  "the plan is never silent on a claim or a mount that $command.0 prints differently",
  { timeout: REPOSITORIES * 30_000 },
  async ({ command, generate }) => {
    const tally = { refused: 0, same: 0, claims: 0, onlyMounts: 0 };
    const missed = [];
    for (let seed = FIRST_SEED; seed < FIRST_SEED + REPOSITORIES; seed++) {
      const files = generate(seed);
      const before = await printedBy(command, files);
      for (let count = 0; before && count < EDITS; count++) {
        const edit = editOf(files, seed * EDITS + count);
        const after = await printedBy(command, edit.files);
        const { claims = [], mounts = [] } = after ? storageChanges(before, after) : {};
        tally[!after ? "refused" : claims.length > 0 ? "claims" : mounts.length > 0 ? "onlyMounts" : "same"]++;
        if (claims.length + mounts.length > 0 && (await isSilent(files, edit.files)))
          missed.push(`seed ${seed}, ${edit.story}: ${[...claims, ...mounts].join("; ")}`);
      }
    }
    console.log(command[0], tally);
    expect(missed).toEqual([]);
    // Edits that never reach storage would prove nothing.
    expect(Math.min(tally.claims, tally.onlyMounts)).toBeGreaterThan(2);
  },
);

describe("in what a tool prints,", () => {
  const volumes = (name, source) => ({ volumes: [{ name, ...source }] });
  const DATA = { persistentVolumeClaim: { claimName: "data" } };
  const mounts = [
    { name: "data", mountPath: "/var/lib/postgresql/data" },
    { name: "data", mountPath: "/backup" },
  ];

  test.each([
    ["a label is no change", database(), withMetadata(claim("data"), { labels: { a: "b" } }), 0, 0],
    ["an added mount is none", database({ container: { volumeMounts: mounts } }), claim("data"), 0, 0],
    [
      "a renamed volume is none",
      database({ mount: { name: "disk" }, pod: volumes("disk", DATA) }),
      claim("data"),
      0,
      0,
    ],
    ["a renamed Deployment is none", withMetadata(database(), { name: "store" }), claim("data"), 0, 0],
    ["a size is a change", database(), claim("data", { size: "2Gi" }), 1, 0],
    ["an emptyDir is one", database({ pod: volumes("data", { emptyDir: {} }) }), claim("data"), 0, 1],
    ["a subPath is one", database({ mount: { subPath: "db" } }), claim("data"), 0, 1],
  ])("%s", (_, workload, itsClaim, claimCount, mountCount) => {
    const changes = storageChanges([database(), claim("data")], [workload, itsClaim]);
    expect([changes.claims.length, changes.mounts.length]).toEqual([claimCount, mountCount]);
  });
});

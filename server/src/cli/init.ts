import { dirname, join, relative } from "node:path/posix";
import { Command } from "commander";
import { SourceText } from "../source/text";
import { listed } from "../source/wording";
import { BACKENDS } from "../kubernetes/provisioners";
import { reasonOf } from "../files/host";
import { ancestorsOf, isWithin, repositoryOf } from "../files/paths";
import { toSkipped } from "../files/skipped";
import { CONFIG_NAME, readConfig } from "../config/config";
import { editForFacts, settingsOf, type Statement } from "../config/facts";
import { sectionOf } from "../config/schema";
import { readDump } from "../live/dump";
import { LiveCluster } from "../live/live-cluster";
import { savedSnapshotOf, SNAPSHOT_HEADING } from "../live/saving";
import { survey } from "../live/survey";
import { Service } from "../service/service";
import { disk } from "../host/disk";
import { fromNative } from "../host/paths";
import { rewriteFiles, type Rewrite } from "../host/write";
import { nameOfInput, readOutput } from "./saved-output";
import { HERE, printable, shown, UsageError } from "./terminal";

const KUBECTL = "kubectl get nodes,sc,csidrivers,pv,pvc,sts -A -o yaml";

interface InitOptions {
  readonly cluster?: string;
  readonly config?: string;
  readonly snapshot?: string;
  readonly dryRun?: boolean;
}

export const initCommand = new Command("init")
  .description(`write a cluster's nodes, default class and backends to ${CONFIG_NAME}`)
  .argument("[output]", `a file with the output of \`${KUBECTL}\`, or - for standard input`)
  .option("--cluster <name>", "the cluster that the output is from, where the repository has several")
  .option(
    "--snapshot <file>",
    "save what is read of the cluster there, with no secret, and name it in the configuration",
  )
  .option("--config <file>", `write to this file instead of the nearest ${CONFIG_NAME}`)
  .option("--dry-run", "print what would be written, and write nothing")
  .action(init);

async function init(file: string | undefined, { cluster, config, snapshot, dryRun }: InitOptions): Promise<void> {
  if (file === undefined) throw new UsageError(`init reads what kubectl prints. Run: ${KUBECTL} | claimcheck init -`);
  const live = await clusterIn(file);
  const { facts, undecided, rivalDefaults } = survey(live);
  const path = config === undefined ? nearestConfig() : fromNative(config);
  const known = clustersUnder(path);
  if (cluster === undefined && known.length > 1) {
    throw new UsageError(
      `the manifests go to several clusters: ${listed(known)}. Say which one this output is from, with --cluster NAME`,
    );
  }
  const section = sectionOf(cluster).join(".");
  const saved = snapshot === undefined ? undefined : saving(fromNative(snapshot), live);
  // A snapshot says the rest itself, and would be contradicted once it is taken again.
  const stated = saved ? { snapshot: relative(dirname(path), saved.path) } : facts;
  const changes = write(path, { cluster, facts: stated }, saved, dryRun === true);
  const heading =
    changes.length === 0
      ? `Nothing to add to ${shown(path)}.`
      : `${dryRun ? "Would write" : "Wrote"} to ${shown(path)}:`;
  const notes = [
    ...(saved ? [`${dryRun ? "Would save" : "Saved"} the snapshot in ${shown(saved.path)}.`] : []),
    ...(cluster === undefined || known.includes(cluster)
      ? []
      : [
          `No manifest is known to go to cluster "${cluster}", so these settings apply to nothing yet.` +
            (known.length > 0 ? ` The manifests name ${listed(known)}.` : ""),
        ]),
    ...(facts.nodes === undefined || saved
      ? []
      : [`If the cluster adds nodes by itself, set ${section}.nodes to the most that it can have.`]),
    ...(rivalDefaults.length === 0
      ? []
      : [
          `Several classes are marked as default, and the newest wins. Set ${section}.defaultStorageClass to one of ${rivalDefaults.join(", ")}.`,
        ]),
    ...undecided.map(
      ({ displayName: name, provisioner }) =>
        `Class "${name}" uses ${provisioner?.text ?? ""}, which does not show its backend. ` +
        `Set ${section}.storageClasses.${name} to one of ${BACKENDS.join(", ")}.`,
    ),
  ];
  console.log([heading, ...changes.map((change) => `  ${change}`), ...notes].map(printable).join("\n"));
}

async function clusterIn(file: string): Promise<LiveCluster> {
  const name = nameOfInput(file);
  const live = new LiveCluster();
  const [broken] = readDump(new SourceText(name, await readOutput(file)), live).unreadable.map(toSkipped);
  if (broken) throw new UsageError(`${name}:${broken.line ?? 1}: ${broken.reason}`);
  if (!live.resources.some(({ kind }) => kind === "Node" || kind === "StorageClass"))
    throw new UsageError(`${name} lists no nodes and no classes. Give it the output of: ${KUBECTL}`);
  return live;
}

function saving(path: string, live: LiveCluster): Rewrite {
  if (live.resources.some(({ value }) => value.origin.indirect))
    throw new UsageError(`a table says too little for a snapshot. Give it the output of: ${KUBECTL}`);
  let before: string | undefined;
  try {
    before = disk.readFile(path);
  } catch (error) {
    throw new UsageError(`${shown(path)}: ${reasonOf(error)}. Nothing was changed`);
  }
  if (before && !before.startsWith(SNAPSHOT_HEADING))
    throw new UsageError(`${shown(path)} is not a snapshot that init saved. Delete it, or choose another name`);
  return { path, before, after: savedSnapshotOf(live) };
}

/** A new one in this folder would hide the settings of one further up in the repository. */
function nearestConfig(): string {
  const top = repositoryOf(HERE, disk) ?? HERE;
  const paths = ancestorsOf(HERE).flatMap((folder) => (isWithin(folder, top) ? join(folder, CONFIG_NAME) : []));
  return paths.find((path) => disk.exists(path)) ?? join(HERE, CONFIG_NAME);
}

/** The clusters of the manifests that a configuration applies to. Where it lies outside the repository, that is all of them. */
function clustersUnder(configPath: string): string[] {
  const top = repositoryOf(HERE, disk) ?? HERE;
  const root = isWithin(configPath, top) ? dirname(configPath) : top;
  return new Service(disk, { roots: [root], home: HERE, rules: [] }).finish().revision.clusterNames;
}

/** Describes each setting that changes. */
function write(path: string, statement: Statement, saved: Rewrite | undefined, isDryRun: boolean): string[] {
  try {
    const before = disk.readFile(path);
    const source = new SourceText(path, before ?? "");
    const { written } = readConfig(source, []);
    if (written?.get("apiVersion")) throw new Error("it is a manifest, not a configuration");
    const changes = settingsOf(statement).flatMap(({ path: keys, value }) => {
      const old = written?.get(...keys)?.text;
      return old === String(value) ? [] : `${keys.join(".")}: ${value}${old ? ` (was ${old})` : ""}`;
    });
    const after = editForFacts(source, statement).newText;
    if (!isDryRun) rewriteFiles([...(saved ? [saved] : []), ...(changes.length > 0 ? [{ path, before, after }] : [])]);
    return changes;
  } catch (error) {
    throw new UsageError(`${shown(path)}: ${reasonOf(error)}. Nothing was changed`);
  }
}

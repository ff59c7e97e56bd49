import { Command, Option } from "commander";
import { fileOf } from "../source/origin";
import type { KubeObject } from "../kubernetes/object";
import { buildOf } from "../builds/build";
import { coverageOf } from "../index/coverage";
import { snapshotAgesOf } from "../index/snapshot-age";
import { inventoryOf } from "../inventory/inventory";
import { analyse, type AnalysisOptions } from "./analyse";
import { INVENTORY_FORMATS } from "./formats/inventory";
import { configOption } from "./options";

interface InventoryOptions extends AnalysisOptions {
  readonly format: keyof typeof INVENTORY_FORMATS;
}

export const inventoryCommand = new Command("inventory")
  .description("list each claim with its backups, and whether one merge could destroy its disk")
  .argument("[paths...]", "files or folders, or - for standard input (default: the current folder)")
  .addOption(new Option("--format <format>", "how to print it").choices(Object.keys(INVENTORY_FORMATS)).default("text"))
  .addOption(configOption())
  .action(inventory);

async function inventory(paths: readonly string[], options: InventoryOptions): Promise<void> {
  // A schedule or an owner may lie anywhere in the repository.
  const { service, covers } = await analyse(paths, { ...options, rules: [], readsRepository: true });
  const { revision } = service;
  const isAskedFor = ({ site, value }: KubeObject) =>
    [fileOf(value.origin), site.folder, buildOf({ site })?.entry ?? site.folder].some(covers);
  const report = {
    revision,
    entries: inventoryOf(service.graph(), isAskedFor),
    skipped: coverageOf(revision).skipped,
    snapshots: snapshotAgesOf(revision),
  };
  process.stdout.write(INVENTORY_FORMATS[options.format](report));
}

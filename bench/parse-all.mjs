// The baseline: reads every YAML file in a folder and parses it with `yaml`, checking nothing.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";

const [folder] = process.argv.slice(2);
const files = readdirSync(folder, { recursive: true }).filter((name) => /\.ya?ml$/.test(name));
const documents = files.reduce(
  (sum, name) => sum + parseAllDocuments(readFileSync(join(folder, name), "utf8")).length,
  0,
);
console.log(`${documents} documents`);

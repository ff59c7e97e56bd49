import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../builds/helm/helm";

const MOST_ON_DISK = 2000;

/** What one helm program has printed, by job, between runs. Nothing is lost if the disk cannot be used. */
export class Renderings {
  private readonly folder: string;
  private writes = 0;

  constructor(
    cache: string,
    /** Differs for a helm that may print something else. */
    readonly program: string,
  ) {
    this.folder = join(cache, "renderings");
  }

  /** A file that a crash or a restored CI cache has left short does not count. */
  get(key: string): string | undefined {
    try {
      const text = readFileSync(this.pathOf(key), "utf8");
      const output = text.slice(text.indexOf("\n") + 1);
      return text.startsWith(sealOf(output)) ? output : undefined;
    } catch {
      return undefined;
    }
  }

  set(key: string, output: string): void {
    const path = this.pathOf(key);
    try {
      // A chart's output may hold secrets.
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      if (this.writes++ % 100 === 0) dropOldest(this.folder);
      writeFileSync(`${path}.${process.pid}`, sealOf(output) + output, { mode: 0o600 });
      renameSync(`${path}.${process.pid}`, path);
    } catch {
      // The next run asks helm again.
    }
  }

  private pathOf(key: string): string {
    return join(this.folder, `${digestOf([this.program, key])}.yaml`);
  }
}

const sealOf = (output: string) => `# ${digestOf(output)}\n`;

function dropOldest(folder: string): void {
  const paths = readdirSync(folder).map((name) => join(folder, name));
  const dated = paths.length > MOST_ON_DISK ? paths.map((path) => ({ path, time: statSync(path).mtimeMs })) : [];
  for (const { path } of dated.sort((a, b) => b.time - a.time).slice(MOST_ON_DISK * 0.75))
    rmSync(path, { force: true });
}

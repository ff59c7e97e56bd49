import { basename, join, relative, resolve } from "node:path/posix";
import { Scalar, type Value } from "../source/value";
import type { Workload } from "./workload";

/** Whether a path is a directory, or lies in it. Both are absolute and clean. */
export const isInside = (directory: string, path: string): boolean =>
  path === directory || path.startsWith(directory === "/" ? "/" : `${directory}/`);

/** An item of a container's `volumeMounts`. */
export class VolumeMount {
  /** Clean and absolute. Nothing where it is not known. */
  readonly path: string | undefined;

  constructor(
    readonly written: Value,
    private readonly container?: Value,
  ) {
    const path = written.get("mountPath")?.string;
    this.path = path ? resolve("/", path) : undefined;
  }

  get volumeName(): string | undefined {
    return this.written.get("name")?.text;
  }

  /** The value to point at for its path. */
  get pathValue(): Value {
    return this.written.get("mountPath") ?? this.written;
  }

  get isReadOnly(): boolean {
    return this.written.get("readOnly")?.isTrue ?? false;
  }

  /** `subPath`, or `subPathExpr` with the variables that the container spells out filled in. */
  get subPath(): string {
    const valueOf = (name: string) =>
      this.container
        ?.get("env")
        ?.items.findLast((one) => one.get("name")?.text === name)
        ?.get("value")?.string;
    const expression = this.written.get("subPathExpr")?.text;
    const filled = expression?.replace(/\$\((\w+)\)/g, (variable, name: string) => valueOf(name) ?? variable);
    return filled || (this.written.get("subPath")?.text ?? "");
  }

  /** The value to point at for its directory. */
  get subPathValue(): Value {
    return this.written.get("subPathExpr") ?? this.written.get("subPath") ?? this.pathValue;
  }

  /** The directory of the volume that it shows, with `/` for the top. Nothing where that may differ from pod to pod. */
  get directory(): string | undefined {
    const { subPath } = this;
    return subPath.includes("$") || this.written.get("subPath")?.isUnknown ? undefined : resolve("/", subPath);
  }

  /** Where on the volume a path of the container lies. */
  placeOf(path: string): string | undefined {
    return this.path && this.directory && join(this.directory, relative(this.path, path));
  }
}

/** A flag's value, and the argument that holds it. */
export interface FlagValue {
  readonly text: string | undefined;
  readonly at: Value;
}

export class Container {
  readonly mounts: readonly VolumeMount[];

  constructor(
    readonly workload: Workload,
    readonly written: Value,
  ) {
    this.mounts = (written.get("volumeMounts")?.items ?? []).map((mount) => new VolumeMount(mount, written));
  }

  get name(): string | undefined {
    return this.written.get("name")?.text;
  }

  get image(): Value | undefined {
    return this.written.get("image");
  }

  get hasUnknownMounts(): boolean {
    return this.written.get("volumeMounts")?.isUnknown === true || this.mounts.some(({ path }) => path === undefined);
  }

  /** `command`, and then `args`. A list that is not known stands as one word. */
  get words(): Value[] {
    return ["command", "args"].flatMap((key) => {
      const list = this.written.get(key);
      return list?.isUnknown ? [list] : (list?.items ?? []);
    });
  }

  /** Whether it starts what the image starts, or one of these programs. */
  runs(programs: readonly string[]): boolean {
    const words = this.words.map(({ string = "?" }) => string);
    const namesEntrypoint = basename(words[0] ?? "") === "docker-entrypoint.sh";
    const [first] = namesEntrypoint ? words.slice(1) : words;
    if (first === undefined) return true;
    const hasEntrypoint = namesEntrypoint || !this.written.get("command", 0);
    const isFlag = this.words[namesEntrypoint ? 1 : 0]?.text?.startsWith("-") === true;
    return (hasEntrypoint && isFlag) || programs.includes(basename(first));
  }

  /** The last use of a flag, as `--flag=value` or `--flag value`. */
  flag(name: string): FlagValue | undefined {
    const { words } = this;
    const index = words.findLastIndex(
      ({ text = "" }) => text === name || (/^[= ]/.test(text.replace(name, "")) && text.startsWith(name)),
    );
    const word = words[index];
    if (!word) return undefined;
    if (word.text !== name) return { text: word.string?.slice(name.length + 1), at: word };
    return { text: words[index + 1]?.string, at: words[index + 1] ?? word };
  }

  /** A word that is filled in later, and could be any flag. */
  get openWord(): Value | undefined {
    return this.words.find((word, index, words) => {
      const isOpen = word instanceof Scalar ? /^(?:\$|\{\{)/.test(word.text ?? "") : word.isUnknown;
      return isOpen && !/^-[^=]*$/.test(words[index - 1]?.text ?? "");
    });
  }

  /** Its own setting, or else the pod's. */
  security(key: string): Value | undefined {
    return this.written.get("securityContext", key) ?? this.workload.podSpec?.get("securityContext", key);
  }
}

export const containersOf = (workload: Workload, key: "containers" | "initContainers" = "containers"): Container[] =>
  (workload.podSpec?.get(key)?.items ?? []).map((written) => new Container(workload, written));

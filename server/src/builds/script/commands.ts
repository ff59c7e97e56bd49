import type { Command, HereDoc } from "unbash";
import { splitEmbedded } from "../../source/documents";
import type { DocumentSpan } from "../../source/excerpt";
import { Scalar, type Value } from "../../source/value";
import { contentsOf, type Resource } from "../../files/manifest-file";
import { skippedAt, toSkipped, type Skipped } from "../../files/skipped";
import { flagsOf, isDryRun, flagOf } from "./command-line";
import { invocationOf, targetsOf, type Invocation } from "./kubectl";
import type { Destination, Step, Target } from "./steps";
import type { ShellText } from "./words";

/** What a command reads or prints. `changedBy` is a program on the way that may have made anything of it. */
interface Stream {
  readonly body: DocumentSpan;
  readonly changedBy?: Value;
}

/** envsubst only fills in what is unknown already. */
const COPIERS = new Set(["cat", "tee", "envsubst"]);
const WAITING_VERBS = new Set(["wait", "rollout", "exec", "rsh", "cp"]);

/** Reads a file's commands in the order in which they run, and remembers what one leaves for the next. */
export class CommandReader {
  /** Every object that is written out, once. */
  readonly resources: Resource[] = [];
  readonly skipped: Skipped[] = [];
  /** What any command names by its kind. */
  readonly mentions: Target[] = [];
  private readonly savedFiles = new Map<string, Stream>();
  private readonly parsed = new Map<number, readonly Resource[]>();
  private current: Destination = {};

  manifestsIn(body: DocumentSpan): readonly Resource[] {
    const known = this.parsed.get(body.start);
    if (known) return known;
    const { resources, unreadable } = contentsOf(splitEmbedded(body));
    for (const resource of resources) this.resources.push(resource);
    for (const one of unreadable) this.skipped.push(toSkipped(one));
    this.parsed.set(body.start, resources);
    return resources;
  }

  pipeline(commands: readonly Command[], shell: ShellText): Step[] {
    const steps: Step[] = [];
    let piped: Stream | undefined;
    for (const { name, args, redirects } of commands) {
      const words = [...(name ? [name] : []), ...args].map((word) => shell.valueOf(word));
      const [program, ...operands] = words.filter(({ text }) => text !== "$" && text !== "sudo");
      const heredoc = redirects.findLast((one): one is HereDoc => one.type === "HereDoc" && !one.descriptor);
      const input = heredoc ? { body: shell.bodyOf(heredoc) } : piped;
      const invocation = invocationOf(words);
      if (invocation) steps.push(...this.stepsOf(invocation, input));
      else if (program?.text === "sleep") steps.push({ verb: "wait", ...this.current });
      piped = input && (COPIERS.has(program?.text ?? "") ? input : { ...input, changedBy: program });

      const outputs = redirects.flatMap((one) =>
        one.type === "Redirect" && one.target && !one.descriptor && /^>[>|]?$/.test(one.operator)
          ? [{ file: shell.valueOf(one.target), appends: one.operator === ">>" }]
          : [],
      );
      if (program?.text === "tee") {
        const appends = operands.some(({ text }) => text === "-a");
        outputs.push(...operands.map((file) => ({ file, appends })));
      }
      for (const { file, appends } of outputs) this.save(file, appends ? undefined : piped, program);
      if (program?.text === "sed" || program?.text === "yq") {
        for (const file of operands) this.save(file, undefined, program);
      }
    }
    return steps;
  }

  /** Without a stream, the file holds something other than it did. */
  private save(file: Value, stream: Stream | undefined, writer: Value | undefined): void {
    const before = this.savedFiles.get(pathOf(file));
    const after = stream ?? (before && { ...before, changedBy: writer ?? file });
    if (after) this.savedFiles.set(pathOf(file), after);
  }

  private stepsOf(invocation: Invocation, input: Stream | undefined): Step[] {
    const { verb, operands } = invocation;
    const flag = (name: string) => flagOf(invocation, name);
    if (isDryRun(invocation)) return [];
    const cluster = (flag("context") ?? flag("kubeconfig"))?.text;
    const destination = {
      context: cluster ?? this.current.context,
      namespace: flag("namespace") ?? this.current.namespace,
    };
    const streams = flagsOf(invocation, "filename").map((file) =>
      ["-", "/dev/stdin"].includes(file.text ?? "") ? input : this.savedFiles.get(pathOf(file)),
    );
    const manifests = () => streams.flatMap((stream) => this.manifestsOf(stream));
    const targets = () => [...targetsOf(invocation), ...manifests().flatMap(targetFor)];
    // A verb such as `rollout` has a word of its own before the kind.
    this.mentions.push(...targetsOf(invocation), ...targetsOf({ ...invocation, operands: operands.slice(1) }));

    switch (verb) {
      case "apply":
      case "create":
      case "replace":
        return [
          {
            verb,
            resources: manifests(),
            isPartial: flag("kustomize") !== undefined || streams.includes(undefined),
            ...destination,
          },
        ];
      case "scale": {
        const count = flag("replicas");
        const replicas = count && /^\d+$/.test(count.text ?? "") ? new Scalar(count.origin, Number(count.text)) : count;
        return replicas ? [{ verb, targets: targets(), replicas, ...destination }] : [];
      }
      case "delete":
        return [{ verb, targets: targets(), ...destination }];
      case "patch":
      case "edit":
        return [{ verb: "patch", targets: targetsOf(invocation), ...destination }];
      case "autoscale":
        return [{ verb, targets: targets(), ...destination }];
      case "set":
        // Of all that it can set, only these bear on storage.
        return /^(volumes?|env)$/.test(operands[0]?.text ?? "")
          ? [{ verb: "patch", targets: targetsOf({ ...invocation, operands: operands.slice(1) }), ...destination }]
          : [];
      case "project":
      case "new-project":
        this.current = { ...this.current, namespace: operands[0] ?? this.current.namespace };
        return [];
      case "config":
        if (operands[0]?.text === "use-context") this.current = { context: operands[1]?.text };
        if (operands[0]?.text === "set-context") this.current = { ...this.current, namespace: destination.namespace };
        return [];
      default:
        return WAITING_VERBS.has(verb) ? [{ verb: "wait", ...destination }] : [];
    }
  }

  private manifestsOf(stream: Stream | undefined): readonly Resource[] {
    if (!stream?.changedBy) return stream ? this.manifestsIn(stream.body) : [];
    const { origin, text = "" } = stream.changedBy;
    this.skipped.push(skippedAt(origin, "not-evaluated", `${text} changes the heredoc before it is applied`));
    return [];
  }
}

const pathOf = ({ text = "" }: Value) => text.replace(/^\.\//, "");

function targetFor({ value }: Resource): Target[] {
  const kind = value.get("kind");
  const name = value.get("metadata", "name");
  return kind && name ? [{ kind, name, namespace: value.get("metadata", "namespace") }] : [];
}

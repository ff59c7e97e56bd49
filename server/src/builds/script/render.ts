import { distinctBy, groupBy } from "../../source/collections";
import type { SourceText } from "../../source/text";
import { hostLanguageOf } from "../../files/languages";
import { isParsedAtOnce, type ManifestFile, type Resource } from "../../files/manifest-file";
import { unreadOutput, type BuildOutput, type BuiltResource } from "../build";
import { CommandReader } from "./commands";
import { runsThroughPage } from "./markdown";
import { runsThrough } from "./shell";
import { isSelected, statesOf } from "./states";
import { SCRIPT_LIMITS, ScriptTooLarge, type Target } from "./steps";
import { ShellText } from "./words";

/** What a shell script or a Markdown page applies. Nothing for any other file, and for one with nothing to judge or to list. */
export function renderScript(file: ManifestFile | undefined): BuildOutput | undefined {
  return file && mayHoldManifests(file.source) ? file.source.derive(withinLimits) : undefined;
}

function mayHoldManifests(source: SourceText): boolean {
  const language = hostLanguageOf(source);
  const { text } = source;
  if (language === "markdown") return text.includes("apiVersion");
  return (
    language === "shell" && ((text.includes("<<") && text.includes("apiVersion")) || /\s(auto)?scale\s/.test(text))
  );
}

function withinLimits(source: SourceText): BuildOutput | undefined {
  try {
    return outputOf(source);
  } catch (error) {
    if (!(error instanceof ScriptTooLarge)) throw error;
    const reason = `it has more than the limit of ${error.message}`;
    return unreadOutput({ cause: "not-evaluated", file: source.path, reason });
  }
}

function outputOf(source: SourceText): BuildOutput | undefined {
  const reader = new CommandReader();
  const runs =
    hostLanguageOf(source) === "markdown"
      ? runsThroughPage(source, reader)
      : runsThrough(new ShellText({ source, start: 0, end: source.text.length }, 0), reader);
  const outcomes = runs.flatMap((run) => [...groupBy(run, ({ context }) => context).values()]).map(statesOf);
  const skipped = distinctBy([...reader.skipped, ...outcomes.flatMap((outcome) => outcome.skipped)], (one) =>
    [one.line, one.reason].join(),
  );
  if (reader.resources.length + skipped.length === 0) return undefined;
  const states = outcomes.flatMap((outcome) => outcome.states).filter((state) => state.length > 0);
  if (states.length > SCRIPT_LIMITS.states) throw new ScriptTooLarge(`${SCRIPT_LIMITS.states} states`);
  return {
    resources: reader.resources,
    states: states.map((state) => state.map((resource) => selected(resource, reader.mentions))),
    skipped,
    partial: reader.skipped.length > 0,
    files: new Map([[source.path, 0]]),
  };
}

/** A fix that changes an object's kind would leave these commands naming nothing. */
function selected(resource: Resource, mentions: readonly Target[]): BuiltResource {
  if (!isParsedAtOnce(resource)) return resource;
  const naming = mentions.filter((target) => target.kind.text !== "all" && isSelected(resource, target) !== false);
  return { ...resource, selectedBy: naming.map(({ kind }) => kind) };
}

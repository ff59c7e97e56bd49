import { setFlagsFromString } from "node:v8";

/** V8's defaults suit a process that runs for long, as the language server does. A command is done in seconds. */
export function tuneForOneRun(): void {
  // Inlining makes the compiler so slow that much of the work is done before its code arrives.
  setFlagsFromString("--no-turbo-inlining");
  // The workspace's values all survive, so V8 would put a trial's in the old generation too, where they pile up.
  setFlagsFromString("--no-allocation-site-pretenuring");
}

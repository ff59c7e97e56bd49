import { createReadStream } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { systemReason } from "../host/disk";
import { readStream } from "../host/text";
import { UsageError } from "./terminal";

export const nameOfInput = (file: string): string => (file === "-" ? "standard input" : file);

/** What another program printed, from a file or `-`. `hint` follows the reason why it cannot be read. */
export async function readOutput(file: string, hint = ""): Promise<string> {
  const name = nameOfInput(file);
  let output: string;
  try {
    output = await readStream(file === "-" ? process.stdin : createReadStream(file));
  } catch (error) {
    throw new UsageError(`${name}: ${systemReason(error)}${hint}`);
  }
  if (output.trim() === "") throw new UsageError(`${name} is empty. kubectl prints its errors to stderr: add 2>&1`);
  return stripVTControlCharacters(output);
}

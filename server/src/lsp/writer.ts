import { StreamMessageWriter, type Message } from "vscode-languageserver/node";
import { withoutCredentials } from "../source/credentials";

/** What an editor writes into a file, finds a place by, or sends back must arrive as it is. */
const VERBATIM = new Set([
  ...["edit", "changes", "documentChanges", "textEdit", "newText", "insertText", "placeholder"],
  ...["uri", "baseUri", "readme", "script", "pastTexts"],
  ...["id", "arguments", "data", "source"],
]);

/** All that the server says to the editor passes through here, and loses the credentials in its URLs. */
export class RedactingWriter extends StreamMessageWriter {
  override write(message: Message): Promise<void> {
    return super.write(redacted(message) as Message);
  }
}

function redacted(data: unknown): unknown {
  if (typeof data === "string") return withoutCredentials(data);
  if (Array.isArray(data)) return data.map(redacted);
  if (typeof data !== "object" || data === null) return data;
  return Object.fromEntries(
    Object.entries(data).map(([key, part]) => [key, VERBATIM.has(key) ? part : redacted(part)]),
  );
}

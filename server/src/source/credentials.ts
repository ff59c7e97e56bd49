// The credentials in URLs. Every length is bounded, since a minified file is one long word.

/** A path that was made of a URL has lost one slash. `file:` is how editors name our own files. */
const SCHEME = String.raw`(?:(?<!file)://|\b(?:https?|ssh|oci):/(?!/))`;

const USER_INFO = new RegExp(
  [
    // People leave a slash in a password unescaped, but a port is no password.
    String.raw`(?<=${SCHEME})(?!git@)(?:[^\s"/:]{0,256}:(?!\d+/)[^\s"]{1,4096}|[^\s"/]{1,4096})@(?!sha256:)`,
    // Git and Argo CD take a URL without its scheme.
    String.raw`(?<![\w.%-])[\w.%-]{1,256}:[^\s"/:]{1,4096}@(?=[\w-]{1,63}\.[a-z])`,
  ].join("|"),
  "gi",
);

const QUERY = /(?<=\S)\?[^\s"'`?]{1,8192}(?<![.,:;)\]])/g;
const ENDS_IN_URL = new RegExp(`${SCHEME}[^\\s"]*$`, "i");
const NAMES_SECRET = /(?:token|key|sig|signature|secret|password)=/i;

/** The parameters that say which files Kustomize takes. Any other may be a token. */
const HARMLESS = /^(?:ref|version|timeout|submodules|depth)=/;

function replaceCredentials(text: string, standIn: (credential: string) => string): string {
  if (!text.includes("@") && !text.includes("?")) return text;
  return text.replace(USER_INFO, standIn).replace(QUERY, (query: string, at: number, whole: string) => {
    if (!NAMES_SECRET.test(query) && !ENDS_IN_URL.test(whole.slice(Math.max(0, at - 1024), at))) return query;
    const parameters = query.slice(1).split("&");
    const kept = parameters.map((one) => (HARMLESS.test(one) ? one : standIn(one))).filter(Boolean);
    return kept.length > 0 ? `?${kept.join("&")}` : "";
  });
}

/** Leaves out of each URL its user, its password and its tokens. Do this before a text is cut short or escaped. */
export const withoutCredentials = (text: string): string => replaceCredentials(text, () => "");

/** The same for a line whose columns count: every other character stays in its place. */
export const maskCredentials = (text: string): string => replaceCredentials(text, ({ length }) => "*".repeat(length));

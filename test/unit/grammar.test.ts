import { fileURLToPath } from "node:url";
import { test } from "vitest";
import { checkGrammars } from "../support/grammar";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const TOKENS = [
  { name: "comment.line.number-sign.yaml", begin: "#", end: "$" },
  { name: "string.quoted.double.yaml", begin: '"', end: '"' },
  { name: "string.quoted.single.yaml", begin: "'", end: "'" },
  { name: "string.unquoted.block.yaml", begin: "\\|$", while: "^ {4}" },
  { name: "entity.name.tag.yaml", match: "[\\w./]+(?=:)" },
];

// The two YAML grammars in use differ in whether a value has a scope around it. The editor suite tries VS Code's own.
const HOSTS = {
  flat: [...TOKENS, { name: "string.unquoted.plain.out.yaml", match: "\\w[\\w ./-]*" }],
  nested: [
    ...TOKENS,
    {
      name: "meta.map.value.yaml",
      begin: "(?<=[:-] )(?=\\w[^:]*$)",
      end: "(?= #|$)",
      patterns: [{ name: "string.unquoted.plain.out.yaml", begin: "\\G(?=\\w)", end: "(?= #|$)" }],
    },
  ],
};

test.each(Object.entries(HOSTS))("in a %s YAML grammar, storage words are marked and nothing else", (_, patterns) =>
  checkGrammars(ROOT, [{ scopeName: "source.yaml", patterns }]),
);

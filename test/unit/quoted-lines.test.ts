import { expect, test } from "vitest";
import { quotableLine } from "../../server/src/files/secrets";
import { SourceText } from "../../server/src/source/text";

test.each([
  [
    "values: { replicas: 2, auth: { rootPassword: hunter2 } }",
    "values: { replicas: 2, auth: { rootPassword: ******* } }",
  ],
  ['{"replicas":2,"api_key":"a, b"}', '{"replicas":2,"api_key":******}'],
  ['auth: { password: "", token: "${TOKEN}" }', 'auth: { password: "", token: "${TOKEN}" }'],
  ["password: {{ randAlphaNum 10 }}", "password: {{ randAlphaNum 10 }}"],
])("%s is quoted as %s", (line, quoted) => expect(quotableLine(new SourceText("/a.yaml", line), 0)).toBe(quoted));

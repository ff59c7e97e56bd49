import { expect, test } from "vitest";
import { markdownCode, markdownText } from "../../server/src/editor/markdown";
import { maskCredentials, withoutCredentials } from "../../server/src/source/credentials";
import { parseDocument } from "../../server/src/source/parse";
import { SourceText } from "../../server/src/source/text";

test.each([
  ['"https://bob:hunter2@example.com/r.git//base?ref=v1" is', '"https://example.com/r.git//base?ref=v1" is'],
  ["https://hunter2@example.com/r", "https://example.com/r"],
  ["https://bob:a/b@c#hunter2@example.com/r", "https://example.com/r"],
  ["redis://:hunter2@cache:6379", "redis://cache:6379"],
  ["git::bob:hunter2@example.com/r", "git::example.com/r"],
  ["deploy/https:/bob:hunter2@example.com/v.yaml: no such file", "deploy/https:/example.com/v.yaml: no such file"],
  ["https://example.com/v.yaml?jwt=hunter2&ref=v1, and", "https://example.com/v.yaml?ref=v1, and"],
  ["(https://example.com/v.yaml?hunter2).", "(https://example.com/v.yaml)."],
  ["r.git?private_token=hunter2", "r.git"],
])("%s loses its credentials", (text, expected) => {
  expect(withoutCredentials(text)).toBe(expected);
  expect(withoutCredentials(expected)).toBe(expected);
  expect(maskCredentials(text)).toHaveLength(text.length);
  expect(maskCredentials(text) + markdownText(text) + markdownCode(text)).not.toContain("hunter2");
});

test.each([
  "oci://example.com:5000/app:1.0@sha256:abc",
  "postgres:17@sha256:abc",
  "ssh://git@example.com/r.git",
  "git@example.com:o/r.git",
  "https://example.com:8443/npm/app@1.0/crd.yaml",
  "file:///c:/me@work/a.yaml",
  `kubectl get pv -o jsonpath='{.items[?(@.spec.claimRef.name=="data")]}'`,
  "Is it bound? See https://example.com/docs. Why?",
])("%s stays as it is", (text) => {
  expect(withoutCredentials(text)).toBe(text);
});

test.each(["*hunter2", "|hunter2", "!hunter2!x", "!hunter2!", '"\\Uhunter2!"', "[a] hunter2", "a\n]hunter2"])(
  "YAML's error does not quote %j",
  (password) => {
    const source = new SourceText("/a.yaml", `password: ${password}\n`);
    const { error } = parseDocument({ source, start: 0, end: source.text.length });
    expect(error.reason).not.toContain("hunter2");
  },
);

import { expect, test } from "vitest";
import { folderOfRemote, refusalOfRemote, remoteOfEntry } from "../../../server/src/builds/remote";

test.each([
  ["https://example.com/acme/base.git//web/prod?ref=v1", "https://example.com/acme/base.git", "v1", "web/prod"],
  ["https://example.com/acme/base/web?version=v1+b&timeout=90s", "https://example.com/acme/base", "v1+b", "web"],
  ["https://example.com/group/sub/base//web", "https://example.com/group/sub/base", "HEAD", "web"],
  ["https://example.com/group/sub/base.git/web", "https://example.com/group/sub/base.git", "HEAD", "web"],
  ["https://example.com/org/project/_git/base/web", "https://example.com/org/project/_git/base", "HEAD", "web"],
  ["git::https://example.com:8443/acme/base", "https://example.com:8443/acme/base", "HEAD", ""],
  ["github.com/acme/base/web?ref=main", "https://github.com/acme/base", "main", "web"],
  ["git@example.com:acme/base.git//web", "git@example.com:acme/base.git", "HEAD", "web"],
  ["ssh://git@example.com:2222/acme/base/web", "ssh://git@example.com:2222/acme/base", "HEAD", "web"],
])("%s is a folder of a repository", (entry, url, name, path) => {
  const remote = remoteOfEntry(entry);
  expect(remote).toEqual({ request: { type: "repository", url, ref: { name, isRange: false } }, path });
  expect(refusalOfRemote(remote.request)).toBeUndefined();
});

test.each([
  "https://example.com/acme/base/main/all.yaml?token=a",
  "https://example.com/install",
  "https://example.com/acme/base/releases/download/v1.0.0/crds",
  "https://raw.example.com/acme/base/main/crds",
])("%s is a file", (url) => expect(remoteOfEntry(url).request).toEqual({ type: "file", url }));

test("a new credential leads to the same copy, and another query to another", () => {
  const folderOf = (url) => folderOfRemote({ type: "file", url });
  expect(folderOf("https://me:one@example.com/a.yaml?token=one")).toBe(folderOf("https://example.com/a.yaml"));
  expect(folderOf("https://example.com/a.yaml?v=1")).not.toBe(folderOf("https://example.com/a.yaml?v=2"));
});

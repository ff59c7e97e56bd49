import { expect, test } from "vitest";
import { fromUri, toUri } from "../../server/src/host/paths";

test.each([
  [
    "/c:/my app/a.yaml",
    [
      "file:///c:/my app/a.yaml",
      "file:///C:/my%20app/a.yaml",
      "file:///c%3A/my%20app/a.yaml",
      "file:/C%3a/my%20app/a.yaml",
    ],
  ],
  [
    "/home/日本/é.yaml",
    [
      "file:///home/日本/é.yaml",
      "file:///home/%E6%97%A5%e6%9c%ac/%C3%A9.yaml",
      "file://localhost/home/x/../日本/é.yaml",
    ],
  ],
  ["/a/#1 100%?.yaml", ["file:///a/%231%20100%25%3F.yaml"]],
  ["//server/share/a.yaml", ["file://SERVER/share/a.yaml", "file://server/share//a.yaml"]],
  ["/srv/app", ["file:///srv/app/"]],
  ["untitled:Untitled-1", ["untitled:Untitled-1"]],
])("every spelling of %s names it", (path, spellings) => {
  for (const uri of [...spellings, toUri(path)]) expect(fromUri(uri)).toBe(path);
});

import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claimcheck } from "../support/command";
import * as k from "../support/objects";
import { temporaryFolder, yamlOf } from "../support/workspace";

const shop = (object) => k.inNamespace("shop", object);
const FILES = {
  "shop/app.yaml": yamlOf(
    shop(k.deployment("web", { claims: ["data"] })),
    shop(k.claim("data", { storageClassName: "", volumeName: "disk" })),
  ),
  "shop/volume.yaml": yamlOf(k.volume("disk", { ...k.onNode("old"), claimRef: { namespace: "shop", name: "data" } })),
  "blog/app.yaml": yamlOf(
    k.inNamespace("blog", k.claim("data", { storageClassName: "gp3" })),
    k.templated("db", { log: {} }),
  ),
};

const move = (root, ...args) => claimcheck(root, ["move", ...args, "--out", "plan"]);

test.each([
  [
    ["shop/data", "--to-namespace", "store"],
    ["shop/app.yaml:5", "claimRef.namespace", "deployment/web"],
  ],
  [
    ["data", "shop", "--to-node", "new"],
    ["shop/volume.yaml:19", "deployment/web"],
  ],
  [["log-db-0", "--to-namespace", "store"], ["StatefulSet"]],
])("%j lists the manifests that must follow", (args, mentions) => {
  const root = temporaryFolder(FILES);
  expect(move(root, ...args)).toMatchObject({ status: 0, stderr: "" });
  for (const mention of mentions)
    expect(readFileSync(join(root, "plan/README.md"), "utf8").replaceAll("\\", "")).toContain(mention);
  expect(statSync(join(root, "plan/move.sh")).mode & 0o100).not.toBe(0);
});

test.each([
  [["data", "--to-namespace", "store"], /ambiguous: blog\/data \(blog\/app\.yaml:4\), shop\/data/],
  [["dta", "--to-namespace", "store"], /no claim is named "dta"/],
  [["shop/data", "--to-namespace", "shop"], /in namespace "shop" already/],
  [["shop/data", "--to-namespace", "$(x)"], /not a valid namespace/],
  [["blog/data", "--to-node", "new"], /not pinned to a node/],
  [["shop/data", "--to-class", "Fast SSD"], /not a valid class name/],
  [["shop/data", "--to-class", "fast", "--size", "5GB"], /"5GB" is not a valid size/],
  [["shop/data", "--to-node", "new", "--size", "5Gi"], /cannot change anything else/],
  [["shop/data", "--to-namespace", "store", "--to-class", "fast"], /one move after the other/],
  [["shop/data", "--to-name", "data"], /called "data" already/],
  [["blog/data", "--size", "50Gi"], /needs no script to grow/],
  [["log-db-0", "--size", "1Mi"], /cannot shrink in place/],
  [["log-db-0", "--to-name", "logs"], /nothing in the manifests makes or mounts a claim "logs"/],
  [["shop/data"], /--to-namespace or --to-node/],
])("%j is refused", (args, complaint) => {
  expect(move(temporaryFolder(FILES), ...args)).toMatchObject({ status: 2, stderr: expect.stringMatching(complaint) });
});

test("existing output is not overwritten", () => {
  const root = temporaryFolder({ ...FILES, "plan/move.sh": "mine" });
  expect(move(root, "shop/data", "--to-node", "new")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("exists already"),
  });
  expect(readFileSync(join(root, "plan/move.sh"), "utf8")).toBe("mine");
});

import { expect, test } from "vitest";
import {
  apartFrom,
  app,
  claim,
  deployment,
  EBS,
  near,
  NFS,
  onNode,
  RECREATE,
  statefulSet,
  storageClass,
  volume,
} from "../../server/src/rules/examples";
import { startEditor, startIndexed } from "../support/editor";
import { LINKED, OVERLAID } from "../support/manifests";
import { defaultClass } from "../support/objects";
import { yamlOf } from "../support/workspace";

const hover = async (editor, name, needle) => (await editor.ask("hover", name, needle))?.contents.value;

test("a claim reference says what is behind it, who shares it, and what deleting it does", async () => {
  const editor = await startIndexed(LINKED);
  const said = await hover(editor, "web/web.yaml", "claimName: data");
  expect(said.replace(editor.uri(""), "")).toMatchInlineSnapshot(`
    "**claim "data"** · ReadWriteOnce · 5Gi · [class fast](/classes.yaml#L4)

    - **Backend:** A disk that attaches to one node at a time, since class "fast" uses ebs.csi.aws.com.
    - **Also mounted by:** Deployment "worker".
    - **If it is deleted:** The volume and its data are destroyed (Delete, from class "fast").
    - **If it leaves the manifests:** The disk is destroyed, since its reclaim policy is Delete.
    - **Backup:** None is set up."
  `);
  expect(await hover(editor, "web/web.yaml", "claimName: media")).toMatch(/network filesystem[^]*kept.*Retain/);
  expect(await hover(editor, "blog/blog.yaml", "claimName")).toMatch(/Taken to be a disk[^]*not known here/);
});

test("a claim template says which claims it makes, and what becomes of them", async () => {
  const editor = await startIndexed(LINKED);
  const said = await hover(editor, "db/db.yaml", "volumeClaimTemplates");
  expect(said.replace(editor.uri(""), "")).toMatchInlineSnapshot(`
    "**claim template "state"** · ReadWriteOnce · 1Gi · [class fast](/classes.yaml#L4)

    - **Makes:** state-db-0 … state-db-2, one for each pod.
    - **Backend:** A disk that attaches to one node at a time, since class "fast" uses ebs.csi.aws.com.
    - **Replacing a pod:** The new pod gets the same claim, on any node that its volume can reach. The number of claims does not grow.
    - **Scaling down:** The extra claims are kept, and are used again on scaling up.
    - **Losing a node:** The pod is replaced only once the node is deleted or marked out of service. Its disk then follows the new pod.
    - **If a claim is deleted:** The volume and its data are destroyed (Delete, from class "fast").
    - **If it leaves the manifests:** The disk is kept, since StatefulSet "db" leaves its claims behind.
    - **Backup:** None is set up.

    ---

    **Immutable** · the API server refuses a change to volumeClaimTemplates once the StatefulSet exists"
  `);
  const settings =
    "replicas: 2\n  ordinals: { start: 5 }\n  persistentVolumeClaimRetentionPolicy: { whenScaled: Delete }";
  await editor.type("db/db.yaml", LINKED["db/db.yaml"].replace("replicas: 3", settings));
  expect(await hover(editor, "db/db.yaml", "- name: state")).toMatch(/state-db-5 … state-db-6[^]*claims are deleted/);
});

test("replicas and strategy say whether it scales, and what a rollout does", async () => {
  const editor = await startIndexed(LINKED);
  expect(await hover(editor, "web/web.yaml", "replicas")).toMatchInlineSnapshot(`
    "**Deployment "web"** · 2 pods

    - **Can it scale?** No: claim "data" attaches to one node, and nothing keeps the pods there.
    - **Rollout:** maxSurge resolves to 1 and maxUnavailable to 0, so at most 3 pods exist and at least 2 must stay available. It can stall, since an old pod still holds claim "data"."
  `);
  expect(await hover(editor, "db/db.yaml", "replicas")).toContain("Yes: each pod gets claims of its own");

  const bound = (source) => [claim("own", { volumeName: "disk" }), volume("disk", source)];
  for (const [storage, pod, verdict] of [
    [claim("own"), near(app("app")), "On one node only"],
    [claim("own", { mode: "ReadWriteOncePod" }), near(app("app")), "No"],
    [bound(NFS), {}, "Yes"],
    [bound(onNode("node-1")), {}, "On one node only"],
    [bound({ hostPath: { path: "/data" } }), {}, "Not safely"],
    [[], {}, "Not known"],
  ]) {
    await editor.type("web/web.yaml", yamlOf(deployment("app", { ...RECREATE, claims: ["own"], pod }), storage));
    const text = await hover(editor, "web/web.yaml", "strategy");
    expect(text).toContain(`**Can it scale?** ${verdict}: `);
    expect(text).toContain("An old pod stops before its successor starts");
  }
});

test("a placement rule is put in a sentence, with the workloads that it matches", async () => {
  const editor = await startIndexed(LINKED);
  expect(await hover(editor, "web/web.yaml", "topologyKey")).toMatchInlineSnapshot(`
    "**podAntiAffinity term** · required

    - **Meaning:** A pod stays Pending until it can go to a node that has no pod with app=db.
    - **Matches:** StatefulSet "db"."
  `);
  expect(await hover(editor, "db/db.yaml", "maxSkew")).toMatchInlineSnapshot(`
    "**spread constraint** · required

    - **Meaning:** A pod may not go to a zone where the count of pods with app=db would then exceed that of the emptiest zone by more than 1.
    - **Matches:** StatefulSet "db" itself.
    - **Not one pod per zone:** Once each zone has a pod, they double up. Only podAntiAffinity forbids that."
  `);
});

test("an immutable field says so, and its mutable neighbour does not", async () => {
  const editor = await startIndexed(LINKED);
  expect(await hover(editor, "web/data.yaml", "accessModes")).toMatch(/^\*\*Immutable.*accessModes/);
  expect(await hover(editor, "web/data.yaml", "storageClassName")).toMatch(/ebs\.csi\.aws\.com[^]*Immutable/);
  expect(await hover(editor, "web/data.yaml", "5Gi")).toBeUndefined();
});

test("builds that differ each get their own answer", async () => {
  const editor = await startIndexed(OVERLAID);
  const text = await hover(editor, "base/shop.yaml", "claimName");
  expect(text).toMatch(/"prod-images"\*\* in prod .*9Gi/);
  expect(text).toMatch(/"images"\*\* in staging .*1Gi/);
});

test("text from a manifest stays text", async () => {
  const name = "[x](command:quit) ![y](https://example.com) `z`\n# <b";
  const editor = await startIndexed({ "a.yaml": yamlOf(claim("data"), deployment(name, { claims: ["data"] })) });
  expect(await hover(editor, "a.yaml", "name: data")).toContain(
    String.raw`"\[x\](command:quit) !\[y\](https\://example.com) \`z\`` + '\uFFFD# \\<b"',
  );
});

test("a hover is answered while the workspace is being read, and says so", async () => {
  const text = yamlOf(Array(10).fill(deployment("other")));
  const editor = await startEditor({
    ...LINKED,
    ...Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`${n}.yaml`, text])),
  });
  const [, answer] = await Promise.all([editor.open("db/db.yaml"), hover(editor, "db/db.yaml", "replicas")]);
  expect(answer).toMatch(/3 pods[^]*Not all manifests have been read yet/);
});

test.each([
  ["driver.longhorn.io", "A volume that many nodes can mount", 'Yes: many nodes can mount claim "data"'],
  [EBS, "None. The claim stays Pending", 'No: the provisioner of claim "data" cannot give ReadWriteMany'],
  ["csi.vsphere.vmware.com", "A disk, since", "only if its backend supports ReadWriteMany"],
  ["example.com/mystery", "Not known, since", "only if its backend supports ReadWriteMany"],
])("ReadWriteMany on %s", async (provisioner, backend, scaling) => {
  const editor = await startIndexed({
    "a.yaml": yamlOf(
      deployment("web", { replicas: 2, claims: ["data"] }),
      claim("data", { mode: "ReadWriteMany", storageClassName: "chosen" }),
      storageClass("chosen", provisioner),
    ),
  });
  expect(await hover(editor, "a.yaml", "claimName")).toContain(`**Backend:** ${backend}`);
  expect(await hover(editor, "a.yaml", "replicas")).toContain(scaling);
});

test.each([
  [{ type: "OnDelete" }, "A pod is updated only when you delete it."],
  [
    { rollingUpdate: { partition: 2 } },
    "An old pod stops before its successor starts. The partition keeps the first 2",
  ],
])("updateStrategy %j", async (updateStrategy, rollout) => {
  const editor = await startIndexed({ "a.yaml": yamlOf(statefulSet("db", { replicas: 3, updateStrategy })) });
  expect(await hover(editor, "a.yaml", "updateStrategy")).toContain(`**Rollout:** ${rollout}`);
});

const spreading = (labelSelector) => ({
  topologySpreadConstraints: [
    { maxSkew: 1, topologyKey: "kubernetes.io/hostname", whenUnsatisfiable: "DoNotSchedule", labelSelector },
  ],
});

test.each([
  [apartFrom({}), "a node that has no pod from the namespaces that the term covers."],
  [spreading({}), "it counts no pod"],
  [{ ...spreading(app("web")), ...apartFrom(app("web")) }, "**One pod per node:** The podAntiAffinity sees to that"],
])("a placement hover allows for an empty selector, and for anti-affinity: %#", async (pod, text) => {
  const editor = await startIndexed({ "a.yaml": yamlOf(deployment("web", { pod })) });
  expect(await hover(editor, "a.yaml", "topologyKey")).toContain(text);
});

test("a claim links to its default class, unless rivals define that", async () => {
  const standard = yamlOf(defaultClass(storageClass("standard", EBS)));
  const editor = await startIndexed({ "app/data.yaml": yamlOf(claim("data")), "a (b)/class.yaml": standard });
  expect(await hover(editor, "app/data.yaml", "name: data")).toContain(
    `· [class standard (taken to be the default)](${editor.uri("a (b)/class.yaml")}#L4)`,
  );
  await editor.type("a (b)/class.yaml", `${standard}---\n${standard}`);
  expect(await hover(editor, "app/data.yaml", "name: data")).toContain("· class standard (taken to be the default)\n");
});

test("a rollout's need for a spare node is told on the count and on the term", async () => {
  const apart = (name, replicas) => yamlOf(deployment(name, { replicas, pod: apartFrom(app(name)) }));
  const editor = await startIndexed({ "web.yaml": apart("web", 3), "api.yaml": apart("api", 4) });
  for (const needle of ["replicas", "topologyKey"]) {
    expect(await hover(editor, "web.yaml", needle)).toMatch(/It needs 4 nodes.*With fewer, that pod stays Pending/);
    expect(await hover(editor, "api.yaml", needle)).not.toContain("Room for a rollout");
  }
});

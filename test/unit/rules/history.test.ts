import { describe, expect, test } from "vitest";
import { analyse } from "../../support/analysis";
import { gives, offers, quiet, SNAPSHOT } from "../../support/cases";
import * as k from "../../support/objects";

const app = (name, claims = [name]) => k.deployment("db", { ...k.RECREATE, claims });
const since = (...committed) => ({ committed });

describe("stale-binding", () => {
  const completed = k.annotated(k.claim("data", { storageClassName: "", volumeName: "disk" }), {
    "pv.kubernetes.io/bind-completed": "yes",
  });
  const selected = (spec) => k.annotated(k.claim("data", spec), { "volume.kubernetes.io/selected-node": "a" });
  const doomed = k.volume("disk", {
    ...k.NFS,
    persistentVolumeReclaimPolicy: "Delete",
    claimRef: { name: "data", uid: "1" },
  });
  offers("clean-export", "bind-completed", [completed]);
  offers("clean-export", "selected-node", [selected()]);
  offers("clean-export retain-volume", "a disk that would be destroyed", [doomed]);
  quiet("a free volume takes the claim back", [completed, k.volume("disk", k.NFS)]);
  quiet("selected-node on a bound claim", [selected({ volumeName: "disk" })]);
  quiet(
    "the node exists, and the snapshot is not judged",
    { "a.yaml": [selected()], "cluster.yaml": [k.object("v1", "Node", "a"), doomed] },
    SNAPSHOT,
  );

  test("it says when the disk would be destroyed", () => {
    expect(analyse([doomed]).findings[0].message).toContain("Delete will then destroy its data");
  });
});

describe("immutable-field", () => {
  const restores = (name, before, after, ...rest) =>
    offers("restore-value", name, [after, ...rest], since(before, ...rest));
  const [fixed, growing] = [false, true].map((allowVolumeExpansion) => ({
    ...k.storageClass("c", k.EBS),
    allowVolumeExpansion,
  }));
  const sized = (size, spec) => k.claim("data", { size, storageClassName: "c", ...spec });
  restores("a source", k.volume("v", k.NFS), k.volume("v", k.csi("nfs.csi.k8s.io")));
  restores("a claim's mode", k.claim("data"), k.claim("data", { mode: "ReadWriteOncePod" }));
  restores("a claim's class", sized("1Gi"), k.claim("data"));
  restores(
    "a class other than the default it got",
    k.claim("data"),
    sized("1Gi"),
    k.defaultClass(k.storageClass("d", k.EBS)),
  );
  restores("a shrink", sized("2Gi"), sized("2G"), growing);
  restores("growth without expansion", sized("1Gi"), sized("2Gi"), fixed);
  restores("parameters", fixed, { ...fixed, parameters: { type: "gp3" } });
  restores("a template's size", k.templated("db", { data: {} }), k.templated("db", { data: { size: "2Gi" } }));
  restores("serviceName", k.statefulSet("db", { serviceName: "a" }), k.statefulSet("db", { serviceName: "b" }));
  quiet("growth with expansion", [sized("2Gi"), growing], since(sized("1Gi"), fixed));
  quiet("growth on an unknown class", [sized("2Gi")], since(sized("1Gi")));
  quiet(
    "other spellings",
    [
      k.templated(
        "db",
        { data: { size: "1024Mi", volumeMode: "Filesystem" } },
        { podManagementPolicy: "OrderedReady" },
      ),
    ],
    since(k.templated("db", { data: {} })),
  );
  quiet(
    "a first nodeAffinity",
    [k.volume("v", { ...k.NFS, nodeAffinity: k.onNode("a").nodeAffinity })],
    since(k.volume("v", k.NFS)),
  );
  quiet("a new namesake elsewhere", { "app.yaml": [sized("2Gi")], "b/app.yaml": [sized("1Gi")] }, since(sized("2Gi")));
  gives(
    "warning immutable-field",
    "a move to another file hides no change",
    { "b/claim.yaml": [sized("1Gi")] },
    since(sized("2Gi")),
  );
});

describe("claim-dropped", () => {
  const before = since(k.inNamespace("a", app("data")), k.inNamespace("a", k.claim("data")));
  const drops = (name, files, context = before) => gives("warning claim-dropped", name, files, context);
  drops("another namespace", [k.inNamespace("b", app("data")), k.inNamespace("b", k.claim("data"))]);
  drops("a StatefulSet in its place", [k.templated("db", { data: {} })]);
  drops("no longer mounted", [app("data", [])]);
  drops("a template becomes a claim", [app("data"), k.claim("data")], since(k.templated("db", { data: {} })));
  quiet("the workload goes too", [k.deployment("other")], before);
  quiet("the old claim stays", [k.templated("db", { data: {} }), k.inNamespace("a", k.claim("data"))], before);
  quiet(
    "another file",
    { "db.yaml": [app("data")], "storage/claim.yaml": [k.inNamespace("a", k.claim("data"))] },
    before,
  );
  quiet(
    "a clone",
    [app("new"), k.claim("new", { dataSource: { kind: "PersistentVolumeClaim", name: "data" } })],
    before,
  );
  quiet(
    "the generated claim is mounted",
    [app("data-db-0"), k.claim("data-db-0")],
    since(k.templated("db", { data: {} })),
  );
});

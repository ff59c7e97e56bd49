import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeFiles } from "../support/workspace";
import { PROVISIONERS, scenario, type Cluster } from "./harness";
import { claim, podSpec, storageClass, workload, yaml } from "./manifests";
import { Disks } from "./move-disks";
import { Repository, TOOLS } from "./move-repository";
import { variantsFor } from "./pairings";

// The whole of a plan's README.md, followed to the letter: its patch, its commands, the gate, and then the tool's next delivery.

const mounting = (names: string[], claims = names) => ({
  ...podSpec(claims),
  containers: [
    { name: "app", image: "example.com/app:1", volumeMounts: names.map((name) => ({ name, mountPath: `/${name}` })) },
  ],
});

const WEB = [workload("Deployment", "web", mounting(["data", "media"])), claim("data"), claim("media")];

/** With the policy under which a careless command would cost the data. */
const statefulSet = (name: string, templates: string[], spec = {}, replicas = 2) =>
  workload("StatefulSet", name, mounting(templates, []), {
    replicas,
    serviceName: "db",
    volumeClaimTemplates: templates.map((one) => ({ metadata: { name: one }, spec: claim(one, spec).spec })),
    persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete", whenScaled: "Delete" },
  });

async function volumeIds(cluster: Cluster, namespace: string, claims: string[]) {
  const ids = claims.map(async (name) => {
    const { spec } = await cluster.get("persistentvolumeclaims", name, namespace);
    return (await cluster.get("persistentvolumes", spec.volumeName)).metadata.uid;
  });
  return Promise.all(ids);
}

test.concurrent("claims that only the cluster shows go along, or are asked about", () =>
  scenario({ nodes: 2 }, async (cluster) => {
    const { metadata, spec } = claim("data");
    const set = workload("StatefulSet", "db", podSpec([]), { volumeClaimTemplates: [{ metadata, spec }] });
    const repository = new Repository(cluster, [set]);
    const annotations = { "meta.helm.sh/release-namespace": cluster.name("default") };
    await cluster.addNamespace("target");
    await cluster.post(yaml(claim("data-db-7"), { ...claim("cache"), metadata: { name: "cache", annotations } }));
    await cluster.post(yaml(claim("stays")));
    await repository.deliver();
    const claims = ["data-db-0", "data-db-7", "cache"];
    const before = await volumeIds(cluster, "default", claims);

    await repository.plan("data-db-0", "--to-namespace", cluster.name("target"));
    const { complete } = await repository.follow(async (script) => {
      expect(await repository.run(["bash", "-c", `${script} --yes`])).toMatchObject({
        status: 1,
        stderr: expect.stringContaining("does not know: cache stays\n"),
      });
      await repository.succeed("bash", "-c", `${script} --yes --also cache --leave-others`);
    });
    expect(complete).toBe(true);
    expect(await volumeIds(cluster, "target", claims)).toEqual(before);
    expect(await cluster.kubectl("get", "pvc", "--output=name")).toBe("persistentvolumeclaim/stays\n");
    expect((await cluster.get("persistentvolumeclaims", "cache", "target")).metadata.annotations).toMatchObject({
      "meta.helm.sh/release-namespace": "target",
    });
  }),
);

test.concurrent("a StatefulSet's claims go to a smaller volume of another class, with their files", () =>
  scenario({ nodes: 2, classes: { local: "node-local" } }, async (cluster) => {
    const { metadata, spec } = claim("data", { storageClassName: cluster.name("default") });
    const set = workload("StatefulSet", "db", podSpec([], { nodeSelector: { "kubernetes.io/hostname": "node-2" } }), {
      replicas: 2,
      volumeClaimTemplates: [{ metadata, spec }],
      persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" },
    });
    const [repository, disks, claims] = [
      new Repository(cluster, [set]),
      new Disks(cluster),
      ["data-db-0", "data-db-1"],
    ];
    const old = Object.keys((await repository.deliver()).volumes);
    for (const name of claims) writeFiles(disks.folderOf(name), { "rows/1": name });

    await repository.plan("data-db-0", "--to-class", cluster.name("local"), "--size", "2Gi");
    const { running, volumes } = await repository.follow();
    expect(running.map(({ name }) => name)).toEqual(["db-0", "db-1"]);
    for (const name of claims) {
      expect(await cluster.get("persistentvolumeclaims", name)).toMatchObject({
        spec: { storageClassName: "local" },
        status: { capacity: { storage: "2Gi" } },
      });
      expect(readFileSync(join(disks.folderOf(name), "rows/1"), "utf8")).toBe(name);
    }
    expect(old.map((name) => volumes[name])).toEqual(["Released", "Released"]);
    expect(cluster.reclaimed).toEqual([]);
  }),
);

const podIds = (cluster: Cluster) => cluster.kubectl("get", "pods", "--output=jsonpath={.items[*].metadata.uid}");
const claimNames = async (cluster: Cluster) =>
  cluster.kubectl("get", "pvc", "--output=jsonpath={.items[*].metadata.name}");

/** A further edit of every object, which meets a conflict if the script still owns anything. */
async function expectNextUpgradeToWork(repository: Repository, cluster: Cluster) {
  const lost = cluster.reclaimed;
  const volumes = () => cluster.kubectl("get", "pvc", "--output=jsonpath={.items[*].spec.volumeName}");
  const before = await volumes();
  const edit = (text) =>
    text.replaceAll("app:1", "app:2").replace(/^metadata:\n/gm, "$&  annotations: { edited: again }\n");
  expect((await repository.merge(edit)).complete).toBe(true);
  expect([await volumes(), cluster.reclaimed]).toEqual([before, lost]);
}

describe.concurrent("the guide", () => {
  test.each(variantsFor(0, TOOLS))(
    "%s: a claim is renamed, goes to a StatefulSet's first pod, and comes back, on one volume",
    (tool) =>
      scenario({ nodes: 1 }, async (cluster) => {
        const web = (name: string, replicas: number) => [
          workload(
            "Deployment",
            "web",
            { ...mounting(["files"]), volumes: [{ name: "files", persistentVolumeClaim: { claimName: name } }] },
            { replicas },
          ),
          claim(name),
        ];
        const repository = new Repository(cluster, web("old", 2), tool);
        await repository.deliver();
        const volume = await volumeIds(cluster, "default", ["old"]);

        // A chart's templates are the user's to edit.
        if (tool !== "kubectl") repository.write(web("uploads", 2));
        await repository.plan("old", "--to-name", "uploads");
        expect((await repository.follow()).running).toHaveLength(2);
        expect([await claimNames(cluster), await volumeIds(cluster, "default", ["uploads"])]).toEqual([
          "uploads",
          volume,
        ]);

        if (tool === "kubectl")
          await repository.planAsIn(await repository.claimcheck("fix", "--apply", "convert-to-statefulset"));
        else {
          repository.write([statefulSet("web", ["files"])]);
          await repository.planAsTheGateSays();
        }
        expect((await repository.follow()).running.map(({ name }) => name)).toEqual(["web-0", "web-1"]);
        expect(await claimNames(cluster)).toBe("files-web-0 files-web-1");
        expect(await volumeIds(cluster, "default", ["files-web-0"])).toEqual(volume);

        await repository.merge((text) => text.replace("replicas: 2", "replicas: 1"));
        repository.write(web("back", 1));
        await repository.planAsTheGateSays();
        expect((await repository.follow()).running).toHaveLength(1);
        expect(await volumeIds(cluster, "default", ["back"])).toEqual(volume);
        await expectNextUpgradeToWork(repository, cluster);
      }),
  );

  test.each(variantsFor(1, TOOLS))("%s: a renamed StatefulSet keeps the volumes of all its templates", (tool) =>
    scenario({ nodes: 1 }, async (cluster) => {
      const repository = new Repository(cluster, [statefulSet("db", ["data", "log"])], tool);
      const claimsOf = (set: string) =>
        ["data", "log"].flatMap((name) => [0, 1].map((ordinal) => `${name}-${set}-${ordinal}`));
      await repository.deliver();
      const volumes = await volumeIds(cluster, "default", claimsOf("db"));

      repository.write([statefulSet("pg", ["data", "log"])]);
      await repository.planAsTheGateSays();
      expect((await repository.follow()).running.map(({ name }) => name)).toEqual(["pg-0", "pg-1"]);
      expect(await volumeIds(cluster, "default", claimsOf("pg"))).toEqual(volumes);
      expect(await claimNames(cluster)).toBe(claimsOf("pg").join(" "));
      await expectNextUpgradeToWork(repository, cluster);
    }),
  );

  test.each(variantsFor(2, TOOLS))("%s: a StatefulSet's claims grow, and no pod restarts", (tool) =>
    scenario({ nodes: 1 }, async (cluster) => {
      await cluster.apply(yaml(storageClass("growing", PROVISIONERS.attached, { allowVolumeExpansion: true })));
      const set = statefulSet("db", ["log", "data"], { storageClassName: cluster.name("growing") });
      const repository = new Repository(cluster, [set], tool);
      await repository.deliver();
      const pods = await podIds(cluster);

      await repository.plan("data-db-0", "--size", "20Gi");
      // Under one tool, the script is also killed after every write.
      const interrupted = async (script: string) => expect(await repository.runInterrupted(script)).toBe(13);
      expect((await repository.follow(tool === "Helm 4" ? interrupted : undefined)).complete).toBe(true);
      expect(await podIds(cluster)).toBe(pods);
      const listed = (kind: string, field: string) =>
        cluster.kubectl("get", kind, `--output=jsonpath={.items[*].${field}}`);
      expect(await listed("pvc", "status.capacity.storage")).toBe("20Gi 20Gi 10Gi 10Gi");
      const { spec } = await cluster.get("persistentvolumeclaims", "data-db-1");
      expect((await cluster.get("persistentvolumes", spec.volumeName)).spec.persistentVolumeReclaimPolicy).toBe(
        "Delete",
      );
      expect(await repository.succeed("bash", "plan/move.sh", "--yes")).toContain("Nothing to do");
      await expectNextUpgradeToWork(repository, cluster);
    }),
  );
});

test.concurrent("a growth that the class does not allow changes nothing", () =>
  scenario({ nodes: 1 }, async (cluster) => {
    await cluster.apply(yaml(storageClass("fixed", PROVISIONERS.attached)));
    const repository = new Repository(cluster, [
      statefulSet("db", ["data"], { storageClassName: cluster.name("fixed") }, 1),
    ]);
    await repository.deliver();
    const versions = () =>
      cluster.kubectl("get", "pvc,statefulsets", "--output=jsonpath={.items[*].metadata.resourceVersion}");
    const before = await versions();
    await repository.plan("data-db-0", "--size", "20Gi");
    expect(await repository.run(["bash", "plan/move.sh", "--yes"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("does not have allowVolumeExpansion"),
    });
    expect(await versions()).toBe(before);
  }),
);

test.concurrent("a claim gets a new name and a new namespace at once, and the other claim of its pod goes along", () =>
  scenario({ nodes: 1 }, async (cluster) => {
    const repository = new Repository(cluster, WEB);
    await cluster.addNamespace("target");
    await repository.deliver();
    const before = await volumeIds(cluster, "default", ["data", "media"]);
    await repository.plan("data", "--to-name", "files", "--to-namespace", cluster.name("target"));
    expect((await repository.follow()).running).toHaveLength(1);
    expect(await volumeIds(cluster, "target", ["files", "media"])).toEqual(before);
    expect([await cluster.kubectl("get", "deployments,pvc", "--output=name"), cluster.reclaimed]).toEqual(["", []]);
  }),
);

test.concurrent("a claim gets a new name and a new class at once, with its files, under Helm", () =>
  scenario({ nodes: 1, classes: { fast: "shared" } }, async (cluster) => {
    const [repository, disks] = [new Repository(cluster, WEB, "Helm 4"), new Disks(cluster)];
    await repository.deliver();
    writeFiles(disks.folderOf("data"), { row: "kept" });
    const renamed = {
      ...mounting(["data", "media"]),
      volumes: [{ name: "data", persistentVolumeClaim: { claimName: "files" } }, ...podSpec(["media"]).volumes],
    };
    repository.write([
      workload("Deployment", "web", renamed),
      claim("files", { storageClassName: cluster.name("fast") }),
      claim("media"),
    ]);
    await repository.planAsTheGateSays();
    expect((await repository.follow()).running).toHaveLength(1);
    expect(readFileSync(join(disks.folderOf("files"), "row"), "utf8")).toBe("kept");
    expect(await claimNames(cluster)).toBe("files media");
    await expectNextUpgradeToWork(repository, cluster);
  }),
);

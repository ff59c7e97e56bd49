import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claimcheck, commitAll } from "../support/command";
import { claim, deployment, inNamespace, RECREATE, templated } from "../support/objects";
import { writeFiles, yamlOf } from "../support/workspace";
import { scenario, temporaryFolder } from "./harness";

test("init saves a small snapshot of a real cluster, and the plan and the inventory take its word", () =>
  scenario({ nodes: 1 }, async (cluster) => {
    const set = templated(
      "db",
      { data: {} },
      { replicas: 2, persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" } },
    );
    const applied = [set, claim("stray"), claim("old"), deployment("web", { ...RECREATE, claims: ["stray"] })];
    expect(await cluster.apply(yamlOf(applied))).toEqual([]);
    await cluster.settle();
    for (const name of ["data-db-1", "old"]) {
      const { stdout } = await cluster.run(["kubectl", "get", "pvc", name, "-o", "jsonpath={.spec.volumeName}"]);
      await cluster.kubectl("patch", "pv", stdout, "-p", '{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}');
    }
    await cluster.kubectl("delete", "pvc", "old");
    await cluster.settle();
    await cluster.kubectl("create", "secret", "generic", "login", "--from-literal=password=hunter2");
    const input = `${await cluster.dump()}---\n${await cluster.kubectl("get", "sts,secrets", "-o", "yaml")}`;

    const root = temporaryFolder();
    writeFiles(root, { "app.yaml": yamlOf([set, claim("never")].map((one) => inNamespace("default", one))) });
    expect(claimcheck(root, ["init", "-", "--snapshot", "cluster.yaml"], { input })).toMatchObject({ status: 0 });
    const saved = readFileSync(join(root, "cluster.yaml"), "utf8");
    expect(saved).not.toMatch(/Secret|last-applied|resourceVersion|kind: (Pod|Event)$/m);
    expect(saved.length).toBeLessThan(input.length / 3);

    const json = (...args) => JSON.parse(claimcheck(root, [...args, "--format", "json"]).stdout);
    const rows = json("inventory").claims.map(
      (one) => `${one.source} ${one.source === "released-volume" ? "" : one.name} ${one.survivesRemoval}`,
    );
    expect(rows.sort()).toEqual([
      "manifest data-db-0 false",
      "manifest data-db-1 true",
      "manifest never null",
      "released-volume  true",
      "unowned-claim stray true",
    ]);

    commitAll(root);
    writeFiles(root, { "app.yaml": "" });
    const lines = json("plan", "--since", "HEAD").claims.map(({ action, name, fails }) => `${action} ${name} ${fails}`);
    expect(lines).toEqual(["destroy data-db-0 true", "destroy never false", "release data-db-1 false"]);
  }));

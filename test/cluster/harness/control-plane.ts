import { spawn, type ChildProcess } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { TestProject } from "vitest/node";
import { serveAdmission } from "./admission";
import { Api, type Connection } from "./api";
import { writeKubeconfig } from "./kubectl";
import { probe } from "./probe";

declare module "vitest" {
  interface ProvidedContext {
    connection: Connection;
  }
}

const PROGRAMS = ["etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager", "kubectl"];
const CONTROLLERS = [
  ...["deployment", "replicaset", "replicationcontroller", "statefulset", "daemonset", "job", "disruption"],
  ...["attachdetach", "persistentvolume-binder", "pvc-protection", "pv-protection", "ephemeral-volume"],
  ...["garbagecollector", "namespace", "podgc", "taint-eviction-controller", "resourcequota"],
];
const START_LIMIT_MS = 120_000;
const UNTHROTTLED = 5000;

/** Vitest's global setup: one control plane on loopback for all the test files. */
export default async function setup(project: TestProject) {
  requirePrograms();
  const plane = new ControlPlane();
  // An interrupted run never reaches the teardown.
  process.once("exit", plane.stop);
  try {
    project.provide("connection", await plane.start());
  } catch (error) {
    plane.stop();
    throw error;
  }
  return plane.stop;
}

function requirePrograms() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const missing = PROGRAMS.filter((program) => !folders.some((folder) => existsSync(join(folder, program))));
  if (missing.length === 0) return;
  throw new Error(
    `The cluster tests need ${missing.join(", ")} on PATH. To install them:\n` +
      "  micromamba create -y -p .tools/kubernetes -c conda-forge kubernetes-server kubernetes-client etcd\n" +
      '  export PATH="$PWD/.tools/kubernetes/bin:$PATH"',
  );
}

class ControlPlane {
  // etcd 3.4 cannot turn fsync off, but in memory it costs nothing.
  private readonly folder = mkdtempSync(join(existsSync("/dev/shm") ? "/dev/shm" : tmpdir(), "claimcheck-cluster-"));
  private readonly children = new Map<string, ChildProcess>();
  private stopAdmission?: () => void;

  async start(): Promise<Connection> {
    const [clientPort, peerPort, apiPort] = await freePorts(3);
    const etcd = this.startEtcd(clientPort, peerPort);
    const api = await this.startApiServer(etcd, apiPort);
    const kubeconfig = writeKubeconfig(api.connection, "default");
    this.startScheduler(kubeconfig);
    this.startControllers(kubeconfig);
    this.stopAdmission = await serveAdmission(api, readFileSync(this.file("apiserver.key"), "utf8"));
    await this.waitFor("The controllers and the scheduler", () => probe(api));
    return api.connection;
  }

  stop = () => {
    this.stopAdmission?.();
    for (const child of this.children.values()) child.kill("SIGKILL");
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  };

  private startEtcd(clientPort: number, peerPort: number) {
    const [client, peer] = [clientPort, peerPort].map((port) => `http://127.0.0.1:${port}`);
    this.spawn("etcd", {
      "data-dir": this.file("etcd"),
      "listen-client-urls": client,
      "advertise-client-urls": client,
      "listen-peer-urls": peer,
      "initial-advertise-peer-urls": peer,
      "initial-cluster": `default=${peer}`,
    });
    return client;
  }

  private startApiServer(etcd: string, port: number) {
    const token = randomUUID();
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    const signingKey = this.write("signing.key", privateKey.export({ type: "pkcs1", format: "pem" }));
    this.spawn("kube-apiserver", {
      "etcd-servers": etcd,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "secure-port": port,
      "cert-dir": this.folder,
      "token-auth-file": this.write("tokens.csv", `${token},admin,admin,system:masters\n`),
      "service-account-key-file": signingKey,
      "service-account-signing-key-file": signingKey,
      "service-account-issuer": "https://127.0.0.1",
      "service-cluster-ip-range": "10.96.0.0/16",
      "endpoint-reconciler-type": "none",
      "allow-privileged": true,
      "enable-priority-and-fairness": false,
      "enable-admission-plugins": "PodNodeSelector",
      "disable-admission-plugins": "ServiceAccount,TaintNodesByCondition",
      // Streamed lists need a newer etcd than 3.4.16, which conda-forge has.
      "feature-gates": "WatchList=false",
    });
    return this.waitFor("kube-apiserver", async () => {
      const certificate = readFileSync(this.file("apiserver.crt"), "utf8");
      const api = new Api({ server: `https://127.0.0.1:${port}`, certificate, token, folder: this.folder });
      await api.get("/readyz");
      return api;
    });
  }

  private startScheduler(kubeconfig: string) {
    // The only score is the repulsion that admission.ts adds to each pod.
    const profile = {
      plugins: {
        // It goes first, so that the taints of other scenarios' nodes stay out of a pod's events.
        filter: { enabled: [{ name: "NodeAffinity" }] },
        score: { disabled: [{ name: "*" }], enabled: [{ name: "InterPodAffinity" }] },
      },
      pluginConfig: [{ name: "InterPodAffinity", args: { hardPodAffinityWeight: 0 } }],
    };
    const configuration = {
      apiVersion: "kubescheduler.config.k8s.io/v1",
      kind: "KubeSchedulerConfiguration",
      clientConnection: { kubeconfig, qps: UNTHROTTLED, burst: UNTHROTTLED },
      leaderElection: { leaderElect: false },
      percentageOfNodesToScore: 100,
      parallelism: 2,
      podMaxBackoffSeconds: 1,
      profiles: [profile],
    };
    this.spawn("kube-scheduler", {
      config: this.write("scheduler.json", JSON.stringify(configuration)),
      "secure-port": 0,
    });
  }

  private startControllers(kubeconfig: string) {
    this.spawn("kube-controller-manager", {
      kubeconfig,
      controllers: CONTROLLERS.join(","),
      "leader-elect": false,
      "secure-port": 0,
      "kube-api-qps": UNTHROTTLED,
      "kube-api-burst": UNTHROTTLED,
      // Each period sends an event for each waiting claim, one at a time, and in a long run those fall ever further
      // behind. Generated scenarios need no second try, since their volumes are ready before their claims are made.
      "pvclaimbinder-sync-period": process.env.SCENARIOS ? "15s" : "1s",
      // By default it makes this folder under /usr.
      "flex-volume-plugin-dir": this.file("flex"),
    });
  }

  private spawn(program: string, flags: Record<string, string | number | boolean>) {
    const log = openSync(this.file(`${program}.log`), "w");
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    // Collecting garbage less often trades memory for processor time, up to a limit.
    const env = { PATH: process.env.PATH, GOGC: "300", GOMEMLIMIT: "1500MiB" };
    this.children.set(program, spawn(program, args, { env, stdio: ["ignore", log, log] }));
  }

  private async waitFor<T>(what: string, attempt: () => Promise<T>) {
    for (const deadline = Date.now() + START_LIMIT_MS; ; await sleep(100)) {
      for (const [program, child] of this.children) {
        if (child.exitCode === null && child.signalCode === null) continue;
        throw new Error(`${program} exited:\n${readFileSync(this.file(`${program}.log`), "utf8").slice(-2000)}`);
      }
      try {
        return await attempt();
      } catch (cause) {
        if (Date.now() > deadline) throw new Error(`${what} did not come up.`, { cause });
      }
    }
  }

  private file(name: string) {
    return join(this.folder, name);
  }

  private write(name: string, content: string | Buffer) {
    writeFileSync(this.file(name), content);
    return this.file(name);
  }
}

async function freePorts(count: number) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

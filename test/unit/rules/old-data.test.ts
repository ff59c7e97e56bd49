import { describe, expect, test } from "vitest";
import * as k from "../../support/objects";
import { analyse } from "../../support/analysis";
import { gives, offers, quiet } from "../../support/cases";

const running = (image, mountPath, { user = undefined, pod = {}, container = {}, claim = {} } = {}) => [
  k.database({
    image,
    spec: k.RECREATE,
    mount: { mountPath },
    container: { ...(user !== undefined && { securityContext: { runAsUser: user } }), ...container },
    pod,
  }),
  k.claim("data", { storageClassName: "unknown", ...claim }),
];
const group = (fsGroup, rest = {}) => ({ securityContext: { fsGroup, ...rest } });
const chown = (owner) => ({
  initContainers: [
    {
      name: "own",
      image: "busybox",
      command: ["chown", "-R", owner, "/d"],
      volumeMounts: [{ name: "data", mountPath: "/d" }],
    },
  ],
});

describe("data-owner-changed", () => {
  const FAULT = "warning data-owner-changed";
  const app = (user, pod = {}, path = "/srv") => running("acme/app:1", path, { user, pod });
  const postgres = (tag, user = undefined) =>
    running(`postgres:${tag}`, "/var/lib/postgresql", { user, pod: group(999) });
  const change = (before, after) => [after, { committed: before }] as const;

  gives(FAULT, "another user", ...change(app(1000), app(2000)));
  gives(FAULT, "from root", ...change(app(0), app(1000)));
  gives(FAULT, "PostgreSQL under fsGroup", ...change(postgres("18.0"), postgres("18.0", 1000)));
  gives(FAULT, "Alpine's user is another", ...change(postgres("18.0-alpine"), postgres("18.0-alpine", 999)));
  gives(
    FAULT,
    "a chown that stood beside fsGroup goes",
    ...change(app(100, { ...group(5), ...chown("100:5") }), app(101, group(5))),
  );
  gives("info data-owner-changed", "the image's own user was not known", ...change(app(undefined), app(1000)));
  const lazy = group(5, { fsGroupChangePolicy: "OnRootMismatch" });
  gives("info data-owner-changed", "fsGroup is not applied again", ...change(app(1000, lazy), app(2000, lazy)));
  quiet("the user that the entrypoint dropped to", ...change(postgres("18.0"), postgres("18.0", 999)));
  const script = { command: ["sh", "-c", "docker-entrypoint.sh postgres"] };
  const scripted = (user) => running("postgres:18", "/var/lib/postgresql", { user, container: script });
  quiet("the same, under a script", ...change(scripted(undefined), scripted(999)));
  const choosing = running("acme/app:1", "/srv", { user: 0, container: { env: [{ name: "PUID", value: "1000" }] } });
  quiet("the user that a variable chose", ...change(choosing, app(1000)));
  quiet("fsGroup is enough", ...change(app(1000), app(2000, group(2000))));
  quiet("fsGroup takes the place of a chown", ...change(app(1000, chown("1000")), app(2000, group(2000))));
  quiet("an init container changes the owner", ...change(app(1000), app(2000, chown("2000"))));
  quiet("the new user is root", ...change(app(1000), app(0)));
  quiet("the user that the old chown named", ...change(app(undefined, chown("1000:1000")), app(1000)));
  quiet("a cache", ...change(app(1000, {}, "/var/cache"), app(2000, {}, "/var/cache")));
  offers("", "root is not put back", ...change(app(0), app(1000)));
});

describe("data-version-mismatch, whoever built the image", () => {
  const FAULT = "warning data-version-mismatch";
  const upgrade = (name, from, to, path, options = {}) =>
    [running(`${name}:${to}`, path, options), { committed: running(`${name}:${from}`, path, options) }] as const;
  const script = { container: { command: ["/scripts/setup.sh"] } };

  gives(
    FAULT,
    "Bitnami's RabbitMQ",
    ...upgrade("bitnami/rabbitmq", "3.12.14-debian-12-r0", "4.1.3-debian-12-r1", "/bitnami/rabbitmq/mnesia"),
  );
  gives(FAULT, "Bitnami's MySQL", ...upgrade("bitnamilegacy/mysql", "8.0.36", "9.4.0", "/bitnami/mysql"));
  gives(
    FAULT,
    "a server that a script starts",
    ...upgrade("bitnami/mongodb", "5.0.1", "7.0.2", "/bitnami/mongodb", script),
  );
  gives(
    FAULT,
    "a team's build",
    ...upgrade("ghcr.io/acme/postgres", "14-vectors0.3", "16-vectors0.3", "/var/lib/postgresql/data"),
  );
  gives(
    FAULT,
    "Elasticsearch 9.1 needs 8.19",
    ...upgrade("elasticsearch", "8.18.2", "9.1.0", "/usr/share/elasticsearch/data"),
  );
  quiet(
    "Elasticsearch 9.0 takes 8.18",
    ...upgrade("elasticsearch", "8.18.2", "9.0.3", "/usr/share/elasticsearch/data"),
  );
  quiet(
    "tags that count the image's own releases",
    ...upgrade("acme/postgres", "1.4.0", "2.0.0", "/var/lib/postgresql/data"),
  );
  quiet("a client with a claim of dumps", ...upgrade("acme/postgres", "15", "17", "/backups/postgres", script));

  const at = (image, container = {}) =>
    running(image, "/bitnami/postgresql", {
      container: { env: [{ name: "PGDATA", value: "/bitnami/postgresql/data" }], ...container },
    });
  const committed = at("bitnami/postgresql:16.4.0");
  gives(FAULT, "from Bitnami's image to the official one", at("postgres:16.4"), { committed });
  quiet("the same, with a configuration of its own", at("postgres:16.4", { args: ["-c", "config_file=/etc/pg"] }), {
    committed,
  });
  const mongo = (subPath) => [
    k.database({ image: "mongo:7.0", spec: k.RECREATE, mount: { mountPath: "/data/db", subPath } }),
    k.claim("data"),
  ];
  const ofBitnami = {
    committed: [
      k.database({ image: "bitnami/mongodb:7.0.2", spec: k.RECREATE, mount: { mountPath: "/bitnami/mongodb" } }),
      k.claim("data"),
    ],
  };
  gives(FAULT, "MongoDB's folder is missed", mongo("data"), ofBitnami);
  quiet("MongoDB's folder is met", mongo("data/db"), ofBitnami);
  quiet("only the registry", at("registry.example.com/bitnamilegacy/postgresql:16.4.0"), { committed });
});

describe("data-not-on-volume", () => {
  const withVariable = (name, value, path = "/data") =>
    running("acme/app:1", path, { container: { env: [{ name, value }] } });
  gives("warning data-not-on-volume", "Bitnami's layout", running("bitnami/cassandra:5", "/var/lib/cassandra"));
  gives(
    "warning data-not-on-volume",
    "a claim that is never mounted",
    running("mongo:7", "/", { container: { volumeMounts: undefined } }),
  );
  gives("info data-not-on-volume", "a variable names another directory", withVariable("APP_DATA_DIR", "/app/data"));
  quiet("it names a folder of the claim", withVariable("DATA_DIR", "/data/app"));
  quiet("the claim is a folder of it", withVariable("DATA_DIR", "/app", "/app/db"));
  quiet("it is for a cache", withVariable("CACHE_DATA_DIR", "/app/cache"));
  quiet("it is relative", withVariable("DATA_DIR", "./data"));
});

test("a disk that no container mounts stalls neither replicas nor a rollout", () => {
  const web = (mounts) => [k.deployment("web", { replicas: 2, claims: ["data"], mounts }), k.claim("data")];
  expect(analyse(web(["data"])).verdicts).toEqual(["warning rwo-multi-replica"]);
  expect(analyse(web([])).verdicts).toEqual([]);
});

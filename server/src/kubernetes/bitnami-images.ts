import type { ImageRow, ServerImage, Version } from "./server-image";
import { elasticsearchRefusal, mongoRefusal, mysqlRefusal, postgresRefusal, rabbitRefusal } from "./upgrades";

export const MYSQL_PASSWORDS = ["MYSQL_ROOT_PASSWORD", "MYSQL_PASSWORD", "MARIADB_ROOT_PASSWORD", "MARIADB_PASSWORD"];

/** Each runs as one user, and keeps its data one level below the place that is meant for the volume. */
function bitnami(name: string, facts: (version: Version) => Omit<ServerImage, "version">): ImageRow {
  return {
    repositories: [`bitnami/${name}`, `bitnamilegacy/${name}`, `bitnamisecure/${name}`],
    source: `bitnami/containers: bitnami/${name}, Dockerfile and ${name}-env.sh`,
    facts: (version) => ({
      builder: "Bitnami",
      programs: ["run.sh"],
      directory: `/bitnami/${name}/data`,
      otherVariables: /_(?:DATA|VOLUME)_DIR$|_EXTRA_FLAGS$/,
      user: 1001,
      ...facts(version),
    }),
  };
}

const mysql = (name: string) =>
  ({
    configuration: {
      paths: [`/opt/bitnami/${name}/conf`],
      key: new RegExp(`datadir\\s*=\\s*(?!/bitnami/${name}/data)\\S`),
    },
    storedPasswords: MYSQL_PASSWORDS,
    secondServer: "locked-out",
  }) as const;

export const BITNAMI_IMAGES: readonly ImageRow[] = [
  bitnami("postgresql", (version) => ({
    server: "PostgreSQL",
    volumes: ["/bitnami/postgresql"],
    movedBy: [
      ...["POSTGRESQL_DATA_DIR", "POSTGRES_DATA_DIR", "PGDATA"].map((variable) => ({ variable })),
      { variable: "POSTGRESQL_VOLUME_DIR", below: "data" },
    ],
    otherVariables: undefined,
    storedPasswords: ["POSTGRES", "POSTGRESQL"].flatMap((prefix) => [
      `${prefix}_PASSWORD`,
      `${prefix}_POSTGRES_PASSWORD`,
    ]),
    secondServer: "corrupts",
    refuses: (old) => postgresRefusal(old, version),
  })),
  bitnami("mysql", (version) => ({ server: "MySQL", ...mysql("mysql"), refuses: (old) => mysqlRefusal(old, version) })),
  bitnami("mariadb", () => ({ server: "MariaDB", ...mysql("mariadb") })),
  bitnami("mongodb", (version) => ({
    server: "MongoDB",
    directory: "/bitnami/mongodb/data/db",
    configuration: { paths: ["/opt/bitnami/mongodb/conf"], key: /dbpath/i },
    storedPasswords: ["MONGODB_ROOT_PASSWORD", "MONGODB_PASSWORD", "MONGODB_EXTRA_PASSWORDS"],
    secondServer: "locked-out",
    refuses: (old) => mongoRefusal(old, version),
  })),
  bitnami("rabbitmq", (version) => ({
    server: "RabbitMQ",
    directory: "/bitnami/rabbitmq/mnesia",
    movedBy: [{ variable: "RABBITMQ_MNESIA_DIR" }],
    storedPasswords: ["RABBITMQ_PASSWORD", "RABBITMQ_DEFAULT_PASS"],
    updatesPasswordsWith: "RABBITMQ_UPDATE_PASSWORD",
    refuses: (old) => rabbitRefusal(old, version),
  })),
  bitnami("elasticsearch", (version) => ({
    server: "Elasticsearch",
    otherVariables: /_DATA_DIR(?:_LIST)?$/,
    secondServer: "locked-out",
    refuses: (old) => elasticsearchRefusal(old, version),
  })),
  bitnami("opensearch", () => ({
    server: "OpenSearch",
    otherVariables: /_DATA_DIR(?:_LIST)?$/,
    secondServer: "locked-out",
  })),
  bitnami("redis", () => ({ server: "Redis", configuration: { paths: ["/opt/bitnami/redis"], key: /^\s*dir\s/m } })),
  bitnami("cassandra", () => ({ server: "Cassandra", storedPasswords: ["CASSANDRA_PASSWORD"] })),
  bitnami("etcd", () => ({ server: "etcd", movedBy: [{ variable: "ETCD_DATA_DIR" }], secondServer: "locked-out" })),
  bitnami("kafka", () => ({
    server: "Kafka",
    otherVariables: /_LOG_DIRS?$|_(?:DATA|VOLUME)_DIR$/,
    configuration: { paths: ["/opt/bitnami/kafka/config", "/bitnami/kafka/config"], key: /log\.dirs?\s*=/ },
    secondServer: "locked-out",
  })),
  bitnami("zookeeper", () => ({ server: "ZooKeeper" })),
];

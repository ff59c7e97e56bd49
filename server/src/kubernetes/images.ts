import { BITNAMI_IMAGES, MYSQL_PASSWORDS } from "./bitnami-images";
import { isRepository, parseImage } from "./image-reference";
import type { ImageRow, ServerImage, Version } from "./server-image";
import {
  elasticsearchRefusal,
  influxRefusal,
  isAtLeast,
  isBefore,
  mongoRefusal,
  mysqlRefusal,
  postgresRefusal,
  prometheusRefusal,
  rabbitRefusal,
} from "./upgrades";

/** For an image whose data directory is its VOLUME. */
const volumeAt = (directory: string) => ({ directory, volumes: [directory] });

export const PG_IN_TAG = /(?:^|-)pg(\d+(?:\.\d+)?)/;

function postgres(version: Version, tag: string): Omit<ServerImage, "version"> {
  const [major] = version;
  const layout = isAtLeast(version, [18])
    ? { directory: `/var/lib/postgresql/${major ?? ""}/docker`, volumes: ["/var/lib/postgresql"] }
    : volumeAt("/var/lib/postgresql/data");
  return {
    server: "PostgreSQL",
    programs: ["postgres"],
    // `latest` has had both layouts, and a node keeps whichever it pulled.
    ...(major !== undefined && layout),
    movedBy: [{ flag: "-D" }, { variable: "PGDATA" }],
    otherArguments: /data[_-]directory/,
    configuration: { paths: [], key: /^\s*(?:data_directory|include)/m },
    dropsTo: tag.includes("alpine") ? 70 : 999,
    storedPasswords: ["POSTGRES_PASSWORD"],
    readsSettingsFromDataUnless: /config[_-]file/,
    mustOwnDirectory: true,
    refusesLostAndFound: true,
    secondServer: "corrupts",
    refuses: (old) => postgresRefusal(old, version),
  };
}

const MYSQL = {
  ...volumeAt("/var/lib/mysql"),
  programs: ["mysqld", "mariadbd"],
  movedBy: [{ flag: "--datadir" }],
  configuration: { paths: ["/etc/mysql", "/etc/my.cnf", "/etc/my.cnf.d"], key: /datadir|ignore.db.dir/ },
  dropsTo: 999,
  storedPasswords: MYSQL_PASSWORDS,
  secondServer: "locked-out",
} as const;

const REDIS = {
  directory: ".",
  workingDirectory: "/data",
  movedBy: [{ flag: "--dir" }],
  otherArguments: /^--sentinel$/,
  configuration: { paths: [], key: /^\s*(?:dir|include)\s/m },
};

const searchEngine = (home: string) =>
  ({
    directory: `${home}/data`,
    movedBy: [{ variable: "path.data" }],
    otherVariables: /_PATH_(?:DATA|CONF)$/,
    otherArguments: /path\.data/,
    configuration: { paths: [`${home}/config`], key: /path\.data|^path:/m },
    secondServer: "locked-out",
  }) as const;

/** The images whose servers are known. */
export const IMAGES: readonly ImageRow[] = [
  {
    repositories: ["postgres", "postgis/postgis"],
    source: "docker-library/postgres, postgis/docker-postgis: Dockerfile, docker-entrypoint.sh",
    versionIn: /^(9\.\d|9|[1-3]\d(?:\.\d+)?)(?!\d)/,
    facts: postgres,
  },
  {
    repositories: ["pgvector/pgvector"],
    source: "pgvector/pgvector: Dockerfile",
    versionIn: PG_IN_TAG,
    facts: postgres,
  },
  {
    repositories: ["timescale/timescaledb"],
    source: "timescale/timescaledb-docker: Dockerfile",
    versionIn: PG_IN_TAG,
    facts: (version) => postgres(version, "alpine"),
  },
  {
    repositories: ["timescale/timescaledb-ha"],
    source: "timescale/timescaledb-docker-ha: Dockerfile",
    versionIn: PG_IN_TAG,
    facts: (version, tag) => ({
      ...postgres(version, tag),
      directory: "/home/postgres/pgdata/data",
      volumes: [],
      user: 1000,
    }),
  },
  ...BITNAMI_IMAGES,
  {
    repositories: ["mysql"],
    source: "docker-library/mysql: Dockerfile.oracle, docker-entrypoint.sh; the manual's Upgrade Paths",
    facts: (version) => ({
      server: "MySQL",
      ...MYSQL,
      refusesLostAndFound: isAtLeast(version, [5, 7]) && isBefore(version, [8]),
      overlooksLostAndFoundWith: /^--ignore.db.dir/,
      refuses: (old) => mysqlRefusal(old, version),
    }),
  },
  {
    repositories: ["mariadb"],
    source: "MariaDB/mariadb-docker: 11.8, 11.8-ubi; MariaDB/server: ma_control_file.c",
    facts: (_, tag) => ({ server: "MariaDB", ...MYSQL, user: tag.includes("-ubi") ? 999 : undefined }),
  },
  {
    repositories: ["mongo"],
    source: "docker-library/mongo: 8.0; the manual's Upgrade a Standalone",
    facts: (version) => ({
      server: "MongoDB",
      programs: ["mongod"],
      directory: "/data/db",
      volumes: ["/data/db", "/data/configdb"],
      movedBy: [{ flag: "--dbpath" }],
      otherArguments: /^--configsvr/,
      configuration: { paths: [], key: /dbpath|configsvr/i },
      dropsTo: 999,
      storedPasswords: ["MONGO_INITDB_ROOT_PASSWORD"],
      secondServer: "locked-out",
      refuses: (old) => mongoRefusal(old, version),
    }),
  },
  {
    repositories: ["redis"],
    source: "redis/docker-library-redis: debian/Dockerfile, docker-entrypoint.sh",
    facts: () => ({ server: "Redis", programs: ["redis-server"], ...REDIS }),
  },
  {
    repositories: ["valkey/valkey"],
    source: "valkey-io/valkey-container: 8.0/debian",
    facts: () => ({ server: "Valkey", programs: ["valkey-server"], ...REDIS, otherVariables: /^VALKEY_EXTRA_FLAGS$/ }),
  },
  {
    repositories: ["rabbitmq"],
    source: "docker-library/rabbitmq: 4.1; rabbitmq/rabbitmq-website: relocate.md, clustering.md, upgrade.md",
    facts: (version, tag) => ({
      server: "RabbitMQ",
      dropsTo: tag.includes("alpine") ? 100 : 999,
      storedPasswords: ["RABBITMQ_DEFAULT_PASS"],
      programs: ["rabbitmq-server"],
      directory: "/var/lib/rabbitmq/mnesia",
      volumes: ["/var/lib/rabbitmq"],
      movedBy: [{ variable: "RABBITMQ_MNESIA_DIR" }, { variable: "RABBITMQ_MNESIA_BASE" }],
      configuration: { paths: ["/etc/rabbitmq/rabbitmq-env.conf"], key: /MNESIA_|NODENAME/ },
      namedAfterHostUnless: ["RABBITMQ_NODENAME", "RABBITMQ_MNESIA_DIR"],
      refuses: (old) => rabbitRefusal(old, version),
    }),
  },
  {
    repositories: ["elasticsearch", "elasticsearch/elasticsearch"],
    source: "elastic/dockerfiles: elasticsearch at 7.17 and 8.19; the manual's Rolling upgrade",
    facts: (version) => ({
      server: "Elasticsearch",
      programs: ["eswrapper", "elasticsearch"],
      ...searchEngine("/usr/share/elasticsearch"),
      user: isAtLeast(version, [8]) ? 1000 : undefined,
      refuses: (old) => elasticsearchRefusal(old, version),
    }),
  },
  {
    repositories: ["opensearchproject/opensearch"],
    source: "opensearch-project/opensearch-build: opensearch.al2023.dockerfile; OpenSearch: NodeEnvironment.java",
    facts: () => ({
      server: "OpenSearch",
      programs: ["opensearch"],
      ...searchEngine("/usr/share/opensearch"),
      user: 1000,
    }),
  },
  {
    repositories: ["prom/prometheus", "prometheus/prometheus"],
    source: "prometheus/prometheus: Dockerfile, cmd/prometheus/main.go, dir_locker.go, docs/migration.md",
    facts: (version) => ({
      server: "Prometheus",
      programs: ["prometheus"],
      directory: "/prometheus",
      directoryWithArguments: "data",
      workingDirectory: "/prometheus",
      movedBy: [{ flag: "--storage.tsdb.path" }],
      otherArguments: /^--agent|^--enable-feature=.*agent|^--?storage\.(?:agent|local)\./,
      user: isBefore(version, [2]) ? undefined : 65534,
      secondServer: "locked-out",
      unlockedBy: "--storage.tsdb.no-lockfile",
      refuses: (old) => prometheusRefusal(old, version),
    }),
  },
  {
    repositories: ["grafana/grafana", "grafana/grafana-oss", "grafana/grafana-enterprise"],
    source: "grafana/grafana: packaging/docker",
    facts: (version) => ({
      server: "Grafana",
      directory: "/var/lib/grafana",
      movedBy: [{ variable: "GF_PATHS_DATA" }],
      otherVariables: /^GF_DATABASE_(?:TYPE|URL|PATH)$/,
      configuration: { paths: ["/etc/grafana/grafana.ini"], key: /^\s*(?:data\s*=|\[database\])/m },
      user: isBefore(version, [5, 1]) ? undefined : 472,
      storedPasswords: ["GF_SECURITY_ADMIN_PASSWORD"],
    }),
  },
  {
    repositories: ["influxdb"],
    source: "influxdata/influxdata-docker: influxdb/1.8, 1.11, 1.12, 2.7",
    facts: (version) => ({
      server: "InfluxDB",
      programs: ["influxd"],
      ...(version[0] === 1 && {
        ...volumeAt("/var/lib/influxdb"),
        user: isAtLeast(version, [1, 11]) ? 1500 : undefined,
      }),
      ...(version[0] === 2 && { ...volumeAt("/var/lib/influxdb2"), isSetByEntrypoint: true }),
      otherVariables: /^INFLUXDB?_\w+_(?:DIR|PATH)$/,
      otherArguments: /^--(?:bolt|engine)-path/,
      configuration: { paths: ["/etc/influxdb", "/etc/influxdb2"], key: /dir\s*=|(?:bolt|engine)-path/ },
      storedPasswords: ["DOCKER_INFLUXDB_INIT_PASSWORD", "DOCKER_INFLUXDB_INIT_ADMIN_TOKEN", "INFLUXDB_ADMIN_PASSWORD"],
      refuses: (old) => influxRefusal(old, version),
      upgradedBy: { variable: "DOCKER_INFLUXDB_INIT_MODE", value: "upgrade" },
    }),
  },
  {
    repositories: ["minio/minio"],
    source: "minio/minio: Dockerfile.release, dockerscripts/docker-entrypoint.sh",
    facts: () => ({
      server: "MinIO",
      programs: ["minio", "server"],
      volumes: ["/data"],
      movedBy: [{ flag: "server" }, { variable: "MINIO_VOLUMES" }],
    }),
  },
  {
    // The default directory is left out, since it follows the member's name and the release's working directory.
    repositories: ["coreos/etcd", "etcd-development/etcd"],
    source: "etcd-io/etcd: Dockerfile, server/etcdmain/etcd.go, server/storage/backend.go",
    facts: () => ({
      server: "etcd",
      programs: ["etcd"],
      movedBy: [{ flag: "--data-dir" }, { variable: "ETCD_DATA_DIR" }],
      otherArguments: /^--config-file/,
      secondServer: "locked-out",
    }),
  },
  {
    repositories: ["clickhouse/clickhouse-server", "clickhouse"],
    source: "ClickHouse/ClickHouse: docker/server, src/Common/StatusFile.cpp",
    facts: () => ({
      server: "ClickHouse",
      ...volumeAt("/var/lib/clickhouse"),
      otherArguments: /^--path/,
      configuration: { paths: ["/etc/clickhouse-server"], key: /<path\b|^\s*path:/m },
      secondServer: "locked-out",
    }),
  },
  {
    repositories: ["apache/kafka"],
    source: "apache/kafka: docker/jvm/Dockerfile, KafkaDockerWrapper.scala, LogManager.scala",
    facts: () => ({
      server: "Kafka",
      directory: "/tmp/kraft-combined-logs",
      directoryWithVariables: { prefix: "KAFKA_", directory: "/tmp/kafka-logs" },
      volumes: ["/var/lib/kafka/data"],
      movedBy: [{ variable: "KAFKA_LOG_DIRS" }, { variable: "KAFKA_LOG_DIR" }],
      configuration: { paths: ["/mnt/shared/config", "/etc/kafka/docker", "/opt/kafka/config"], key: /=/ },
      user: 1000,
      refusesLostAndFound: true,
      secondServer: "locked-out",
    }),
  },
  {
    repositories: ["cassandra"],
    source: "docker-library/cassandra: 5.0",
    facts: () => ({
      server: "Cassandra",
      programs: ["cassandra"],
      ...volumeAt("/var/lib/cassandra"),
      link: "/opt/cassandra/data",
      otherArguments: /storagedir/,
      configuration: { paths: ["/etc/cassandra"], key: /data_file_directories|storagedir/ },
    }),
  },
  {
    repositories: ["neo4j"],
    source: "neo4j/docker-neo4j: docker-image-src/5/coredb",
    facts: () => ({
      server: "Neo4j",
      programs: ["neo4j"],
      ...volumeAt("/data"),
      link: "/var/lib/neo4j/data",
      dropsTo: 7474,
      storedPasswords: ["NEO4J_AUTH"],
      otherVariables: /^NEO4J_\w+_directories_data$/,
      configuration: { paths: ["/conf", "/var/lib/neo4j/conf"], key: /directories\.data/ },
      secondServer: "locked-out",
    }),
  },
  {
    repositories: ["couchdb", "apache/couchdb"],
    source: "apache/couchdb-docker: 3.5.0",
    facts: () => ({
      server: "CouchDB",
      programs: ["couchdb"],
      ...volumeAt("/opt/couchdb/data"),
      configuration: { paths: ["/opt/couchdb/etc"], key: /database_dir/ },
    }),
  },
  {
    repositories: ["jenkins/jenkins"],
    source: "jenkinsci/docker: debian/Dockerfile, jenkins.sh",
    facts: () => ({
      server: "Jenkins",
      ...volumeAt("/var/jenkins_home"),
      movedBy: [{ variable: "JENKINS_HOME" }],
      user: 1000,
    }),
  },
  {
    repositories: ["gitea/gitea", "docker.gitea.com/gitea"],
    source: "go-gitea/gitea: Dockerfile, Dockerfile.rootless",
    facts: (_, tag) => ({
      server: "Gitea",
      // The tag decides the layout, so a digest or a placeholder in its place leaves that open.
      ...(tag.endsWith("rootless")
        ? { ...volumeAt("/var/lib/gitea"), movedBy: [{ variable: "GITEA_WORK_DIR" }], user: 1000 }
        : /^[\w.-]+$/.test(tag) && volumeAt("/data")),
      otherVariables: /^GITEA_(?:CUSTOM|APP_INI)$|^GITEA__\w+__(?:ROOT|PATH|APP_DATA_PATH)$/,
      configuration: { paths: ["/etc/gitea", "/data/gitea/conf"], key: /ROOT\s*=|PATH\s*=/ },
    }),
  },
  {
    repositories: ["vaultwarden/server", "dani-garcia/vaultwarden"],
    source: "dani-garcia/vaultwarden: docker/Dockerfile.debian, .env.template",
    facts: () => ({
      server: "Vaultwarden",
      ...volumeAt("/data"),
      workingDirectory: "/",
      movedBy: [{ variable: "DATA_FOLDER" }],
      otherVariables: /^(?:DATABASE_URL|ENV_FILE)$/,
      configuration: { paths: ["/.env"], key: /DATA_FOLDER|DATABASE_URL/ },
    }),
  },
  {
    repositories: ["n8nio/n8n", "n8n-io/n8n"],
    source: "n8n-io/n8n: docker/images/n8n/Dockerfile; the manual's Specify user folder path",
    facts: (version) => ({
      server: "n8n",
      programs: ["n8n", "start"],
      ...(!isBefore(version, [1]) && { directory: "/home/node/.n8n", isInHome: true, user: 1000 }),
      movedBy: [{ variable: "N8N_USER_FOLDER", below: ".n8n" }],
      otherVariables: /^(?:DB_TYPE|HOME)$/,
      storedPasswords: ["N8N_ENCRYPTION_KEY"],
    }),
  },
];

export const LEADING_VERSION = /^v?(\d{1,2}(?:\.\d+){0,2})(?![\da-f])/;

const lastPartOf = (name: string) => name.slice(name.lastIndexOf("/") + 1);

export const KNOWN_REPOSITORIES = IMAGES.flatMap(({ repositories }) => repositories);

/** Rules out nearly every image with one lookup. */
const LAST_PARTS = new Set(KNOWN_REPOSITORIES.map(lastPartOf));

function knownImage(name: string, tag: string): ServerImage | undefined {
  if (!LAST_PARTS.has(lastPartOf(name))) return undefined;
  const row = IMAGES.find(({ repositories }) => repositories.some((repository) => isRepository(name, repository)));
  const version = (row?.versionIn ?? LEADING_VERSION).exec(tag)?.[1]?.split(".").map(Number) ?? [];
  return row && { ...row.facts(version, tag), version };
}

/** What a team says of an image of its own. */
export interface OwnImage {
  readonly name: string;
  readonly like?: string;
  readonly dataDirectory?: string;
  readonly singleWriter?: boolean;
}

export function serverImageOf(text: string, ownImages: readonly OwnImage[] = []): ServerImage | undefined {
  const { name, tag } = parseImage(text);
  const own = ownImages.find((one) => isRepository(name, one.name));
  if (!own) return knownImage(name, tag);
  const like = parseImage(own.like ?? "");
  const image = knownImage(like.name, like.tag || tag) ?? { server: lastPartOf(own.name), version: [] };
  return {
    ...image,
    ...(own.dataDirectory && {
      directory: own.dataDirectory,
      directoryWithArguments: undefined,
      directoryWithVariables: undefined,
    }),
    ...(own.singleWriter !== undefined && {
      secondServer: own.singleWriter ? (image.secondServer ?? "unsafe") : undefined,
    }),
  };
}

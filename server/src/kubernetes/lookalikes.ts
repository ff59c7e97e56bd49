import { isInside, type Container } from "./container";
import { parseImage } from "./image-reference";

/** What gives away a single-writer server in an image that is not known. It withholds fixes, and raises no finding. */
interface Lookalike {
  readonly server: string;
  /** Matches a word of the last part of its repository, such as `postgresql` in `bitnami/postgresql-repmgr`. */
  readonly word: RegExp;
  /** Where its images usually keep their data. */
  readonly directories?: readonly string[];
  /** Variables that only the server is given. */
  readonly variables?: readonly string[];
}

const LOOKALIKES: readonly Lookalike[] = [
  {
    server: "PostgreSQL",
    word: /^(postgres(ql)?|pgsql|postgis|pgvecto(r|rs)?|vectorchord|timescale(db)?|spilo|patroni|citus|paradedb)$/,
    directories: ["/var/lib/postgresql", "/var/lib/pgsql", "/bitnami/postgresql", "/pgdata"],
    variables: ["PGDATA", "POSTGRES_INITDB_ARGS"],
  },
  { server: "MariaDB", word: /^mariadb$/, directories: ["/bitnami/mariadb"], variables: ["MARIADB_ROOT_PASSWORD"] },
  { server: "MongoDB", word: /^mongo(db)?$/, directories: ["/bitnami/mongodb", "/var/lib/mongo", "/var/lib/mongodb"] },
  {
    server: "MySQL",
    word: /^(mysql|percona)$/,
    directories: ["/var/lib/mysql", "/bitnami/mysql"],
    variables: ["MYSQL_ROOT_PASSWORD"],
  },
  { server: "SQL Server", word: /^mssql$/, directories: ["/var/opt/mssql"] },
  { server: "Oracle Database", word: /^oracledb$/, directories: ["/opt/oracle/oradata"] },
  { server: "CockroachDB", word: /^cockroach(db)?$/, directories: ["/cockroach/cockroach-data"] },
  { server: "Elasticsearch", word: /^elasticsearch$/, directories: ["/usr/share/elasticsearch/data"] },
  { server: "OpenSearch", word: /^opensearch$/, directories: ["/usr/share/opensearch/data"] },
  { server: "ClickHouse", word: /^clickhouse$/, directories: ["/var/lib/clickhouse"] },
  { server: "Prometheus", word: /^prometheus$/, directories: ["/prometheus"] },
  { server: "etcd", word: /^etcd$/, directories: ["/var/lib/etcd"], variables: ["ETCD_DATA_DIR"] },
  { server: "Kafka", word: /^kafka$/, directories: ["/var/lib/kafka"], variables: ["KAFKA_LOG_DIRS"] },
  { server: "Neo4j", word: /^neo4j$/ },
  { server: "Jenkins", word: /^jenkins$/, directories: ["/var/jenkins_home"] },
  { server: "Gitea", word: /^(gitea|forgejo)$/, directories: ["/var/lib/gitea"] },
];

/** A word that names a program which runs beside a server. */
const COMPANION = /^(exporter|operator|backups?|client|cli|admin|ui|express|dashboards|proxy|router|agent|runner)$/;

/** The name of the server that a container seems to run. */
export function lookalikeOf({ image, mounts, written }: Container): string | undefined {
  const repository = parseImage(image?.text ?? "").name.toLowerCase();
  // `mcr.microsoft.com/mssql/server` has its name one part earlier.
  const words = (
    repository
      .replace(/\/server$/, "")
      .split("/")
      .at(-1) ?? ""
  ).split(/[^a-z\d]+/);
  if (words.some((word) => COMPANION.test(word))) return undefined;
  const unversioned = words.map((word) => word.replace(/\d+$/, ""));
  const names = (written.get("env")?.items ?? []).map((entry) => entry.get("name")?.text);
  const writable = mounts.flatMap(({ path, isReadOnly }) => (isReadOnly ? [] : (path ?? [])));
  return LOOKALIKES.find(
    ({ word, directories = [], variables = [] }) =>
      unversioned.some((one) => word.test(one)) ||
      directories.some((directory) => writable.some((path) => isInside(directory, path))) ||
      variables.some((variable) => names.includes(variable)),
  )?.server;
}

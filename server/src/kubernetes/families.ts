import { parseImage } from "./image-reference";
import { LEADING_VERSION, PG_IN_TAG } from "./images";
import type { ServerImage, Version } from "./server-image";
import { elasticsearchRefusal, mongoRefusal, mysqlRefusal, postgresRefusal, rabbitRefusal } from "./upgrades";

/** A server whose data has one format, whoever built the image. */
interface Family {
  readonly server: string;
  /** The last part of a repository's name. */
  readonly name: RegExp;
  /** A tag that starts with a lower number counts the image's own releases. */
  readonly lowestMajor: number;
  /** The paths at which its builds have their volume. */
  readonly mountPath: RegExp;
  readonly refusal: (from: Version, to: Version) => string | undefined;
}

const FAMILIES: readonly Family[] = [
  {
    server: "PostgreSQL",
    name: /^(?:postgres(?:ql)?(?:-repmgr)?|postgis|pgvecto(?:r|-rs)|vchord-postgres|percona-distribution-postgresql)$/,
    lowestMajor: 9,
    mountPath: /postgres|pgsql|pgdata/,
    refusal: postgresRefusal,
  },
  {
    server: "MySQL",
    name: /^(?:mysql(?:-server)?|percona(?:-server)?)$/,
    lowestMajor: 5,
    mountPath: /mysql/,
    refusal: mysqlRefusal,
  },
  {
    server: "MongoDB",
    name: /^(?:mongo|mongodb(?:-sharded|-community-server|-enterprise-server)?|percona-server-mongodb)$/,
    lowestMajor: 3,
    mountPath: /mongo|^\/data\/db/,
    refusal: mongoRefusal,
  },
  { server: "RabbitMQ", name: /^rabbitmq$/, lowestMajor: 3, mountPath: /rabbitmq/, refusal: rabbitRefusal },
  {
    server: "Elasticsearch",
    name: /^elasticsearch(?:-oss)?$/,
    lowestMajor: 5,
    mountPath: /elasticsearch/,
    refusal: elasticsearchRefusal,
  },
];

/** All that an image's name and tag say: the server, and which data it opens. Where that lies in its volume is not known. */
export function familyImageOf(text: string): { image: ServerImage; mountPath: RegExp } | undefined {
  const { name, tag } = parseImage(text);
  const family = FAMILIES.find((one) => one.name.test(name.slice(name.lastIndexOf("/") + 1)));
  const version = (PG_IN_TAG.exec(tag) ?? LEADING_VERSION.exec(tag))?.[1]?.split(".").map(Number) ?? [];
  if (!family || (version[0] ?? 0) < family.lowestMajor) return undefined;
  const { server, mountPath, refusal } = family;
  return { image: { server, version, refuses: (old) => refusal(old, version) }, mountPath };
}

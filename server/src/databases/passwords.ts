import { join } from "node:path/posix";
import type { Value } from "../source/value";
import { isInside } from "../kubernetes/container";
import type { Graph } from "../graph/graph";
import { entriesOf } from "./environment";
import type { Server } from "./servers";

/** A password that a server stores on its volume at its first start. */
export interface StoredPassword {
  readonly variable: string;
  /** Where the container asks for it. */
  readonly usedAt: Value;
  /** Its text is never shown. */
  readonly value: Value;
  readonly secret?: { readonly name: string; readonly key: string };
}

export function storedPasswordsOf(graph: Graph, server: Server): StoredPassword[] {
  const { image, environment } = server;
  const update = image.updatesPasswordsWith && environment.get(image.updatesPasswordsWith);
  if (update && !/^(?:no|false)$/.test(update.text ?? "")) return [];
  return (image.storedPasswords ?? []).flatMap((variable): StoredPassword | StoredPassword[] => {
    const direct = environment.get(variable);
    const file = environment.get(`${variable}_FILE`);
    const usedAt = (direct ?? file)?.entry ?? (direct ?? file)?.at;
    if (!usedAt) return [];
    const sources = direct ? [direct.secret ?? []].flat() : secretsAt(server, file?.text ?? "");
    if (direct && sources.length === 0) return { variable, usedAt, value: direct.at };
    return sources.flatMap(({ name, key }) => {
      const value = entriesOf(graph, server.container.workload, "Secret", name)?.get(key);
      return value ? { variable, usedAt, value, secret: { name: name?.text ?? "", key } } : [];
    });
  });
}

/** The entries of Secrets that the container may have as this file. */
function secretsAt({ container }: Server, path: string): { name: Value | undefined; key: string }[] {
  return container.mounts.flatMap((mount) => {
    const place = mount.path && isInside(mount.path, path) ? mount.placeOf(path) : undefined;
    const volume = container.workload.volumes.find(({ name }) => name === mount.volumeName)?.written;
    const projected = (volume?.get("projected", "sources")?.items ?? []).map((source) => source.get("secret"));
    return [volume?.get("secret"), ...projected].flatMap((secret) => {
      if (!secret || !place) return [];
      const item = secret.get("items")?.items.find((one) => join("/", one.get("path")?.text ?? "") === place);
      return { name: secret.get("secretName") ?? secret.get("name"), key: item?.get("key")?.text ?? place.slice(1) };
    });
  });
}

import { join } from "node:path/posix";
import type { Value } from "../source/value";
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
  return (image.storedPasswords ?? []).flatMap((variable) => {
    const direct = environment.get(variable);
    const file = environment.get(`${variable}_FILE`);
    const usedAt = (direct ?? file)?.entry ?? (direct ?? file)?.at;
    const source = direct ? direct.secret : file?.text === undefined ? undefined : secretAt(server, file.text);
    const value = source
      ? entriesOf(graph, server.container.workload, "Secret", source.name)?.get(source.key)
      : direct?.at;
    const secret = source && { name: source.name?.text ?? "", key: source.key };
    return usedAt && value ? { variable, usedAt, value, secret } : [];
  });
}

/** The entry of a Secret that the container has as this file. */
function secretAt({ container }: Server, path: string): { name: Value | undefined; key: string } | undefined {
  for (const mount of container.mounts) {
    const volume = container.workload.volumes.find(({ name }) => name === mount.volumeName)?.written;
    const place = path.startsWith(mount.path ?? "\0") ? mount.placeOf(path) : undefined;
    const projected = (volume?.get("projected", "sources")?.items ?? []).map((source) => source.get("secret"));
    const [secret, rival] = [volume?.get("secret"), ...projected].filter((one) => one !== undefined);
    if (!secret || rival || place === undefined) continue;
    const item = secret.get("items")?.items.find((one) => join("/", one.get("path")?.text ?? "") === place);
    return { name: secret.get("secretName") ?? secret.get("name"), key: item?.get("key")?.text ?? place.slice(1) };
  }
  return undefined;
}

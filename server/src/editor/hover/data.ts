import type { Value } from "../../source/value";
import { listed } from "../../source/wording";
import type { Graph } from "../../graph/graph";
import {
  claimMountsOf,
  followsPodName,
  unprivilegedUserOf,
  versionedName,
  type Data,
  type Server,
} from "../../databases/servers";
import { secondServerOf } from "../../databases/writers";
import type { Card } from "./card";

const SECOND_SERVER = {
  corrupts: "No. Both write, which corrupts the data.",
  "locked-out": "No. The second cannot take the lock.",
  unsafe: "No. It must have one writer.",
};

/** The image, the setting that moves its data, and the mounts that hold the data or may be meant to. */
export function valuesAbout(graph: Graph, { container, imageValue, likelyData: data }: Server): (Value | undefined)[] {
  const mounts = data && data.on !== "container" ? [data] : claimMountsOf(graph, container);
  return [
    imageValue,
    data?.setting?.at,
    ...mounts.flatMap(({ mount }) => [mount.pathValue, mount.written.get("subPath")]),
  ];
}

/** Where a known image's data goes, and what holds it. */
export function dataCard(server: Server): Card {
  const { image, likelyData: data } = server;
  const secondServer = secondServerOf(server);
  return {
    title: versionedName(image),
    summary: data ? `keeps its data in ${data.path}` : "the manifests do not show where it keeps its data",
    facts: {
      "Set by": data && (data.setting?.name ?? "the image"),
      "On a claim?": data && holderOf(server, data),
      "Not certain": data?.doubt && "A variable, an argument or a file that cannot be read could move the directory.",
      "Can two pods share it?": secondServer && SECOND_SERVER[secondServer],
      "Runs as": unprivilegedUserOf(server)?.toString(),
    },
  };
}

function holderOf(server: Server, data: Data): string {
  if (data.on === "other-volume")
    return `No claim of its own holds it: it is on volume "${data.mount.volumeName ?? ""}".`;
  if (data.on === "container") {
    const below = server.container.mounts.filter(({ path }) => path?.startsWith(`${data.path}/`));
    const rest = below.length > 0 ? `Apart from ${listed(below.map(({ path = "" }) => path))}, it` : "It";
    return `No. ${rest} is lost when the container restarts.`;
  }
  const where =
    data.place === undefined ? "in a folder" : data.place === "/" ? "at the top" : `in "${data.place.slice(1)}"`;
  const caveat = followsPodName(server) ? " Each new pod starts in a new folder there, named after its host." : "";
  return `Yes, ${where} of ${data.title}.${caveat}`;
}

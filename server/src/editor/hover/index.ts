import { headSpan, type Origin } from "../../source/origin";
import type { Span } from "../../source/text";
import type { Value } from "../../source/value";
import { listed } from "../../source/wording";
import { immutableFieldsOf } from "../../kubernetes/immutability";
import type { KubeObject } from "../../kubernetes/object";
import { Claim, StorageClass, Volume } from "../../kubernetes/storage";
import { Workload } from "../../kubernetes/workload";
import { groupBy } from "../../source/collections";
import type { Explorer } from "../../graph/explorer";
import { serversOf } from "../../databases/servers";
import type { Declaration, Link } from "../links";
import { objectsFrom, writerAt, type Cursor } from "../locate";
import { markdownLink, markdownText } from "../markdown";
import { foreignReferencesAt, linksAt } from "../navigation";
import { dotted } from "../summary";
import type { Card } from "./card";
import { dataCard, valuesAbout } from "./data";
import { termCard } from "./placement";
import { scalingCard } from "./scaling";
import { claimCard, classCard, volumeCard } from "./storage";

/** A field that has something to say. */
interface Topic {
  readonly at: Value | undefined;
  readonly cards: () => Card[];
  /** It speaks on its first line only, and leaves the fields inside it alone. */
  readonly isHeadOnly?: boolean;
}

const MOST_CARDS = 3;

/** Without `addressOf`, nothing is a link. */
export function hoverAt(
  graph: Explorer,
  cursor: Cursor,
  addressOf?: (span: Span) => string,
): { span: Span; markdown: string } | undefined {
  const { revision } = graph;
  const originOf = ({ at, isHeadOnly }: Topic): Origin | undefined => {
    const origin = at && writerAt(revision, at, cursor);
    return origin && (!isHeadOnly || cursor.offset <= headSpan(origin).end) ? origin : undefined;
  };
  const links = linksAt(graph, cursor);
  const objects = new Set([...objectsFrom(revision, cursor.path), ...links.map(({ holder }) => holder)]);
  const saidOf = (topic: Topic, { site }: KubeObject) => {
    const origin = originOf(topic);
    return origin ? topic.cards().map((card) => ({ origin, card, build: site.build?.label })) : [];
  };
  const foreign = links.length > 0 ? [] : foreignReferencesAt(graph, cursor);
  const said = [
    ...[...objects].flatMap((object) => {
      const own = links.filter(({ holder }) => holder === object);
      return topicsOf(graph, object, own).flatMap((topic) => saidOf(topic, object));
    }),
    ...foreign.flatMap(({ at, follow }) =>
      follow(graph).flatMap(({ object }) => saidOf({ at, cards: () => storageCards(graph, object) }, object)),
    ),
  ];
  const [first] = said;
  if (!first) return undefined;
  const buildCount = new Set(said.map(({ build }) => build)).size;
  const sections = Array.from(groupBy(said, ({ card }) => render(card, [], addressOf)).values(), (alike) => {
    const builds = new Set(alike.flatMap(({ build }) => build ?? []));
    return render(alike[0].card, builds.size < buildCount ? [...builds] : [], addressOf);
  });
  const more = sections.length > MOST_CARDS ? [`… and ${sections.length - MOST_CARDS} more.`] : [];
  const { document, keyStart, end } = first.origin;
  return {
    span: { source: document.source, start: keyStart, end },
    markdown: [...sections.slice(0, MOST_CARDS), ...more].join("\n\n---\n\n"),
  };
}

function storageCards(graph: Explorer, target: KubeObject, reader?: Workload): Card[] {
  if (target instanceof Claim) return [claimCard(graph, target, reader)];
  if (target instanceof Volume) return [volumeCard(target)];
  return target instanceof StorageClass ? [classCard(graph, target)] : [];
}

function topicsOf(graph: Explorer, object: KubeObject, links: readonly Link[]): Topic[] {
  const reader = object instanceof Workload ? object : undefined;
  const cardsOf = (target: KubeObject) => storageCards(graph, target, reader);
  const cardsFor = ({ object: target, at }: Declaration) =>
    target instanceof Workload
      ? target.claimTemplates.filter(({ nameValue }) => nameValue === at).flatMap(cardsOf)
      : cardsOf(target);
  const ofWorkload = (workload: Workload): Topic[] => [
    ...["replicas", "strategy", "updateStrategy"].map((key) => ({
      at: workload.spec(key),
      cards: () => [scalingCard(graph, workload)],
    })),
    ...serversOf(graph, workload).flatMap((server) =>
      valuesAbout(graph, server).map((at) => ({ at, cards: () => [dataCard(server)] })),
    ),
    ...workload.terms.map((term) => ({ at: term.item, cards: () => [termCard(graph, workload, term)] })),
    ...workload.claimTemplates.map((template) => ({ at: template.nameValue, cards: () => cardsOf(template) })),
    {
      at: workload.spec("volumeClaimTemplates"),
      isHeadOnly: true,
      cards: () => workload.claimTemplates.flatMap(cardsOf),
    },
  ];
  return [
    { at: object.nameValue, cards: () => cardsOf(object) },
    ...links.map(({ at, follow }) => ({ at, cards: () => follow(graph).flatMap(cardsFor) })),
    ...(reader ? ofWorkload(reader) : []),
    ...immutableFieldsOf(object).map(({ path, canBeAdded }) => ({
      at: object.value.get(...path),
      isHeadOnly: true,
      cards: () => [
        {
          title: "Immutable",
          summary: `the API server refuses a change to ${path.at(-1) ?? ""} ${canBeAdded ? "once it is set" : `once the ${object.kind} exists`}`,
        },
      ],
    })),
  ];
}

function render(card: Card, builds: readonly string[], addressOf?: (span: Span) => string): string {
  const { title, summary = "", link, facts = {} } = card;
  const where = builds.length > 0 ? ` in ${markdownText(listed(builds))}` : "";
  const heading = dotted(
    `**${markdownText(title)}**${where}`,
    markdownText(summary),
    link && markdownLink(link.text, addressOf?.(link.to)),
  );
  const lines = Object.entries(facts).flatMap(([label, text]) =>
    text ? [`- **${markdownText(label)}${label.endsWith("?") ? "" : ":"}** ${markdownText(text.trim())}`] : [],
  );
  return [heading, lines.join("\n")].join("\n\n").trim();
}

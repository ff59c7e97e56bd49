import fc from "fast-check";
import { Document, visit } from "yaml";
import * as k from "../../support/objects";

/** `PROPERTY_RUNS=20` runs each property twenty times as long, from another seed. */
export function runs(count) {
  const factor = Number(process.env.PROPERTY_RUNS ?? 1);
  return { seed: factor, numRuns: count * factor };
}

const pick = fc.constantFrom;
const maybe = (...choices) => pick(undefined, ...choices);

// Few names, so that objects often refer to and rival one another.
const [name, claimName, className] = [
  pick("web", "api"),
  pick("data", "date", "data-web-0"),
  maybe("", "fast", "fasr", "local-path"),
];

const placement = pick(
  ...[{}, {}, k.onHost("a"), { nodeName: "b" }, k.spread(k.app("web")), k.near(k.appIs("NotIn", "api"))],
  ...["web", "api"].flatMap((app) => [k.near(k.app(app)), k.apartFrom(k.app(app))]),
);

const options = fc.record({ claims: fc.uniqueArray(claimName, { maxLength: 2 }), pod: placement });
const claimSpec = fc.record({
  mode: maybe("ReadWriteMany", "ReadWriteOncePod"),
  storageClassName: className,
  size: maybe("2Gi"),
  volumeName: maybe(undefined, "disk"),
});
const volumeSpec = fc.tuple(
  pick(k.NFS, k.onNode("a"), k.csi(k.EBS), { hostPath: { path: "/d" } }),
  className,
  maybe({ name: "data" }),
);
const count = pick(0, 1, 2, 3);

const workload = fc.oneof(
  fc
    .tuple(name, options, count, pick({}, k.RECREATE))
    .map(([n, o, replicas, s]) => k.deployment(n, { ...o, replicas, ...s })),
  fc
    .tuple(name, options, count, claimSpec)
    .map(([n, o, replicas, data]) => k.templated(n, { data }, { ...o, replicas })),
  fc.tuple(pick(k.cronJob, k.job, k.daemonSet), name, options).map(([make, n, o]) => make(n, o)),
);

export const manifest = fc
  .tuple(
    fc.oneof(
      { weight: 4, arbitrary: workload },
      { weight: 3, arbitrary: fc.tuple(claimName, claimSpec).map(([n, spec]) => k.claim(n, spec)) },
      volumeSpec.map(([source, storageClassName, claimRef]) =>
        k.volume("disk", { ...source, storageClassName, claimRef }),
      ),
      fc
        .tuple(pick(k.EBS, "nfs.csi.k8s.io", undefined), pick("Immediate", undefined), fc.boolean())
        .map(([provisioner, mode, isDefault]) =>
          (isDefault ? k.defaultClass : (same) => same)(k.storageClass("fast", provisioner, mode)),
        ),
      fc.tuple(name, pick(1, 4)).map(([n, maxReplicas]) => k.hpa(n, { maxReplicas })),
      fc.tuple(name, name, pick(1, 2)).map(([n, app, minAvailable]) => k.budget(n, { app }, { minAvailable })),
    ),
    maybe(undefined, "a", "b"),
  )
  .map(([object, namespace]) => JSON.parse(JSON.stringify(k.inNamespace(namespace, object))));

/** A way to write objects down: its layout, quoting, comments and line ends. */
export const formatting = fc
  .record({
    indent: pick(2, 3, 4),
    indentSeq: fc.boolean(),
    defaultStringType: pick("PLAIN", "QUOTE_SINGLE", "QUOTE_DOUBLE"),
    flowFrom: pick(1, 4, 7, 10, Infinity, Infinity),
    lineWidth: pick(0, 60),
    flowCollectionPadding: fc.boolean(),
    commentEvery: pick(2, 5, Infinity),
    eol: pick("\n", "\r\n"),
    endsLine: fc.boolean(),
    isJson: pick(false, false, false, true),
  })
  .map((style) => Object.assign((objects) => write(objects, style), { toString: () => JSON.stringify(style) }));

function write(objects, { flowFrom, commentEvery, eol, endsLine, isJson, ...style }) {
  let nodes = 0;
  const asYaml = (object) => {
    const document = new Document(object, { aliasDuplicateObjects: false });
    visit(document, {
      Collection: (_, node, path) => void (node.flow = path.length >= flowFrom),
      Pair(_, { key, value }, path) {
        if (path.length > flowFrom || ++nodes % commentEvery !== 0) return;
        if (nodes % 4 < 2 || value.items) key.commentBefore = ` above ${nodes} é`;
        else value.comment = ` beside ${nodes}`;
      },
    });
    return document.toString({ ...style, defaultKeyType: "PLAIN" });
  };
  const list = { apiVersion: "v1", kind: "List", items: objects };
  const text = isJson ? `${JSON.stringify(list, undefined, style.indent)}\n` : objects.map(asYaml).join("---\n");
  return (endsLine ? text : text.trimEnd()).replaceAll("\n", eol);
}

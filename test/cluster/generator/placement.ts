import { HOSTNAME, ZONE } from "../harness/drivers";
import type { App } from "./app";
import type { Dice } from "./dice";
import { TAINT } from "./platform";
import { misspelt } from "./storage";

const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";

export const appIs = (operator: string, ...values: string[]) => ({
  matchExpressions: [{ key: "app", operator, values }],
});

export const required = (labelSelector: object, fields = {}) => ({
  [REQUIRED]: [{ topologyKey: HOSTNAME, labelSelector, ...fields }],
});

/** The fields of a pod that say where it may run. `peers` are the app's earlier workloads. */
export function drawPlacement(dice: Dice, app: App, kind: string, name: string, peers: readonly string[]) {
  const { nodes, hasSnapshot } = app.platform;
  const own = { matchLabels: { app: name } };
  const peer = { matchLabels: { app: dice.pick(peers) } };
  const ifPeer = (weight: number) => (peers.length > 0 ? weight : 0);
  const ifSnapshot = (weight: number) => (hasSnapshot ? weight : 0);
  const perRevision = kind === "Deployment" ? { matchLabelKeys: ["pod-template-hash"] } : {};
  const choose = (choices, weights) => choices[dice.weighted(weights)];
  const terms = {
    self: required(own),
    revision: required(own, perRevision),
    zone: required(own, { topologyKey: ZONE }),
    peer: required(peer),
    misspelt: required({ matchLabels: { app: misspelt(name) } }),
    preferred: {
      preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm: required(own)[REQUIRED][0] }],
    },
  };
  const tie = app.isGroup && peers.length > 0 ? dice.weighted({ follows: 4, avoids: 4, both: 1, none: 1 }) : "none";
  const podAffinity = app.keepsTogether
    ? required({ matchLabels: { "app.kubernetes.io/part-of": app.name } })
    : tie === "follows" || tie === "both"
      ? terms.peer
      : choose(terms, {
          none: 70,
          self: 10,
          revision: 2,
          zone: ifSnapshot(2),
          peer: ifPeer(18),
          misspelt: 2,
          preferred: 3,
        });
  const rivals = {
    one: required({ matchLabels: { app: app.isGroup && dice.pick(peers) } }),
    all: required(appIs("In", name, ...peers)),
  };
  const podAntiAffinity =
    tie === "avoids" || tie === "both"
      ? choose(rivals, { one: 2, all: 1 })
      : choose(terms, {
          none: 70,
          self: 14,
          revision: 2,
          zone: ifSnapshot(3),
          peer: ifPeer(5),
          preferred: 4,
        });

  const spread = (fields = {}) => [
    { maxSkew: 1, topologyKey: HOSTNAME, whenUnsatisfiable: "DoNotSchedule", labelSelector: own, ...fields },
  ];
  const spreads = {
    hard: spread(),
    loose: spread({ maxSkew: 2 }),
    zone: spread({ topologyKey: ZONE }),
    honouring: spread({ nodeTaintsPolicy: "Honor" }),
    soft: spread({ whenUnsatisfiable: "ScheduleAnyway" }),
  };

  const { name: nodeName, labels } = dice.pick(nodes);
  const zoneTerm = { matchExpressions: [{ key: ZONE, operator: "In", values: [labels[ZONE]] }] };
  const limit = dice.weighted({ none: 78, name: 4, host: 5, pool: ifSnapshot(9), zone: ifSnapshot(4) });
  const nodeSelector = { host: { [HOSTNAME]: nodeName }, pool: { pool: labels.pool } }[limit];
  const nodeAffinity = limit === "zone" ? { [REQUIRED]: { nodeSelectorTerms: [zoneTerm] } } : undefined;
  const wantsTainted = nodeSelector !== undefined && labels.pool === "batch";
  return {
    nodeName: limit === "name" ? nodeName : undefined,
    nodeSelector,
    affinity: (podAffinity ?? podAntiAffinity ?? nodeAffinity) && { podAffinity, podAntiAffinity, nodeAffinity },
    topologySpreadConstraints: choose(spreads, {
      none: 80,
      hard: 7,
      loose: 2,
      zone: ifSnapshot(4),
      honouring: 2,
      soft: 3,
    }),
    tolerations: choose(
      { exact: [TAINT], any: [{ operator: "Exists" }], other: [{ ...TAINT, value: "gpu" }] },
      { none: 16, exact: wantsTainted ? 30 : 2, any: 1, other: 2 },
    ),
  };
}

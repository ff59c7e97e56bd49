import { expect, test } from "vitest";
import { compare } from "../cluster/generator/compare";
import { generateScenario } from "../cluster/generator/generate";
import { Relations } from "../cluster/generator/relations";
import { claim, podSpec, workload } from "../cluster/manifests";

test("a seed always gives the same files, and no two give the same", () => {
  const generate = () => Array.from({ length: 20 }, (_, seed) => JSON.stringify(generateScenario(seed)));
  expect(generate()).toEqual(generate());
  expect(new Set(generate().map((text) => text.replace(/"seed":\d+/, ""))).size).toBe(20);
});

const [WEB, RIVAL, DATA] = ["shop/Deployment/web", "blog/Deployment/web", "shop/PersistentVolumeClaim/data"];
const inNamespace = (namespace, object) => ({ ...object, metadata: { ...object.metadata, namespace } });
const relations = new Relations(
  ["shop", "blog"].flatMap((namespace) =>
    [claim("data"), workload("Deployment", "web", podSpec(["data"]))].map((one) => inNamespace(namespace, one)),
  ),
);

const observed = (stage, reason?, ...furtherReasons) => ({
  stage,
  refused: [],
  failedCreates: [],
  claims: [{ id: DATA }],
  pods: [{ owner: WEB, reason, furtherReasons, claims: [DATA], unattached: [DATA] }],
});
const RAN = [observed("start")];
const STUCK = [observed("start", "Multi-Attach error")];
const UNSCHEDULED = [observed("start", "2 node(s) didn't match pod anti-affinity rules")];
const TWICE = [observed("start", "Multi-Attach error", 'FailedMount: claim "data" is not bound')];
const STALLED = [...RAN, observed("rollout", "Multi-Attach error")];

const START = { severity: "warning", object: WEB, others: [], faults: ["multi-attach"], isInRollout: false };
const ROLLOUT = { ...START, isInRollout: true };

test.each([
  ["the same object and cause", START, [STUCK], ["named"], "true"],
  ["a namesake in another namespace", { ...START, object: RIVAL }, [STUCK], ["missed"], "false"],
  ["another cause, which comes later", { ...START, faults: ["anti-affinity"] }, [STUCK], ["missed"], "false"],
  ["another cause, which comes first", START, [UNSCHEDULED], ["missed"], "untried"],
  ["a pod's second obstacle", { ...START, faults: ["no-consumer"] }, [TWICE], ["missed", "named"], "true"],
  [
    "a second obstacle, which excuses nothing",
    { ...START, faults: ["anti-affinity"] },
    [TWICE],
    ["missed", "missed"],
    "false",
  ],
  ["a rollout that is never reached", ROLLOUT, [STUCK], ["missed"], "untried"],
  ["a rollout that stalls", ROLLOUT, [STALLED], ["named"], "true"],
  ["pods that run until a rollout", START, [STALLED], ["named"], "false"],
  ["no failure", START, [RAN], [], "false"],
  ["a warning that a second run confirms", START, [RAN, STUCK], [], "true"],
  ["an error that only a second run confirms", { ...START, severity: "error" }, [RAN, STUCK], [], "false"],
  ["an info", { ...START, severity: "info" }, [STUCK], ["info"], "true"],
  ["an info that does not come true", { ...START, severity: "info" }, [RAN], [], "false"],
  ["another object that it names", { ...START, object: RIVAL, others: [WEB] }, [STUCK], ["named"], "true"],
])("the comparison: %s", (_, prediction, runs, namings, truth) => {
  const { failures, predictions } = compare([prediction], runs, relations);
  expect(failures.map(({ verdict }) => verdict)).toEqual(namings);
  expect(predictions[0].verdict).toBe(truth);
});

test("under Recreate, pods that are stuck after a rollout confirm what is said of running pods", () => {
  const web = workload("Deployment", "web", podSpec(["data"]), { strategy: { type: "Recreate" } });
  const recreating = new Relations([claim("data"), web].map((one) => inNamespace("shop", one)));
  expect(compare([START], [STALLED], recreating).predictions[0].verdict).toBe("true");
});

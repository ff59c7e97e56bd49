import { Sequence } from "../../source/value";
import { serverImageOf } from "../../kubernetes/images";
import { WORKLOAD_KINDS } from "../../kubernetes/kinds";
import type { KubeObject } from "../../kubernetes/object";
import { mentionsStorage } from "../../kubernetes/storage-words";
import { isKustomizationPath } from "../../files/paths";
import { editedValuesIn, type EditedValue } from "../causes/edited-values";
import type { Comparison } from "../matching/comparison";
import { sourceFileOf } from "../matching/replacements";
import { placeAt, type Gap } from "./gap";

const LISTS_ONLY = ["resources", "bases", "images", "configMapGenerator", "secretGenerator", "generatorOptions"];
const OF_DATA = /^(volumes|volumeMounts|volumeDevices|volumeClaimTemplates|ordinals|persistentVolumeClaim\w+)$/;
const WITHOUT_DATA = /^(Service\w*|Ingress\w*|\w+Route|ConfigMap|\w*Secret|\w*Role\w*|\w+Quota|LimitRange|\w+Policy)$/;

/** A step that cannot be worked out leaves objects unknown. Their files are still compared, as they are written. */
export function gapsInObscuredObjects(comparison: Comparison): Gap[] {
  const { before, partners } = comparison.units;
  return before.flatMap((old) => {
    const unit = partners.get(old);
    const step = old.build?.output.skipped.find(({ cause }) => cause !== "chart-not-fetched");
    const obscured = old.objects.filter((one) => one.spec()?.isUnknown && mayBearOnData(one));
    if (unit?.build?.role !== "manifests" || !step || obscured.length === 0) return [];
    const clear = old.objects.filter((one) => !one.spec()?.isUnknown).map(sourceFileOf);
    const isHidden = (path: string) => !clear.includes(path) || obscured.some((one) => sourceFileOf(one) === path);
    return [...unit.build.files.keys()].filter(isHidden).flatMap((path): Gap | [] => {
      const edit = editedValuesIn(comparison, path).find((one) => bearsOnStorage(path, one));
      const value = edit?.after ?? edit?.before;
      if (!edit || !value) return [];
      return {
        ...placeAt(comparison, value.origin),
        cause: "not-evaluated",
        reason: `${edit.path.join(".")} changes in a build that cannot be worked out, since ${step.reason}`,
        remedy: `Fix that step in ${comparison.after.label(step.file)} first, in a change of its own, or compare the two builds by hand.`,
        unit,
      };
    });
  });
}

const mayBearOnData = ({ kind }: KubeObject) => !WITHOUT_DATA.test(kind) && kind !== "PodDisruptionBudget";

function bearsOnStorage(file: string, { path, committed, before, after }: EditedValue): boolean {
  if (isKustomizationPath(file)) return !LISTS_ONLY.includes(String(path[0]));
  const kind = committed.get("kind")?.text;
  // A JSON patch is a list. Any other text without a kind is an app's own configuration.
  if (kind === undefined)
    return committed instanceof Sequence && mentionsStorage(JSON.stringify([before, after, committed]));
  if (!WORKLOAD_KINDS.some((one) => one === kind))
    return !WITHOUT_DATA.test(kind) && mentionsStorage(JSON.stringify(committed));
  if (!mentionsStorage(JSON.stringify(committed))) return false;
  const isOfServer = path.at(-1) === "image" && serverImageOf(before?.text ?? "") !== undefined;
  const isOfSet = kind === "StatefulSet" && path.length === 2;
  return (
    isOfServer ||
    isOfSet ||
    path.some((step) => OF_DATA.test(String(step))) ||
    /"volume/.test(JSON.stringify([before, after]))
  );
}

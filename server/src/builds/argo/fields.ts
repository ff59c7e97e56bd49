import { inside, OwnerFields } from "../owner-fields";

// From the API types of Argo CD. What a plugin or Jsonnet is given counts among the inputs of that unread part.

const inSources = (words: string) =>
  ["source", "sources.*", "sourceHydrator.drySource"].map((prefix) => inside(prefix, words)).join(" ");

const MODELLED = `destination ${inSources(`repoURL path chart targetRevision ref plugin directory
  ${inside("helm", "releaseName namespace valueFiles ignoreMissingValueFiles values valuesObject parameters apiVersions")}
  ${inside("kustomize", "namespace namePrefix nameSuffix images replicas patches components ignoreMissingComponents")}
  ${inside("kustomize", "commonLabels labelWithoutSelector labelIncludeTemplates commonAnnotations")}`)}`;

const SETTINGS = `project syncPolicy ignoreDifferences info revisionHistoryLimit ${inSources(`name
  ${inside("helm", "passCredentials skipCrds skipTests skipSchemaValidation version")}
  ${inside("kustomize", "forceCommonLabels forceCommonAnnotations")}`)}`;

export const APPLICATION_FIELDS = new OwnerFields(MODELLED, SETTINGS);

export const APPLICATION_SET_FIELDS = new OwnerFields(
  `generators goTemplate templatePatch ${inside("template.metadata", "name namespace")} ${inside("template.spec", MODELLED)}`,
  `goTemplateOptions syncPolicy strategy preservedFields ignoreApplicationDifferences
   ${inside("template.metadata", "labels annotations finalizers")} ${inside("template.spec", SETTINGS)}`,
);

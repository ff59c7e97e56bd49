import { basename } from "node:path/posix";
import type { SourceText } from "../source/text";
import type { Value } from "../source/value";
import { groupOf } from "../kubernetes/kinds";
import type { Resource } from "../files/manifest-file";
import { CONFIG_NAME } from "../config/config";
import { defineApplication } from "./argo/application";
import { defineApplicationSet } from "./argo/application-set";
import { argoTool } from "./argo/delivery";
import { APPLICATION_FIELDS, APPLICATION_SET_FIELDS } from "./argo/fields";
import { commandReleases, runsHelm } from "./commands/declare";
import { commandTool } from "./commands/delivery";
import { argoControls, fluxControls, resourceSetControls, type Controls } from "./controls";
import { resourceSetTool } from "./flux-operator/delivery";
import { defineResourceSet } from "./flux-operator/inputs";
import { fluxTool, helmReleaseTool } from "./flux/delivery";
import { HELM_RELEASE_FIELDS, KUSTOMIZATION_FIELDS, RESOURCE_SET_FIELDS } from "./flux/fields";
import { defineHelmRelease } from "./flux/helm-release";
import { defineKustomization } from "./flux/kustomization";
import { declaredReleaseTool, withoutRedeclared } from "./helm/declared";
import { describedReleases } from "./helm/described";
import { helmfileReleases, isHelmfile } from "./helmfile/helmfiles";
import type { OwnerFields } from "./owner-fields";
import type { Reader } from "./reader";
import type { Declare, Define, Delivery, Recipe } from "./recipe";
import { isTerraformSource, terraformReleases } from "./terraform/declare";
import { terraformTool } from "./terraform/delivery";
import type { Tool, VersionTest } from "./tool";
import { unknownInstaller, unknownTool } from "./unknown-tool";

/** One way of deploying: what it reads, which builds that gives, and what its tool does to their objects. */
interface Source<D extends Delivery> {
  /** The kinds of object that define builds. */
  readonly objects?: readonly ObjectSource[];
  readonly files?: FileSource;
  readonly toolOf: (delivery: D, isAtLeast?: VersionTest) => Tool;
  /** For a controller, which applies the objects again and again. */
  readonly controlsOf?: (delivery: D) => Controls;
}

interface ObjectSource {
  readonly kind: string;
  readonly group: string;
  readonly define: Define;
  readonly fields: OwnerFields;
}

interface FileSource {
  /** Whether a file of the workspace declares builds. It is asked of every file, so it must be quick. */
  readonly isOne: (source: SourceText) => boolean;
  readonly declare: Declare;
}

type Sources = { readonly [T in Delivery["tool"]]: Source<Delivery & { tool: T }> };

/** An earlier row can stand in for a release that a later one cannot read. Kustomizations, scripts and charts need no owner: see find-builds.ts. */
const SOURCES: Sources = {
  kubectl: { toolOf: () => unknownTool },
  helm: { toolOf: () => unknownInstaller },
  flux: {
    objects: [
      {
        kind: "Kustomization",
        group: "kustomize.toolkit.fluxcd.io",
        define: defineKustomization,
        fields: KUSTOMIZATION_FIELDS,
      },
    ],
    toolOf: ({ owner }) => fluxTool(owner),
    controlsOf: ({ owner }) => fluxControls(owner),
  },
  "flux-release": {
    objects: [
      { kind: "HelmRelease", group: "helm.toolkit.fluxcd.io", define: defineHelmRelease, fields: HELM_RELEASE_FIELDS },
    ],
    toolOf: ({ owner, target }) => helmReleaseTool(owner, target),
    controlsOf: ({ owner }) => fluxControls(owner),
  },
  "resource-set": {
    objects: [
      { kind: "ResourceSet", group: "fluxcd.controlplane.io", define: defineResourceSet, fields: RESOURCE_SET_FIELDS },
    ],
    toolOf: ({ owner }) => resourceSetTool(owner),
    controlsOf: ({ owner }) => resourceSetControls(owner),
  },
  argo: {
    objects: [
      { kind: "Application", group: "argoproj.io", define: defineApplication, fields: APPLICATION_FIELDS },
      { kind: "ApplicationSet", group: "argoproj.io", define: defineApplicationSet, fields: APPLICATION_SET_FIELDS },
    ],
    toolOf: ({ owner, set }, isAtLeast) => argoTool(owner, set, isAtLeast),
    controlsOf: ({ owner, set }) => argoControls(owner, set),
  },
  described: {
    files: { isOne: ({ path }) => basename(path) === CONFIG_NAME, declare: (_, reader) => describedReleases(reader) },
    // Nothing says whether the pipeline uninstalls it, so the worse is assumed.
    toolOf: (delivery) => declaredReleaseTool(delivery),
  },
  helmfile: {
    files: { isOne: isHelmfile, declare: helmfileReleases },
    toolOf: (delivery) =>
      declaredReleaseTool(delivery, "helmfile does not uninstall a release that it no longer lists"),
  },
  terraform: { files: { isOne: isTerraformSource, declare: terraformReleases }, toolOf: terraformTool },
  command: { files: { isOne: runsHelm, declare: commandReleases }, toolOf: commandTool },
};

const ROWS: readonly Pick<Source<never>, "objects" | "files">[] = Object.values(SOURCES);
const OBJECT_SOURCES = new Map(ROWS.flatMap(({ objects = [] }) => objects.map((one) => [one.kind, one])));
const FILE_SOURCES = ROWS.flatMap(({ files }) => files ?? []);

export function toolOf(delivery: Delivery, isAtLeast?: VersionTest): Tool {
  return (SOURCES[delivery.tool] as Source<Delivery>).toolOf(delivery, isAtLeast);
}

export const controlsOf = (delivery: Delivery): Controls | undefined =>
  (SOURCES[delivery.tool] as Source<Delivery>).controlsOf?.(delivery);

export function definitionOf({ apiVersion, kind }: Pick<Resource, "apiVersion" | "kind">): Define | undefined {
  const row = OBJECT_SOURCES.get(kind);
  return row?.group === groupOf(apiVersion) ? row.define : undefined;
}

export const definesBuilds = (resources: readonly Resource[]): boolean =>
  resources.some((resource) => definitionOf(resource) !== undefined);

export const isOwnerKind = (kind: string): boolean => OBJECT_SOURCES.has(kind);

export const fieldsOf = (owner: Value): OwnerFields | undefined =>
  OBJECT_SOURCES.get(owner.get("kind")?.text ?? "")?.fields;

export const declaresBuilds = (source: SourceText): boolean => FILE_SOURCES.some(({ isOne }) => isOne(source));

/** The builds that these files declare. */
export function declaredBy(files: readonly SourceText[], reader: Reader): Recipe[] {
  const recipes = FILE_SOURCES.flatMap(({ isOne, declare }) =>
    declare(
      files.filter(isOne).map(({ path }) => path),
      reader,
    ),
  );
  return withoutRedeclared(recipes);
}

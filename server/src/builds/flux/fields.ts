import { inside, OwnerFields } from "../owner-fields";

// From the API types of kustomize-controller and helm-controller.

const OF_BOTH = "interval timeout dependsOn suspend serviceAccountName healthCheckExprs";

export const KUSTOMIZATION_FIELDS = new OwnerFields(
  `path sourceRef kubeConfig targetNamespace namePrefix nameSuffix patches images components ignoreMissingComponents
   postBuild commonMetadata`,
  `${OF_BOTH} retryInterval prune deletionPolicy force wait healthChecks decryption validation buildMetadata ignore`,
);

export const HELM_RELEASE_FIELDS = new OwnerFields(
  `${inside("chart.spec", "chart version sourceRef valuesFiles ignoreMissingValuesFiles")} chartRef kubeConfig releaseName
   targetNamespace storageNamespace values valuesFrom postRenderers commonMetadata`,
  `${OF_BOTH} ${inside("chart.spec", "interval reconcileStrategy verify")} chart.metadata maxHistory persistentClient
   driftDetection install upgrade rollback test uninstall waitStrategy`,
);

export const RESOURCE_SET_FIELDS = new OwnerFields(
  "inputs inputsFrom inputStrategy.name resources resourcesTemplate steps commonMetadata",
  "dependsOn serviceAccountName wait",
);

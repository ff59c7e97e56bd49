import { stringify } from "yaml";

/** Terse builders for the objects that the cluster tests apply. */

export function yaml(...objects: object[]) {
  return objects.map((object) => stringify(object)).join("---\n");
}

export function claim(name: string, spec = {}) {
  return {
    apiVersion: "v1",
    kind: "PersistentVolumeClaim",
    metadata: { name },
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "10Gi" } }, ...spec },
  };
}

export function volume(name: string, spec = {}) {
  return {
    apiVersion: "v1",
    kind: "PersistentVolume",
    metadata: { name },
    spec: { accessModes: ["ReadWriteOnce"], capacity: { storage: "10Gi" }, ...spec },
  };
}

export function storageClass(name: string, provisioner: string, fields = {}) {
  return { apiVersion: "storage.k8s.io/v1", kind: "StorageClass", metadata: { name }, provisioner, ...fields };
}

export function podSpec(claims: string[], spec = {}) {
  return {
    containers: [{ name: "app", image: "example.com/app:1" }],
    volumes: claims.map((claimName) => ({ name: claimName, persistentVolumeClaim: { claimName } })),
    ...spec,
  };
}

export function pod(name: string, spec: object) {
  return { apiVersion: "v1", kind: "Pod", metadata: { name }, spec };
}

export function workload(kind: string, name: string, pod: object, spec = {}) {
  const labels = { app: name };
  return {
    apiVersion: "apps/v1",
    kind,
    metadata: { name },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod }, ...spec },
  };
}

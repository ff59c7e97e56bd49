import { comparePlaces, compareVolumes, describeClaims, describePod, dump, listBudgets, showLive } from "./commands";
import { contendedDisks, judgeMultiAttach, judgeOnePodClaim } from "./contention";
import { judgeFirstConsumer } from "./first-consumer";
import { judgeVolumeLimit } from "./states/node-volume-limit";
import { judgeProvisioner } from "./states/provisioner-not-running";
import { judgeTerminatingClaim, terminatingClaims } from "./states/claim-terminating";
import { judgePinnedVolume, strandedPods } from "./states/volume-node-missing";
import type { Symptom } from "./symptom";

const UNBOUND = ["class-not-found", "claim-cannot-bind", "access-mode-unsupported", "stale-binding"];

/**
 * What clusters say, and what each message can mean. The more telling rows come first. A rule that shows in an event,
 * an error or a container's log needs a row here and nothing else.
 */
export const SYMPTOMS: readonly Symptom[] = [
  {
    pattern: /persistentvolumeclaim "(?<claim>[^"]+)" is being deleted|PVC is being deleted/,
    words: 'persistentvolumeclaim "data" is being deleted',
    meaning: "The claim is Terminating.",
    causes: ["claim-terminating"],
    command: describeClaims,
    judge: judgeTerminatingClaim,
    inState: terminatingClaims,
  },
  {
    pattern:
      /(?:Multi-Attach error|Waiting for detach(?= for volume))(?: for volume "(?<volume>[^"]+)")?(?:.{0,9}Volume is already used by pod\(s\) (?<holders>[\w.-]*\w(?:, ?[\w.]*-[\w.-]*\w)*))?|already exclusively attached/i,
    words: "Multi-Attach error",
    meaning: "The pod's disk is attached to another node, and attaches to one at a time.",
    causes: ["rwo-multi-replica", "rwo-rolling-update", "rwo-shared-claim", "volume-held-by-node"],
    command: dump,
    judge: judgeMultiAttach,
    inState: contendedDisks,
  },
  {
    pattern: /ReadWriteOncePod access mode/,
    words: "PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod",
    meaning: "Another pod has the claim, which admits one pod in the whole cluster.",
    causes: ["rwop-multi-pod", "rwo-rolling-update", "volume-held-by-node"],
    command: dump,
    judge: judgeOnePodClaim,
  },
  {
    pattern: /verifyMount: device already mounted/,
    words: "verifyMount: device already mounted",
    meaning: "Another pod has the volume, and its driver mounts it for one pod at a time.",
    causes: ["rwop-multi-pod", "rwo-rolling-update"],
    command: describeClaims,
  },
  {
    pattern: /node\(s\) had no available disk/,
    words: "node(s) had no available disk",
    meaning: "Another pod on the node has a disk that is written into the pod itself.",
    causes: ["rwo-multi-replica", "rwo-rolling-update"],
    command: comparePlaces,
  },
  {
    pattern: /persistentvolumeclaims? "(?<claim>(?<value>[^"]+))" not found/,
    words: 'persistentvolumeclaim "data" not found',
    meaning: "The pod names a claim that its namespace does not have. Correct the name, or create the claim there.",
    causes: ["claim-not-found", "sync-order-deadlock", "claim-name-unstable"],
    isProof: true,
    command: compareVolumes,
  },
  {
    pattern: /storageclass(?:\.storage\.k8s\.io)? "(?<value>[^"]+)" not found/,
    words: 'storageclass.storage.k8s.io "fast" not found',
    meaning:
      "The claim names a class that the cluster does not have. Create the class, or make the claim again with another.",
    causes: ["class-not-found"],
    isProof: true,
    command: compareVolumes,
  },
  {
    pattern: /Cannot bind to requested volume "(?<volume>[^"]+)"|claim Selector is not supported/,
    words: 'VolumeMismatch: Cannot bind to requested volume "data"',
    meaning:
      "The volume that the claim asks for does not suit it. Compare their size, class, access modes and volume mode.",
    causes: ["claim-cannot-bind"],
    isProof: true,
    command: compareVolumes,
  },
  {
    pattern:
      /volume "(?<volume>[^"]+)" already bound to a different claim|Bound claim has lost (?:its|reference to) PersistentVolume|Two claims are bound to the same volume/,
    words: 'volume "data" already bound to a different claim',
    meaning: "The volume is gone, or is reserved for another claim or for an earlier one of this name.",
    causes: ["stale-binding", "claim-cannot-bind"],
    command: compareVolumes,
  },
  {
    pattern: /no persistent volumes available for this claim|didn't find available persistent volumes to bind/,
    words: "no persistent volumes available for this claim",
    meaning: "Nothing provisions a volume for the claim, and no free volume suits it.",
    causes: ["claim-cannot-bind", "stale-binding", "placement-conflict", "binding-ambiguous"],
    command: compareVolumes,
  },
  {
    pattern:
      /is less than the size \d+ for the source snapshot|must be greater than or equal in size to the specified PVC|is not handled by CSI driver of StorageClass|modifies the mode of the source volume|Expected empty archive/,
    words: "requested volume size 1 is less than the size 2 for the source snapshot",
    meaning:
      "The restore does not fit its source: in size, driver or volume mode, or by writing to the archive that it reads.",
    causes: ["restore-cannot-start"],
    isProof: true,
    command: describeClaims,
  },
  {
    pattern: /volumesnapshots?(?:\.snapshot\.storage\.k8s\.io)? "(?<snapshot>[^"]+)" not found/i,
    words: 'volumesnapshots.snapshot.storage.k8s.io "nightly" not found',
    meaning: "The claim is to be restored from a VolumeSnapshot that its namespace does not have, so it stays Pending.",
    causes: ["snapshot-missing"],
    isProof: true,
    command: describeClaims,
  },
  {
    pattern:
      /exceeded quota: .{0,300}?requested: \S*(?:requests\.storage|persistentvolumeclaims)=|m(?:ax|in)imum storage usage per PersistentVolumeClaim/,
    words: "is forbidden: exceeded quota: team, requested: requests.storage=2Gi",
    meaning:
      "The namespace's ResourceQuota or LimitRange does not allow the claim. Raise it, or ask for less. Claims that nothing mounts " +
      "count too, but look at what they hold before you delete any.",
    causes: ["quota-exceeded"],
    isProof: true,
    command: ({ inNamespace }) => `kubectl describe resourcequotas,limitranges${inNamespace}`,
  },
  {
    pattern: /exceed max volume count/,
    words: "node(s) exceed max volume count",
    meaning: "A node that could take the pod has as many disks attached as its driver allows.",
    causes: ["node-volume-limit"],
    command: dump,
    judge: judgeVolumeLimit,
  },
  {
    pattern: /failed to provision volume.*(?:access ?mode|capabilit|MULTI_NODE|ReadWriteMany|ReadWriteOnce)/i,
    words: "ProvisioningFailed: failed to provision volume: Volume capabilities not supported",
    meaning: "The provisioner refused the claim's access mode or volume mode.",
    causes: ["access-mode-unsupported"],
    command: compareVolumes,
  },
  {
    pattern: /failed to provision volume/i,
    words: "ProvisioningFailed: failed to provision volume with StorageClass",
    meaning:
      "The provisioner runs, and could not make the volume. The rest of the message is its own reason, such as a lack of rights.",
    causes: [],
    command: describeClaims,
  },
  {
    pattern: /volume node affinity conflict|didn't match PersistentVolume's node affinity|no available volume zone/,
    words: "node(s) had volume node affinity conflict",
    meaning: "The pod's volumes are tied to a node or a zone where it cannot run, or which is full.",
    causes: ["placement-conflict", "zonal-immediate-binding", "volume-node-missing"],
    command: dump,
    judge: judgePinnedVolume,
    inState: strandedPods,
  },
  {
    pattern: /didn't (?:match pod|satisfy existing pods) (?:affinity\/)?anti-affinity|didn't match pod topology spread/,
    words: "node(s) didn't match pod anti-affinity rules",
    meaning: "The pod has to keep apart from others, and no node is left for it.",
    causes: ["placement-conflict", "not-enough-nodes", "anti-affinity-rollout"],
    command: comparePlaces,
  },
  {
    pattern: /didn't match pod affinity rules/,
    words: "node(s) didn't match pod affinity rules",
    meaning: "The pod has to run beside another, and no node with room has such a pod.",
    causes: ["selector-matches-nothing", "placement-conflict", "negated-pod-affinity"],
    command: comparePlaces,
  },
  {
    pattern: /didn't match (?:Pod's node affinity|node selector)/,
    words: "node(s) didn't match Pod's node affinity/selector",
    meaning: "The pod's node selector or affinity rules out some nodes, and none of the others can take it.",
    causes: ["placement-conflict"],
    command: comparePlaces,
  },
  {
    pattern: /violate the pod's disruption budget|more than one PodDisruptionBudget/,
    words: "Cannot evict pod as it would violate the pod's disruption budget",
    meaning: "A budget allows no eviction now. It may never allow one, or some of its pods may not be ready.",
    causes: ["drain-blocked"],
    command: listBudgets,
  },
  {
    pattern: /updates to statefulset spec for fields other than/,
    words: "updates to statefulset spec for fields other than 'replicas' are forbidden",
    meaning:
      "The manifest changes a StatefulSet's claim templates, selector, service name or pod management policy. Put the " +
      "old value back, or delete the set with --cascade=orphan, which keeps its pods and claims, and apply it again.",
    causes: ["immutable-field", "claim-template-version-label"],
    isProof: true,
    isRefusal: true,
    command: showLive,
  },
  {
    pattern:
      /(?:PersistentVolume|StorageClass|Deployment|StatefulSet|DaemonSet|ReplicaSet|Job)[\w.]* "[^"]+" is invalid.*(?:is immutable|updates to \w+ are forbidden)|^(?!.* is invalid).*field is immutable|spec is immutable after creation|field can not be less than (?:previous value|status\.capacity)|only dynamically provisioned pvc can be resized/,
    words: "field is immutable",
    meaning:
      "The manifest changes a field that the live object cannot take. Put the old value back. Do not delete a claim or a " +
      "volume to get past this: that can destroy its disk.",
    causes: ["immutable-field", "null-storage-class"],
    isProof: true,
    isRefusal: true,
    command: showLive,
  },
  {
    pattern: /may not be specified when strategy .?type.? is 'Recreate'/,
    words: "rollingUpdate: Forbidden: may not be specified when strategy `type` is 'Recreate'",
    meaning:
      "The Deployment has both Recreate and a rollingUpdate block. If the manifest has no such block, server-side apply " +
      "kept the live one: patch the Deployment once, setting the type to Recreate and rollingUpdate to null.",
    causes: ["rejected-field"],
    isRefusal: true,
    command: showLive,
  },
  {
    pattern: /" is invalid: (?!.*(?:immutable|are forbidden|can not be less than))|cannot be handled as a /,
    words: 'PersistentVolumeClaim "data" is invalid: spec.accessModes: Required value',
    meaning: "The API server refused the object.",
    causes: ["rejected-field"],
    isRefusal: true,
    command: () => "kubectl apply --dry-run=server -f FILE",
  },
  {
    pattern: /has volumeMode \w+, but is specified in volume(?:Mounts|Devices)/,
    words: "volume data has volumeMode Block, but is specified in volumeMounts",
    meaning: "The pod uses a raw device as a file system, or the other way round. Change the pod, and keep the claim.",
    causes: ["volume-mode-mismatch"],
    isProof: true,
    command: describeClaims,
  },
  {
    pattern: /database files are incompatible with server|Invalid MySQL server (?:up|down)grade/,
    words: "FATAL: database files are incompatible with server",
    meaning: "Another version of the server wrote the data, which is intact. Put the old tag back, and keep the claim.",
    causes: ["data-version-mismatch"],
    isProof: true,
    command: describePod,
  },
  {
    pattern: /could not access the server configuration file \S{0,300} No such file/,
    words: 'could not access the server configuration file "/data/postgresql.conf": No such file or directory',
    meaning:
      "The data directory has no settings in it, as where Bitnami's image wrote it. Put the old image back, and keep the claim.",
    causes: ["data-version-mismatch"],
    command: describePod,
  },
  {
    pattern: /in 18\+, these Docker images are configured to store database data/,
    words: "Error: in 18+, these Docker images are configured to store database data in a format",
    meaning: "PostgreSQL 18 found a mount or data where earlier versions kept theirs. Keep the claim.",
    causes: ["data-version-mismatch", "data-not-on-volume"],
    command: describePod,
  },
  {
    pattern:
      /It contains a lost\+found directory|initdb: .{0,300} exists but is not empty|--initialize specified but the data directory has files in it|lost\+found' is not in the form of topic-partition/,
    words: 'initdb: error: directory "/var/lib/postgresql/data" exists but is not empty',
    meaning:
      "The server wants an empty directory for a new database. Look at what is in it before you remove anything.",
    causes: ["lost-and-found"],
    command: describePod,
  },
  {
    pattern:
      /GF_PATHS_DATA=\S{0,300} is not writable|initdb: .{0,9}could not (?:change permissions of|create) directory|queries\.active: permission denied|mkdir: (?:cannot|can't) create directory \S{0,300} Permission denied/,
    words: "GF_PATHS_DATA='/var/lib/grafana' is not writable",
    meaning: "The server's user may not write to its data directory, or does not own it.",
    causes: ["volume-not-writable", "data-owner-changed"],
    command: describePod,
  },
  {
    pattern:
      /data directory \S{0,300} has wrong ownership|could not (?:open|access|read permissions of) (?:file|directory) \S{0,300} Permission denied|AccessDeniedException: \/|read-only directory: \/|Errcode: 13|but '\S{0,300}' is owned by user/,
    words: 'FATAL: data directory "/var/lib/postgresql/data" has wrong ownership',
    meaning:
      "The files belong to another user than the one that the server runs as. They are intact, so keep the claim.",
    causes: ["data-owner-changed", "volume-not-writable"],
    command: describePod,
  },
  {
    pattern:
      /password authentication failed for user|Access denied for user \S{0,200} \(using password: YES\)|ACCESS_REFUSED - Login was refused|MongoServerError: Authentication failed|Mismatching encryption keys/,
    words: 'FATAL: password authentication failed for user "app"',
    meaning:
      "The server has another password than the client. It keeps the one of its first start on its volume, whatever the Secret says " +
      "now. Do not delete the claim to get back in.",
    causes: ["credential-regenerated"],
    isOfServer: true,
    command: describePod,
  },
  {
    pattern: /Usage of EmptyDir volume \S{0,300} exceeds the limit|low on resource: ephemeral-storage/,
    words: "Evicted: The node was low on resource: ephemeral-storage",
    meaning:
      "The pod was evicted for what it wrote to the node's own disk, and that is gone. It may have been meant for a claim.",
    causes: ["storage-value-ignored", "data-not-on-volume"],
    command: describePod,
  },
  {
    pattern:
      /Unable to lock \S{0,300}ibdata1|Can't lock aria control file|DBPathInUse|failed to obtain node locks|lock DB directory|could not locate a valid checkpoint record|lock file "postmaster\.pid" contains wrong PID|because data directory lock file is invalid/,
    words: "Unable to lock ./ibdata1",
    meaning:
      "Another server may have the same data directory open, or have had it. Copy the volume before you repair anything.",
    causes: ["two-writers", "rwo-rolling-update", "rwo-multi-replica"],
    command: comparePlaces,
  },
  {
    pattern: /Unable to (?:attach or )?mount volumes/,
    words: "Unable to attach or mount volumes: timed out waiting for the condition",
    meaning: "The kubelet gave up waiting for a volume, and does not say why.",
    causes: ["duplicate-volume", "node-name-late-binding", "volume-held-by-node"],
    command: dump,
  },
  {
    pattern: /unbound (?:immediate )?PersistentVolumeClaims/,
    words: "pod has unbound immediate PersistentVolumeClaims",
    meaning: "The pod waits for a claim that has no volume yet. The claim's own events say why.",
    causes: UNBOUND,
    command: describeClaims,
  },
  {
    pattern: /No space left on device/i,
    words: "No space left on device",
    meaning: "A file system of the container is full. It may be a volume's, or the node's.",
    causes: [],
    command: ({ pod, inNamespace }) => `kubectl exec ${pod}${inNamespace} -- df -h`,
  },
  {
    pattern: /waiting for first consumer/,
    words: "waiting for first consumer to be created before binding",
    meaning: "The claim is bound only once the scheduler places a pod that uses it. Until then this is normal.",
    causes: ["node-name-late-binding", "sync-order-deadlock"],
    isRoutine: true,
    command: dump,
    judge: judgeFirstConsumer,
  },
  {
    pattern: /waiting for a volume to be created(?:.{0,40}provisioner ['"](?<driver>[^'"]+))?/i,
    words: "Waiting for a volume to be created either by the external provisioner",
    meaning: "The claim waits for its provisioner, which may be slow, not running, or unable to serve it.",
    causes: ["provisioner-not-running", "access-mode-unsupported", "claim-cannot-bind"],
    isRoutine: true,
    command: describeClaims,
    judge: judgeProvisioner,
  },
  {
    pattern: /Node is not ready|status is now: NodeNotReady/,
    words: "NodeNotReady: Node is not ready",
    meaning: "A node has stopped reporting. Its disks stay attached to it.",
    causes: ["volume-held-by-node", "volume-node-missing"],
    isRoutine: true,
    command: dump,
  },
];

/** The symptoms that these words quote, or are a part of. */
export function symptomsLike(query: string): Symptom[] {
  return SYMPTOMS.filter(({ pattern, words }) => pattern.test(query) || mentions(words, query));
}

/** Whatever the case and the punctuation, and from the start of a word. */
export function mentions(text: string, query: string): boolean {
  const plain = (words: string) =>
    ` ${words
      .toLowerCase()
      .replace(/[^a-z\d]+/g, " ")
      .trim()}`;
  return plain(query).length > 3 && plain(text).includes(plain(query));
}

IMAGE=debian:12-slim CANCEL=false
OWN_OPTIONS="  --image IMAGE     What copies the files. It needs bash and the GNU tools. By default, $IMAGE.
  --cancel          Give up an unfinished move, while the old claim is still there."

main() {
  read_options "$@"
  [[ $IMAGE =~ ^[-A-Za-z0-9._/:@]+$ ]] || stop "Not a valid image: $IMAGE"
  choose_cluster
  NEW_NAMESPACE=$NAMESPACE

  find_claims
  if $CANCEL; then cancel_moves; fi
  fetch '{.metadata.name}' storageclass "$TARGET"
  [ -n "$fetched" ] || stop "There is no class $TARGET."
  check_each_claim
  confirm

  # The deletion is asked for as soon as the copy is verified, since no pod can start on a claim that is being deleted.
  for_each_claim save_objects retain_volume make_verified_copy ask_to_delete_old_claim check_no_pod_slipped_in \
    delete_own_pods delete_old_claim hand_copy_over keep_old_volume
  finish
}

# ---- Moving to another class

check_claim() {
  local size modes mode wanted=$SIZE
  find_unfinished_move
  if [ -z "$VOLUME" ]; then
    check_claim_and_volume
    [ -z "$SKIP" ] || return 0
    fetch '{.spec.resources.requests.storage}|{.spec.accessModes}|{.spec.volumeMode}' \
      persistentvolumeclaim "$CLAIM" --namespace "$NAMESPACE"
    IFS='|' read -r size modes mode <<<"$fetched"
    [ "$mode" != Block ] || stop "Claim $NAMESPACE/$CLAIM is a raw block device, and this script copies files."
    if [ "$claim_class" = "$TARGET" ] && [ "${ACCESS_MODES:-$modes}" = "$modes" ]; then
      # The cluster writes 1024Mi as 1Gi. This has kubectl do the same, and creates nothing.
      [ "${SIZE:-$size}" = "$size" ] ||
        wanted=$(kube create quota size --hard "storage=$SIZE" --dry-run=client --output 'jsonpath={.spec.hard.storage}' 2>/dev/null)
      if [ "${wanted:-$size}" = "$size" ]; then
        SKIP="Claim $NAMESPACE/$CLAIM has class $TARGET and size $size already."
        return 0
      fi
    fi
    DETAILS=", class ${claim_class:-none} -> $TARGET, size $size -> ${SIZE:-$size}"
  fi
  check_no_pod_uses_old_claim
}

# The data source stays, as it does in the manifest. It has no effect on a claim that names its volume.
new_claim_changes() {
  changes='{
    "metadata": {"annotations": {"volume.beta.kubernetes.io/storage-class": null, "volume.kubernetes.io/storage-resizer": null}},
    "spec": {"storageClassName": "'"$TARGET"'", "volumeName": null, "selector": null, "volumeAttributesClassName": null'
  [ -z "$SIZE" ] || changes+=', "resources": {"requests": {"storage": "'"$SIZE"'"}}'
  [ -z "$ACCESS_MODES" ] || changes+=', "accessModes": '"$ACCESS_MODES"
  changes+='}}'
}

# The old claim may have been written to since an earlier run, so no earlier verdict counts while it can be.
make_verified_copy() {
  read_claim "$NAMESPACE"
  [ "$claim_uid" = "$OLD_CLAIM_UID" ] && [ -z "$claim_deleted" ] || return 0
  forget_copy
  create_temporary_claim
  delete_pod verify

  run_pod check true "Nothing was copied. Run this with --cancel, and plan the move again with another class or size."
  run_pod copy false "The old volume is untouched. Run this again to copy afresh, or with --cancel to give up."
  run_pod verify true "The old volume is untouched. Run this again to copy afresh, or with --cancel to give up."

  read_temporary_claim
  kube annotate persistentvolume "$VOLUME" "claimcheck/move-copy=$claim_volume" >/dev/null
}

# Sets $fetched to the name of the volume that holds a verified copy, if there is one.
fetch_copy() { fetch '{.metadata.annotations.claimcheck/move-copy}' persistentvolume "$VOLUME"; }

forget_copy() {
  fetch_copy
  [ -z "$fetched" ] || kube annotate persistentvolume "$VOLUME" claimcheck/move-copy- >/dev/null
}

read_temporary_claim() {
  TEMPORARY_CLAIM=$CLAIM-move-${OLD_CLAIM_UID:0:8}
  CLAIM=$TEMPORARY_CLAIM read_claim "$NAMESPACE"
  TEMPORARY_UID=$claim_uid
}

# It has no labels, so that no tool takes it for one of its own and prunes it.
create_temporary_claim() {
  local json
  read_temporary_claim
  [ -z "$claim_deleted" ] || stop "Claim $NAMESPACE/$TEMPORARY_CLAIM is being deleted. Run this with --cancel, and begin again."
  [ -z "$claim_uid" ] || return 0
  say "Creating claim $NAMESPACE/$TEMPORARY_CLAIM in class $TARGET."
  fetch '{.metadata.annotations.claimcheck/move-new-claim}' persistentvolume "$VOLUME"
  json=$(edit_json '{"metadata": {"name": "'"$TEMPORARY_CLAIM"'", "labels": null},
    "spec": {"dataSource": null, "dataSourceRef": null}}' <<<"$fetched")
  create "$json"
  read_temporary_claim
}

delete_temporary_claim() {
  read_temporary_claim
  [ -n "$claim_uid" ] || return 0
  [ -n "$claim_deleted" ] ||
    delete_exactly "namespaces/$NAMESPACE/persistentvolumeclaims/$TEMPORARY_CLAIM" "\"uid\":\"$claim_uid\""
  wait_until temporary_claim_is_gone
}

temporary_claim_is_gone() {
  read_temporary_claim
  waiting_for="claim $NAMESPACE/$TEMPORARY_CLAIM to go. It is held by $claim_finalizers. Does a pod use it?"
  [ -z "$claim_uid" ]
}

# Runs STEP_files in a pod. One that succeeds stays, as the record that the step is done for this temporary claim.
run_pod() {
  local step=$1 read_only=$2 advice=$3 pod=claimcheck-$1-$TEMPORARY_UID json phase message pause=1
  read_pod
  if [ -z "$phase" ]; then
    say "Starting pod $pod to $step the files."
    json=$(pod_manifest | edit_json "$POD_PLACEMENT")
    create "$json"
  fi
  case $phase in '' | Pending) wait_until pod_has_started ;; esac
  while [ "$phase" = Running ]; do
    sleep "$pause"
    [ "$pause" -ge 10 ] || pause=$((pause + 1))
    read_pod
    [ "$phase" != Running ] || check_no_pod_uses_old_claim
  done
  [ "$phase" != Succeeded ] || return 0
  [ "$step" != verify ] || delete_pod copy
  delete_pod "$step"
  stop "Pod $pod failed. $message" "$advice"
}

read_pod() {
  fetch '{.status.phase}|{.status.message}{.status.containerStatuses[*].state.terminated.message}' \
    pod "$pod" --namespace "$NAMESPACE"
  phase=${fetched%%|*} message=${fetched#*|}
}

pod_has_started() {
  read_pod
  waiting_for="pod $pod to start. kubectl describe gives the reason. It needs both volumes on one node."
  [ "$phase" != Pending ]
}

# Even the check mounts both volumes, so that a class which waits for a pod makes the new one within reach of the old.
pod_manifest() {
  cat <<YAML
apiVersion: v1
kind: Pod
metadata:
  name: $pod
  labels: { claimcheck/move: "$OLD_CLAIM_UID" }
  annotations: { sidecar.istio.io/inject: "false", linkerd.io/inject: disabled }
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  volumes:
    - { name: old, persistentVolumeClaim: { claimName: "$CLAIM" } }
    - { name: new, persistentVolumeClaim: { claimName: "$TEMPORARY_CLAIM" } }
  containers:
    - name: $step
      image: "$IMAGE"
      securityContext: { runAsUser: 0, runAsGroup: 0 }
      terminationMessagePolicy: FallbackToLogsOnError
      volumeMounts:
        - { name: old, mountPath: /old, readOnly: true }
        - { name: new, mountPath: /new, readOnly: $read_only }
      args: [${step}_files, /old, /new]
      command:
        - bash
        - -c
        - |
          set -euo pipefail
$(declare -f "${step}_files" list_files | sed 's/^/          /')
          "\$0" "\$@"
YAML
}

delete_pod() {
  fetch '{.metadata.name}' pod "claimcheck-$1-$TEMPORARY_UID" --namespace "$NAMESPACE"
  [ -z "$fetched" ] || kube delete pod "$fetched" --namespace "$NAMESPACE" --timeout "${TIMEOUT}s" >/dev/null
}

delete_own_pods() {
  local own=(pods --namespace "$NAMESPACE" --selector "claimcheck/move=$OLD_CLAIM_UID")
  fetch '{.items[*].metadata.name}' "${own[@]}"
  [ -z "$fetched" ] || kube delete "${own[@]}" --timeout "${TIMEOUT}s" >/dev/null
}

# A pod that started in the instant before the deletion may write what the copy lacks.
check_no_pod_slipped_in() {
  find_pods_using_old_claim
  [ -z "$users" ] || forget_copy
}

hand_copy_over() {
  local copy new_claim policy old=$VOLUME
  fetch_copy
  copy=$fetched
  [ -n "$copy" ] || stop "Claim $NAMESPACE/$CLAIM has gone, and there is no copy that is known to be whole." \
    "The data is safe on volume $VOLUME, which is retained. To go back to it, run this with --cancel," \
    "remove the uid from the volume's claimRef, and apply the claim's old manifest with that volumeName."
  fetch '{.metadata.annotations.claimcheck/move-new-claim}' persistentvolume "$VOLUME"
  new_claim=$(edit_json '{"spec": {"volumeName": "'"$copy"'"}}' <<<"$fetched")

  # From here on, the shared steps act on the copy.
  local VOLUME=$copy
  read_temporary_claim
  if [ -n "$claim_uid" ]; then
    retain_volume
    delete_temporary_claim
  fi
  check_target_is_free
  if [ -z "$claim_uid" ]; then
    say "Creating claim $NAMESPACE/$CLAIM on volume $VOLUME."
    create "$new_claim"
  fi
  bind_new_claim "$NAMESPACE/$TEMPORARY_CLAIM"
  restore_claim_managers "$old"

  # Data that was retained stays so, whatever the class says.
  fetch '{.reclaimPolicy}' storageclass "$TARGET"
  policy=Retain
  [ "$POLICY $fetched" != "Delete Delete" ] || policy=Delete
  say "Claim $NAMESPACE/$CLAIM is Bound to volume $VOLUME, with reclaim policy $policy."
  [ "$volume_policy" = "$policy" ] || patch_volume '{"metadata": {"resourceVersion": "'"$volume_version"'"},
    "spec": {"persistentVolumeReclaimPolicy": "'"$policy"'"}}'
}

keep_old_volume() {
  patch_volume '{"metadata": {"annotations": {'"$NO_RECORD"', "claimcheck/replaced": "'"$NAMESPACE/$CLAIM"'"}}}'
  say "The old volume $VOLUME is kept, as Retain. Remove it once you have checked the data."
}

cancel_moves() {
  for CLAIM in "${CLAIMS[@]}"; do
    find_unfinished_move
    [ -n "$VOLUME" ] || continue
    read_claim "$NAMESPACE"
    if [ "$claim_uid" != "$OLD_CLAIM_UID" ] || [ -n "$claim_deleted" ]; then
      fetch_copy
      [ -z "$fetched" ] || stop "The copy of claim $NAMESPACE/$CLAIM is verified, and the old claim is deleted." \
        "Run this without --cancel to finish. The old volume is kept."
    fi
    ask "cancel the move of claim $NAMESPACE/$CLAIM, and delete its unfinished copy,"
    forget_copy
    delete_own_pods
    delete_temporary_claim
    read_claim "$NAMESPACE"
    [ "$claim_uid" = "$OLD_CLAIM_UID" ] && [ -z "$claim_deleted" ] || POLICY=Retain
    patch_volume '{"metadata": {"annotations": {'"$NO_RECORD"'}}, "spec": {"persistentVolumeReclaimPolicy": "'"$POLICY"'"}}'
    say "Volume $VOLUME keeps its data, and has reclaim policy $POLICY. If the new class retains its volumes, the copy's is yours to remove."
  done
  rm -f "$UNFINISHED_FILE"
  say "No move is under way."
  exit 0
}

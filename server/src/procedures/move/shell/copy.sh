# ---- Copying to a new volume

JOINS_UNFINISHED=false CANCEL=false

check_own_options() {
  check_name class "$CLASS"
  [[ $IMAGE =~ ^[-A-Za-z0-9._/:@]+$ ]] || stop "Not a valid image: $IMAGE"
}

check_everything() {
  find_claims
  if $CANCEL; then cancel_moves; fi
  fetch '{.metadata.name}' storageclass "$CLASS"
  [ -n "$fetched" ] || stop "There is no class $CLASS."
  check_each_claim
}

check_claim() {
  find_volume
  [ -n "$SKIP" ] || $RESUMING || check_copy_is_needed
  [ -z "$SKIP" ] || return 0
  fetch_copy
  stays_in_place || check_target_is_free "$fetched"
  check_no_pod_uses_old_claim
}

check_copy_is_needed() {
  local size modes mode
  fetch '{.spec.resources.requests.storage}|{.spec.accessModes}|{.spec.volumeMode}' \
    persistentvolumeclaim "$CLAIM" --namespace "$NAMESPACE"
  IFS='|' read -r size modes mode <<<"$fetched"
  [ "$mode" != Block ] || stop "Claim $NAMESPACE/$CLAIM is a raw block device, and this script copies files."
  DETAILS=", class ${claim_class:-none} -> $CLASS, size $size -> ${SIZE:-$size}"
  stays_in_place && [ "$claim_class" = "$CLASS" ] && [ "${ACCESS_MODES:-$modes}" = "$modes" ] || return 0
  [ -n "$SIZE" ] && [ "$BYTES" != "$(bytes_of "$size")" ] || SKIP="Claim $NAMESPACE/$CLAIM has class $CLASS and size $size already."
}

# The data source stays, as it does in the manifest. It has no effect on a claim that names its volume.
new_claim_changes() {
  changes='{
    "metadata": {"annotations": {"volume.beta.kubernetes.io/storage-class": null, "volume.kubernetes.io/storage-resizer": null}},
    "spec": {"storageClassName": "'"$CLASS"'", "volumeName": null, "selector": null, "volumeAttributesClassName": null'
  [ -z "$SIZE" ] || changes+=', "resources": {"requests": {"storage": "'"$SIZE"'"}}'
  [ -z "$ACCESS_MODES" ] || changes+=', "accessModes": '"$ACCESS_MODES"
  changes+='}}'
}

is_past_copying() {
  read_old_claim
  [ "$claim_uid" != "$OLD_CLAIM_UID" ] || [ -n "$claim_deleted" ]
}

room_is_checked() { is_past_copying || pod_has_succeeded check; }
check_room() { run_pod check true "Nothing was copied. Run this with --cancel, and plan the move again with another class or size."; }

TRY_AGAIN="The old volume is untouched. Run this again to copy afresh, or with --cancel to give up."

data_is_copied() { is_past_copying || pod_has_succeeded copy; }
copy_data() {
  forget_copy
  run_pod copy false "$TRY_AGAIN"
}

# The old claim may have been written to since an earlier run, so no earlier verdict counts while it can be.
verify_copy() {
  forget_copy
  delete_pod verify
  run_pod verify true "$TRY_AGAIN"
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
  read_claim "$NAMESPACE" "$TEMPORARY_CLAIM"
  TEMPORARY_UID=$claim_uid
}

temporary_claim_exists() {
  if is_past_copying; then return 0; fi
  read_temporary_claim
  [ -z "$claim_deleted" ] || stop "Claim $NAMESPACE/$TEMPORARY_CLAIM is being deleted. Run this with --cancel, and begin again."
  [ -n "$claim_uid" ]
}

# It has no labels, so that no tool takes it for one of its own and prunes it.
create_temporary_claim() {
  local json
  forget_copy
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
    delete_exactly "/api/v1/namespaces/$NAMESPACE/persistentvolumeclaims/$TEMPORARY_CLAIM" "\"uid\":\"$claim_uid\""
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

pod_has_succeeded() {
  local pod=claimcheck-$1-$TEMPORARY_UID phase message
  read_pod
  [ "$phase" = Succeeded ]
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
  local selection=(pods --namespace "$NAMESPACE" --selector "claimcheck/move=$OLD_CLAIM_UID")
  fetch '{.items[*].metadata.name}' "${selection[@]}"
  [ -z "$fetched" ] || kube delete "${selection[@]}" --timeout "${TIMEOUT}s" >/dev/null
}

# No pod can start on a claim that is being deleted. One that started in the instant before may write what the copy lacks.
close_old_claim() {
  ask_to_delete_old_claim
  find_pods_using_old_claim
  [ -z "$users" ] || forget_copy
  delete_own_pods
  delete_old_claim
}

# From here on, the shared steps act on the copy. Data that was retained stays so, whatever the class says.
copy_is_released() {
  fetch_copy
  NEW_VOLUME=$fetched NEW_POLICY=Retain
  [ -n "$NEW_VOLUME" ] || stop "Claim $NAMESPACE/$CLAIM has gone, and there is no copy that is known to be whole." \
    "The data is safe on volume $VOLUME, which is retained. To go back to it, run this with --cancel," \
    "remove the uid from the volume's claimRef, and apply the claim's old manifest with that volumeName."
  fetch '{.reclaimPolicy}' storageclass "$CLASS"
  [ "$POLICY $fetched" != "Delete Delete" ] || NEW_POLICY=Delete
  temporary_claim_is_gone
}

release_copy() {
  delete_own_pods
  read_volume "$NEW_VOLUME"
  [ "$volume_policy" = Retain ] || VOLUME=$NEW_VOLUME retain_volume
  require_retain "$NEW_VOLUME"
  delete_temporary_claim
}

keep_old_volume() {
  patch_volume "$VOLUME" '{"metadata": {"annotations": {'"$NO_RECORD"', "claimcheck/replaced": "'"$NAMESPACE/$CLAIM"'"}}}'
  report_arrival
  say "The old volume $VOLUME is kept, as Retain. Remove it once you have checked the data."
}

cancel_moves() {
  for CLAIM in "${CLAIMS[@]}"; do
    find_unfinished_move
    [ -n "$VOLUME" ] || continue
    read_old_claim
    if [ "$claim_uid" != "$OLD_CLAIM_UID" ] || [ -n "$claim_deleted" ]; then
      fetch_copy
      [ -z "$fetched" ] || stop "The copy of claim $NAMESPACE/$CLAIM is verified, and the old claim is deleted." \
        "Run this without --cancel to finish. The old volume is kept."
    fi
    ask "cancel the move of claim $NAMESPACE/$CLAIM, and delete its unfinished copy,"
    forget_copy
    delete_own_pods
    delete_temporary_claim
    read_old_claim
    [ "$claim_uid" = "$OLD_CLAIM_UID" ] && [ -z "$claim_deleted" ] || POLICY=Retain
    patch_volume "$VOLUME" '{"metadata": {"annotations": {'"$NO_RECORD"'}}, "spec": {"persistentVolumeReclaimPolicy": "'"$POLICY"'"}}'
    say "Volume $VOLUME keeps its data, and has reclaim policy $POLICY. If the new class retains its volumes, the copy's is yours to remove."
  done
  rm -f "$UNFINISHED_FILE"
  say "No move is under way."
  exit 0
}

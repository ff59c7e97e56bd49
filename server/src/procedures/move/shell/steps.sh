# ---- Checks. These change nothing in the cluster.

# The record of a move is a set of annotations on its volume, so it outlives this folder.
RECORD='{.metadata.annotations.claimcheck/move}|{.metadata.annotations.claimcheck/move-policy}'
RECORD+='|{.metadata.annotations.claimcheck/move-claim-uid}|{.metadata.annotations.claimcheck/move-volume-uid}'
NO_RECORD='"claimcheck/move": null, "claimcheck/move-policy": null, "claimcheck/move-claim-uid": null,
  "claimcheck/move-volume-uid": null, "claimcheck/move-new-claim": null, "claimcheck/move-copy": null,
  "claimcheck/move-claim-managers": null, "claimcheck/move-volume-managers": null'

# A StatefulSet may have more claims than its manifest shows, and a claim that is half moved shows only on its volume.
find_claims() {
  local names name move rest
  RECORDS=$(kube get persistentvolumes --output "jsonpath={range .items[*]}{.metadata.name}|$RECORD{'\n'}{end}")
  while IFS='|' read -r name move rest; do
    [[ $move == "$NAMESPACE/"*" to $DESTINATION" ]] || continue
    name=${move#*/}
    name=${name%% *}
    # A copy may run for hours, and that of another plan is not this one's to join.
    if [ "$TARGET_KIND" != class ] || is_numbered "$name"; then add_claim "$name"; fi
  done <<<"$RECORDS"

  [ "$TARGET_KIND" = namespace ] || [ "${#NUMBERED[@]}" != 0 ] || return 0
  names=$(kube get persistentvolumeclaims --namespace "$NAMESPACE" --output 'jsonpath={.items[*].metadata.name}')
  OTHER_CLAIMS=''
  for name in $names; do
    if is_numbered "$name"; then add_claim "$name"; fi
    [[ " ${CLAIMS[*]} " == *" $name "* ]] || OTHER_CLAIMS="$OTHER_CLAIMS $name"
  done
}

is_numbered() {
  local prefix
  for prefix in ${NUMBERED[@]+"${NUMBERED[@]}"}; do
    [[ ! $1 =~ ^"$prefix"-[0-9]+$ ]] || return 0
  done
  return 1
}

add_claim() {
  check_name claim "$1"
  [[ " ${CLAIMS[*]} " == *" $1 "* ]] || CLAIMS+=("$1")
}

is_companion() { [ "$CLAIM" != "${CLAIMS[0]}" ]; }

# No claim is touched until all have passed. check_claim sets $SKIP for one that needs nothing.
check_each_claim() {
  TO_MOVE=()
  for CLAIM in "${CLAIMS[@]}"; do
    SKIP='' DETAILS='' NEW_NODE_TERM=''
    check_claim
    if [ -n "$SKIP" ]; then
      say "$SKIP"
      continue
    fi
    say "Move:      claim $MOVE"
    say "Volume:    $VOLUME, reclaim policy $POLICY$DETAILS"
    if $RESUMING; then say "This move was interrupted, and will go on from where it stopped."; fi
    TO_MOVE+=("$CLAIM|$MOVE|$VOLUME|$POLICY|$OLD_CLAIM_UID|$OLD_VOLUME_UID|$RESUMING|$NEW_NODE_TERM")
  done
}

find_unfinished_move() {
  local name
  MOVE="$NAMESPACE/$CLAIM to $DESTINATION" VOLUME='' RESUMING=true
  while IFS='|' read -r name move POLICY OLD_CLAIM_UID OLD_VOLUME_UID; do
    [[ $move == "$NAMESPACE/$CLAIM to "* ]] || continue
    [ "$move" = "$MOVE" ] || stop "Volume $name is in the middle of another move: $move. Finish that one first."
    VOLUME=$name
    return 0
  done <<<"$RECORDS"
}

check_claim_and_volume() {
  read_claim "$NAMESPACE"
  [ -n "$claim_uid" ] || stop "There is no claim $CLAIM in namespace $NAMESPACE." \
    "If it has never been applied, take it out of CLAIMS at the top of this script."
  if is_companion && [ "$claim_phase" = Pending ]; then
    SKIP="Claim $NAMESPACE/$CLAIM is Pending, so it has no volume to move."
    return 0
  fi
  [ "$claim_phase" = Bound ] || stop "Claim $NAMESPACE/$CLAIM is $claim_phase, not Bound, so it has no volume to move."
  VOLUME=$claim_volume
  [ -z "$claim_deleted" ] || stop "Claim $NAMESPACE/$CLAIM is being deleted, and goes when its last pod does." \
    "To keep the data, set the reclaim policy of volume $VOLUME to Retain before you stop any pod."
  read_volume
  [ "$volume_holder_uid" = "$claim_uid" ] || stop "Volume $VOLUME is not bound to claim $NAMESPACE/$CLAIM."
  [ -z "$volume_deleted" ] || stop "Volume $VOLUME is being deleted, and would go with the claim."
  [ -z "$move" ] || stop "Volume $VOLUME is in the middle of another move: $move. Finish that one first."
  POLICY=$volume_policy OLD_CLAIM_UID=$claim_uid OLD_VOLUME_UID=$volume_uid RESUMING=false
}

# A claim that asks for this very volume is the new claim, whoever made it.
check_target_is_free() {
  read_claim "$NEW_NAMESPACE"
  [ -n "$claim_uid" ] && [ "$claim_uid" != "$OLD_CLAIM_UID" ] || return 0
  [ "$claim_volume" = "$VOLUME" ] || stop "The target is taken: claim $NEW_NAMESPACE/$CLAIM exists, and is not for volume $VOLUME." \
    "If a StatefulSet or a GitOps controller made it, stop that, and delete the claim once you know that it is empty."
  [ -z "$claim_deleted" ] || stop "Claim $NEW_NAMESPACE/$CLAIM is being deleted. Run this again when it has gone."
}

check_no_pod_uses_old_claim() {
  find_pods_using_old_claim
  [ -z "$users" ] || stop "Pods still use claim $NAMESPACE/$CLAIM:$users" "README.md says how to stop them safely."
}

# Sets $users. Finished pods count: they too keep a claim from being deleted. The script's own pods do not.
find_pods_using_old_claim() {
  local pods pod claims
  users=''
  read_claim "$NAMESPACE"
  [ "$claim_uid" = "$OLD_CLAIM_UID" ] || return 0
  [[ " $claim_owners " != *" Pod "* ]] || stop "Claim $NAMESPACE/$CLAIM belongs to a pod, and is deleted with it." \
    "To keep the data, set the reclaim policy of volume $VOLUME to Retain before you stop that pod."
  pods=$(kube get pods --namespace "$NAMESPACE" --selector "claimcheck/move!=$OLD_CLAIM_UID" --output \
    'jsonpath={range .items[*]}{.metadata.name} {.spec.volumes[*].persistentVolumeClaim.claimName}{"\n"}{end}')
  while read -r pod claims; do
    [[ " $claims " != *" $CLAIM "* ]] || users="$users $pod"
  done <<<"$pods"
}

confirm() {
  if [ "${#TO_MOVE[@]}" = 0 ]; then
    rm -f "$UNFINISHED_FILE" "$NEW_VOLUME_FILE"
    say "Nothing to do."
    exit 0
  fi
  say "Back up the data first. This script saves the Kubernetes objects, not what is on the volume."
  ask "make this move"
  write_file "$UNFINISHED_FILE" "$NAMESPACE_UID $NAMESPACE $CONTEXT"
}

ask() {
  local answer
  $ASK || return 0
  printf 'Type yes to %s in context %s: ' "$1" "$CONTEXT"
  read -r answer || answer=''
  [ "$answer" = yes ] || stop "Not confirmed. This run changed nothing."
}

# ---- Steps

for_each_claim() {
  local checked step
  for checked in "${TO_MOVE[@]}"; do
    IFS='|' read -r CLAIM MOVE VOLUME POLICY OLD_CLAIM_UID OLD_VOLUME_UID RESUMING NEW_NODE_TERM <<<"$checked"
    for step in "$@"; do "$step"; done
  done
}

finish() {
  rm -f "$UNFINISHED_FILE"
  say "Done. Now update the manifests: see README.md."
}

save_objects() {
  local folder="$STATE/$OLD_CLAIM_UID" claim volume new_claim changes claim_managers
  if $RESUMING; then return 0; fi
  claim=$(kube get persistentvolumeclaim "$CLAIM" --namespace "$NAMESPACE" --output json)
  volume=$(kube get persistentvolume "$VOLUME" --output json)
  write_file "$folder/claim.json" "$claim"
  write_file "$folder/volume.json" "$volume"
  say "Saved the claim and the volume in $folder"

  # A copy that kept the old binding would be Lost. The class is written out, so that no default takes its place.
  read_claim "$NAMESPACE"
  new_claim=$(edit_json '{
    "metadata": {'"$SERVER_FIELDS"', "namespace": "'"$NEW_NAMESPACE"'", "annotations": {
      "pv.kubernetes.io/bind-completed": null, "pv.kubernetes.io/bound-by-controller": null,
      "volume.kubernetes.io/selected-node": null, "volume.kubernetes.io/storage-provisioner": null,
      "volume.beta.kubernetes.io/storage-provisioner": null, "kubectl.kubernetes.io/last-applied-configuration": null}},
    "spec": {"storageClassName": "'"$claim_class"'"},
    "status": null}' <<<"$claim")
  new_claim_changes
  [ "$changes" = '{}' ] || new_claim=$(edit_json "$changes" <<<"$new_claim")
  fetch '{.metadata.managedFields}' persistentvolumeclaim "$CLAIM" --namespace "$NAMESPACE"
  claim_managers=$fetched
  fetch '{.metadata.managedFields}' persistentvolume "$VOLUME"
  kube annotate persistentvolume "$VOLUME" "claimcheck/move=$MOVE" "claimcheck/move-policy=$POLICY" \
    "claimcheck/move-claim-uid=$OLD_CLAIM_UID" "claimcheck/move-volume-uid=$OLD_VOLUME_UID" \
    "claimcheck/move-claim-managers=$claim_managers" "claimcheck/move-volume-managers=$fetched" \
    "claimcheck/move-new-claim=$new_claim" >/dev/null
}

retain_volume() {
  read_volume
  [ -n "$volume_uid" ] && [ "$volume_policy" != Retain ] || return 0
  # Once it is Bound to the new claim, only the record is left to end.
  [ "$volume_phase $volume_holder" != "Bound $NEW_NAMESPACE/$CLAIM" ] || [ "$volume_holder_uid" = "$OLD_CLAIM_UID" ] || return 0
  say "Setting the reclaim policy of volume $VOLUME to Retain."
  patch_volume '{"spec": {"persistentVolumeReclaimPolicy": "Retain"}}'
}

require_retain() {
  [ "$volume_policy" = Retain ] || stop "The reclaim policy of volume $VOLUME is $volume_policy, not Retain." \
    "Something sets it back. Suspend whatever applies your manifests, and run this again."
}

# The new claim names the volume, so it gets no other, and waits as Pending for bind_new_claim.
create_new_claim() {
  check_target_is_free
  [ -z "$claim_uid" ] || return 0
  say "Creating claim $NEW_NAMESPACE/$CLAIM."
  fetch '{.metadata.annotations.claimcheck/move-new-claim}' persistentvolume "$VOLUME"
  create "$fetched"
}

ask_to_delete_old_claim() {
  check_no_pod_uses_old_claim
  [ "$claim_uid" = "$OLD_CLAIM_UID" ] && [ -z "$claim_deleted" ] || return 0
  read_volume
  require_retain
  say "Retain is confirmed. Deleting claim $NAMESPACE/$CLAIM."
  delete_exactly "namespaces/$NAMESPACE/persistentvolumeclaims/$CLAIM" "\"uid\":\"$OLD_CLAIM_UID\""
}

delete_old_claim() {
  ask_to_delete_old_claim
  [ "$claim_uid" != "$OLD_CLAIM_UID" ] || wait_until old_claim_is_gone
  if [ -n "$claim_uid" ] && [ "$NAMESPACE" != "$NEW_NAMESPACE" ]; then
    say "Warning: something has re-created claim $NAMESPACE/$CLAIM. That one does not hold your data, and is left alone."
  fi
}

old_claim_is_gone() {
  read_claim "$NAMESPACE"
  waiting_for="claim $NAMESPACE/$CLAIM to go. It is held by $claim_finalizers. Has a pod started to use it?"
  [ "$claim_uid" != "$OLD_CLAIM_UID" ]
}

# The reference goes straight from the old claim to the new one, so the volume is never free for a third.
# An argument names another claim that may have held the volume.
bind_new_claim() {
  read_claim "$NEW_NAMESPACE"
  [ "$claim_volume" = "$VOLUME" ] || stop "Claim $NEW_NAMESPACE/$CLAIM was deleted or replaced. Run this again."
  read_volume
  # A volume that is reserved for the claim by name is bound by Kubernetes itself.
  if [ "$volume_holder_uid" != "$claim_uid" ] && [ "$volume_holder $volume_holder_uid" != "$NEW_NAMESPACE/$CLAIM " ]; then
    [ "$volume_holder_uid" = "$OLD_CLAIM_UID" ] || [ "$volume_holder" = "$NEW_NAMESPACE/$CLAIM" ] ||
      [ "$volume_holder" = / ] || [ "$volume_holder" = "${1:-/}" ] || stop "Volume $VOLUME has been given to claim $volume_holder."
    say "Binding the volume to claim $NEW_NAMESPACE/$CLAIM."
    patch_volume '{"spec": {"claimRef": {"apiVersion": "v1", "kind": "PersistentVolumeClaim",
      "namespace": "'"$NEW_NAMESPACE"'", "name": "'"$CLAIM"'", "uid": "'"$claim_uid"'", "resourceVersion": null}}}'
  fi
  wait_until both_are_bound
}

both_are_bound() {
  read_claim "$NEW_NAMESPACE"
  read_volume
  waiting_for="claim $NEW_NAMESPACE/$CLAIM to be Bound. It is $claim_phase: kubectl describe gives the reason."
  [ "$claim_phase $volume_phase" = "Bound Bound" ] && [ "$volume_holder_uid" = "$claim_uid" ] && [ -z "$claim_deleted" ]
}

# Whoever creates an object owns its fields, and a server-side apply, as by Helm 4 or Flux, refuses to change another's.
# So the old claim's managers get theirs back. The volume's name gets one more, or an apply without it would remove it.
# An argument names the volume that has the record.
restore_claim_managers() {
  local managers own='{"manager":"claimcheck","operation":"Update","apiVersion":"v1","fieldsType":"FieldsV1",'
  own+='"fieldsV1":{"f:spec":{"f:volumeName":{}}}}'
  fetch '{.metadata.annotations.claimcheck/move-claim-managers}' persistentvolume "${1:-$VOLUME}"
  managers=$fetched
  [ -n "$managers" ] || return 0
  fetch '{.metadata.managedFields[*].manager}' persistentvolumeclaim "$CLAIM" --namespace "$NEW_NAMESPACE"
  [[ " $fetched " == *" $CREATOR "* ]] || return 0
  kube patch persistentvolumeclaim "$CLAIM" --namespace "$NEW_NAMESPACE" --type merge \
    --patch '{"metadata": {"managedFields": '"${managers%]},$own]"'}}' >/dev/null
}

# The patch fails if the volume has changed since it was seen Bound.
restore_policy() {
  say "Claim $NEW_NAMESPACE/$CLAIM is Bound to volume $VOLUME. Restoring the reclaim policy to $POLICY."
  [ "$volume_policy" = "$POLICY" ] || patch_volume '{"metadata": {"resourceVersion": "'"$volume_version"'"},
    "spec": {"persistentVolumeReclaimPolicy": "'"$POLICY"'"}}'
}

# A patch owns the fields that it changes, so the volume's managers come back in the last one, which only removes some.
end_record() {
  fetch '{.metadata.annotations.claimcheck/move-volume-managers}' persistentvolume "$VOLUME"
  patch_volume '{"metadata": {"annotations": {'"$NO_RECORD"'}, "managedFields": '"${fetched:-null}"'}}'
  rm -f "$NEW_VOLUME_FILE"
}

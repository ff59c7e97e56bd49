# ---- Steps. A check looks at the cluster, and its action goes on from what the check has read.

# NUMBER TITLE CHECK ACTION
step() {
  if "$3"; then return 0; fi
  say "Step $1 for $SUBJECT: $2"
  "$4"
}

# The data is on $VOLUME. It ends up on $NEW_VOLUME, which is another one only after a copy.
for_each_claim() {
  local checked
  for checked in "${TO_MOVE[@]}"; do
    IFS='|' read -r CLAIM MOVE VOLUME POLICY OLD_CLAIM_UID OLD_VOLUME_UID RESUMING NEW_NODE_TERM <<<"$checked"
    NEW_VOLUME=$VOLUME NEW_POLICY=$POLICY SUBJECT=$CLAIM
    find_destination
    "$1"
  done
}

finish() {
  rm -f "$UNFINISHED_FILE"
  say "Done. Go on with README.md."
}

objects_are_saved() { $RESUMING; }

save_objects() {
  local folder="$STATE/$OLD_CLAIM_UID" claim volume new_claim changes claim_managers
  claim=$(kube get persistentvolumeclaim "$CLAIM" --namespace "$NAMESPACE" --output json)
  volume=$(kube get persistentvolume "$VOLUME" --output json)
  write_file "$folder/claim.json" "$claim"
  write_file "$folder/volume.json" "$volume"

  # A copy that kept the old binding would be Lost. The class is written out, so that no default takes its place.
  read_old_claim
  new_claim=$(edit_json '{
    "metadata": {'"$SERVER_FIELDS"', "namespace": "'"$NEW_NAMESPACE"'", "name": "'"$NEW_CLAIM"'", "annotations": {
      "pv.kubernetes.io/bind-completed": null, "pv.kubernetes.io/bound-by-controller": null,
      "volume.kubernetes.io/selected-node": null, "volume.kubernetes.io/storage-provisioner": null,
      "volume.beta.kubernetes.io/storage-provisioner": null, "kubectl.kubernetes.io/last-applied-configuration": null}},
    "spec": {"storageClassName": "'"$claim_class"'"},
    "status": null}' <<<"$claim")
  new_claim_changes
  [ -z "$changes" ] || new_claim=$(edit_json "$changes" <<<"$new_claim")
  [ -z "$ARRIVAL" ] || new_claim=$(edit_json "$ARRIVAL" <<<"$new_claim")
  fetch '{.metadata.managedFields}' persistentvolumeclaim "$CLAIM" --namespace "$NAMESPACE"
  claim_managers=$fetched
  fetch '{.metadata.managedFields}' persistentvolume "$VOLUME"
  kube annotate persistentvolume "$VOLUME" "claimcheck/move=$MOVE" "claimcheck/move-policy=$POLICY" \
    "claimcheck/move-claim-uid=$OLD_CLAIM_UID" "claimcheck/move-volume-uid=$OLD_VOLUME_UID" \
    "claimcheck/move-claim-managers=$claim_managers" "claimcheck/move-volume-managers=$fetched" \
    "claimcheck/move-new-claim=$new_claim" >/dev/null
}

# Once it is Bound to the new claim, only the record is left to end.
volume_is_retained() {
  read_volume "$VOLUME"
  [ -z "$volume_uid" ] || [ "$volume_policy" = Retain ] ||
    { [ "$volume_phase $volume_holder" = "Bound $NEW_NAMESPACE/$NEW_CLAIM" ] && [ "$volume_holder_uid" != "$OLD_CLAIM_UID" ]; }
}

retain_volume() { patch_volume "$VOLUME" '{"spec": {"persistentVolumeReclaimPolicy": "Retain"}}'; }

require_retain() {
  read_volume "$1"
  [ "$volume_policy" = Retain ] || stop "The reclaim policy of volume $1 is $volume_policy, not Retain." \
    "Something sets it back. Suspend whatever applies your manifests, and run this again."
}

new_claim_exists() {
  check_target_is_free "$NEW_VOLUME"
  [ -n "$claim_uid" ]
}

# The new claim names the volume, so it gets no other, and waits as Pending for bind_new_claim.
create_new_claim() {
  fetch '{.metadata.annotations.claimcheck/move-new-claim}' persistentvolume "$VOLUME"
  [ "$NEW_VOLUME" = "$VOLUME" ] || fetched=$(edit_json '{"spec": {"volumeName": "'"$NEW_VOLUME"'"}}' <<<"$fetched")
  create "$fetched"
}

old_claim_is_gone() {
  read_old_claim
  waiting_for="claim $NAMESPACE/$CLAIM to go. It is held by $claim_finalizers. Has a pod started to use it?"
  [ "$claim_uid" != "$OLD_CLAIM_UID" ]
}

ask_to_delete_old_claim() {
  check_no_pod_uses_old_claim
  [ "$claim_uid" = "$OLD_CLAIM_UID" ] && [ -z "$claim_deleted" ] || return 0
  require_retain "$VOLUME"
  delete_exactly "/api/v1/namespaces/$NAMESPACE/persistentvolumeclaims/$CLAIM" "\"uid\":\"$OLD_CLAIM_UID\""
}

delete_old_claim() {
  ask_to_delete_old_claim
  wait_until old_claim_is_gone
}

both_are_bound() {
  read_new_claim
  read_volume "$NEW_VOLUME"
  waiting_for="claim $NEW_NAMESPACE/$NEW_CLAIM to be Bound. It is $claim_phase: kubectl describe gives the reason."
  [ "$claim_phase $volume_phase" = "Bound Bound" ] && [ "$volume_holder_uid" = "$claim_uid" ] && [ -z "$claim_deleted" ]
}

# The reference goes straight from the old claim to the new one, so the volume is never free for a third.
bind_new_claim() {
  local new=$NEW_NAMESPACE/$NEW_CLAIM
  [ "$claim_volume" = "$NEW_VOLUME" ] || stop "Claim $new was deleted or replaced. Run this again."
  # A volume that is reserved for the claim by name is bound by Kubernetes itself.
  if [ "$volume_holder_uid" != "$claim_uid" ] && [ "$volume_holder $volume_holder_uid" != "$new " ]; then
    [ "$volume_holder_uid" = "$OLD_CLAIM_UID" ] || [ "$volume_holder" = "$new" ] || [ "$volume_holder" = / ] ||
      [ "$volume_holder" = "$NAMESPACE/${TEMPORARY_CLAIM:-}" ] || stop "Volume $NEW_VOLUME has been given to claim $volume_holder."
    patch_volume "$NEW_VOLUME" '{"spec": {"claimRef": {"apiVersion": "v1", "kind": "PersistentVolumeClaim",
      "namespace": "'"$NEW_NAMESPACE"'", "name": "'"$NEW_CLAIM"'", "uid": "'"$claim_uid"'", "resourceVersion": null}}}'
  fi
  wait_until both_are_bound
}

# KIND NAME
is_handed_back() {
  fetch '{.metadata.managedFields[*].manager}' "$1" "$2" --namespace "$NEW_NAMESPACE"
  [[ " $fetched " != *" $CREATOR "* ]]
}

claim_is_handed_back() { is_handed_back persistentvolumeclaim "$NEW_CLAIM"; }

# Whoever creates an object owns its fields, and a server-side apply, as by Helm 4 or Flux, refuses to change another's.
# So the old claim's managers get theirs back. Under a new name it may have another tool, so its fields are left to nobody.
# The volume's name gets an owner in any case, or an apply without it would remove it.
hand_claim_back() {
  local own='{"manager":"claimcheck","operation":"Update","apiVersion":"v1","fieldsType":"FieldsV1",'
  own+='"fieldsV1":{"f:spec":{"f:volumeName":{}}}}'
  fetch '{.metadata.annotations.claimcheck/move-claim-managers}' persistentvolume "$VOLUME"
  if [ -n "$fetched" ] && [ "$NEW_CLAIM" = "$CLAIM" ]; then own="${fetched%]},$own]"; else own="[$own]"; fi
  kube patch persistentvolumeclaim "$NEW_CLAIM" --namespace "$NEW_NAMESPACE" --type merge \
    --patch '{"metadata": {"managedFields": '"$own"'}}' >/dev/null
}

policy_is_restored() {
  wait_until both_are_bound
  [ "$volume_policy" = "$NEW_POLICY" ]
}

# The patch fails if the volume has changed since it was seen Bound.
restore_policy() {
  patch_volume "$NEW_VOLUME" '{"metadata": {"resourceVersion": "'"$volume_version"'"},
    "spec": {"persistentVolumeReclaimPolicy": "'"$NEW_POLICY"'"}}'
}

record_has_ended() {
  read_volume "$VOLUME"
  [ -z "$move" ]
}

# A patch owns the fields that it changes, so the volume's managers come back in the last one, which only removes some.
end_record() {
  fetch '{.metadata.annotations.claimcheck/move-volume-managers}' persistentvolume "$VOLUME"
  patch_volume "$VOLUME" '{"metadata": {"annotations": {'"$NO_RECORD"'}, "managedFields": '"${fetched:-null}"'}}'
  report_arrival
}

report_arrival() {
  read_volume "$NEW_VOLUME"
  say "Claim $NEW_NAMESPACE/$NEW_CLAIM is Bound to volume $NEW_VOLUME, with reclaim policy $volume_policy."
  [ "$volume_policy" = "$NEW_POLICY" ] || say "It was $NEW_POLICY. README.md says when to set that again."
  stays_in_place && return 0
  read_old_claim
  [ -z "$claim_uid" ] ||
    say "Warning: something has re-created claim $NAMESPACE/$CLAIM. That one does not hold your data, and is left alone."
}

# ---- Pinning a volume to another node

JOINS_UNFINISHED=true

check_own_options() { check_name node "$NODE"; }

check_everything() {
  NEW_VOLUME_FILE=$STATE/new-volume.json
  find_claims
  check_each_claim
}

check_claim() {
  find_unfinished_move
  [ -n "$VOLUME" ] || resume_between_volumes
  [ -n "$VOLUME" ] || check_claim_and_volume
  [ -n "$SKIP" ] || choose_node_affinity
  [ -z "$SKIP" ] || return 0
  check_target_is_free "$VOLUME"
  check_no_pod_uses_old_claim
}

new_claim_changes() { changes=''; }

# Between the deletion of the old volume object and the creation of the new one, the record is the saved file.
resume_between_volumes() {
  local name uid
  read_old_claim
  [ -n "$claim_volume" ] || return 0
  name=$claim_volume uid=$claim_uid
  fetch '{.metadata.uid}' persistentvolume "$name"
  [ -z "$fetched" ] || return 0

  if [ ! -f "$NEW_VOLUME_FILE" ]; then
    fetch_copy_from_claim
    [ -n "$fetched" ] || stop "Claim $NAMESPACE/$CLAIM names volume $name, which does not exist."
    # Anyone who can edit the claim can edit this copy, so it is not used unread.
    write_file "$NEW_VOLUME_FILE.unchecked" "$fetched"
    stop "Volume $name is deleted, its data is retained, and the saved definition of its replacement is lost." \
      "The claim held a copy, which is now in $NEW_VOLUME_FILE.unchecked" \
      "Check that it names the right disk or path, drop .unchecked from the file's name, and run this again."
  fi
  fetched=$(kube patch --local --filename "$NEW_VOLUME_FILE" --type merge --patch '{}' \
    --output "jsonpath={.metadata.name}|$RECORD")
  IFS='|' read -r VOLUME move POLICY OLD_CLAIM_UID OLD_VOLUME_UID <<<"$fetched"
  [ "$VOLUME $move" = "$name $MOVE" ] || stop "$NEW_VOLUME_FILE belongs to another move."
  [ "$uid" != "$OLD_CLAIM_UID" ] || stop "Volume $name was deleted by something other than this script."
}

# Keeps the keys that pin the volume and takes their values from the target node,
# whose hostname label need not be its name.
choose_node_affinity() {
  local rules list key operator values value labels='' fields='' summary='' pinned=false changed=false
  read_volume "$VOLUME"
  [ "$volume_uid" = "$OLD_VOLUME_UID" ] || return 0
  fetch '{.metadata.name}' node "$NODE"
  [ -n "$fetched" ] || stop "There is no node $NODE."

  rules=$(kube get persistentvolume "$VOLUME" --output 'go-template=
    {{- with .spec.nodeAffinity}}{{if eq (len .required.nodeSelectorTerms) 1}}
      {{- range $list, $rules := index .required.nodeSelectorTerms 0}}{{range $rules}}
        {{- $list}} {{.key}} {{.operator}}{{range .values}} {{.}}{{end}}{{"\n"}}
      {{- end}}{{end}}
    {{- end}}{{end}}')
  while read -r list key operator values; do
    [ -n "$list" ] || continue
    [ "$operator" = In ] || stop "The node affinity of volume $VOLUME uses $operator. This script can rewrite only In."
    if [ "$list" = matchFields ]; then
      value=$NODE
      fields="$fields,{\"key\":\"$key\",\"operator\":\"In\",\"values\":[\"$value\"]}"
    else
      value=$(kube get node "$NODE" --output "go-template={{with index .metadata.labels \"$key\"}}{{.}}{{end}}")
      [ -n "$value" ] || stop "Volume $VOLUME is pinned by the label $key, which node $NODE does not have."
      labels="$labels,{\"key\":\"$key\",\"operator\":\"In\",\"values\":[\"$value\"]}"
    fi
    case $key in metadata.name | */hostname | */node | */nodename | */nodeid) pinned=true ;; esac
    [ "$values" = "$value" ] || changed=true
    summary="$summary, $key: $values -> $value"
  done <<<"$rules"

  if ! $pinned && is_companion; then
    SKIP="Volume $VOLUME of claim $CLAIM is not pinned to one node."
    return 0
  fi
  $pinned || stop "Volume $VOLUME is not pinned to one node, so there is nothing to re-point." \
    "A network disk follows its pod within its zone. To reach another zone, restore a snapshot there."
  $changed || $RESUMING || SKIP="Volume $VOLUME is already pinned to $NODE."
  DETAILS=$summary
  NEW_NODE_TERM="{\"matchExpressions\":[${labels#,}],\"matchFields\":[${fields#,}]}"
}

wait_for_driver() { wait_until driver_knows_of_retain; }

# A CSI provisioner drops its finalizer once it has seen Retain. Until then the volume object could not go.
driver_knows_of_retain() {
  read_volume "$VOLUME"
  waiting_for="the storage driver to see Retain and drop its finalizer from volume $VOLUME. Is the driver running?"
  [ "$volume_uid" != "$OLD_VOLUME_UID" ] || [[ $volume_finalizers != *external-provisioner.volume.kubernetes.io/finalizer* ]]
}

volume_is_replaced() {
  read_volume "$VOLUME"
  [ -n "$volume_uid" ] && [ "$volume_uid" != "$OLD_VOLUME_UID" ] && [ "$move" = "$MOVE" ]
}

replace_volume() {
  if [ "$volume_uid" = "$OLD_VOLUME_UID" ]; then
    if [ -z "$volume_deleted" ]; then
      wait_until volume_is_released
      save_new_volume
      require_retain "$VOLUME"
      delete_exactly "/api/v1/persistentvolumes/$VOLUME" "\"uid\":\"$OLD_VOLUME_UID\",\"resourceVersion\":\"$volume_version\""
    elif [ ! -f "$NEW_VOLUME_FILE" ]; then
      save_new_volume
    fi
    wait_until old_volume_is_gone
  fi
  [ -z "$volume_uid" ] ||
    stop "Something else has re-created volume $VOLUME. Suspend whatever applies your manifests, and run this again."
  kube create --filename "$NEW_VOLUME_FILE" >/dev/null
}

# The new object keeps Retain and the record of the move, and is reserved for the claim from the start.
# The claim carries a second copy, in case this folder is lost while there is no volume object.
save_new_volume() {
  local json
  json=$(kube get persistentvolume "$VOLUME" --output json | edit_json '{
    "metadata": {'"$SERVER_FIELDS"', "annotations": {
      "pv.kubernetes.io/bound-by-controller": null, "kubectl.kubernetes.io/last-applied-configuration": null}},
    "spec": {
      "persistentVolumeReclaimPolicy": "Retain",
      "claimRef": {"uid": null, "resourceVersion": null},
      "nodeAffinity": {"required": {"nodeSelectorTerms": ['"$NEW_NODE_TERM"']}}},
    "status": null}')
  write_file "$NEW_VOLUME_FILE" "$json"
  fetch_copy_from_claim
  [ "$fetched" = "$json" ] || kube annotate --overwrite persistentvolumeclaim "$CLAIM" --namespace "$NAMESPACE" \
    "claimcheck/move-new-volume=$json" >/dev/null
}

fetch_copy_from_claim() {
  fetch '{.metadata.annotations.claimcheck/move-new-volume}' persistentvolumeclaim "$CLAIM" --namespace "$NAMESPACE"
}

spare_definitions_are_gone() {
  fetch_copy_from_claim
  [ -z "$fetched" ] && [ ! -f "$NEW_VOLUME_FILE" ]
}

drop_spare_definitions() {
  rm -f "$NEW_VOLUME_FILE"
  [ -z "$fetched" ] ||
    kube annotate persistentvolumeclaim "$CLAIM" --namespace "$NAMESPACE" claimcheck/move-new-volume- >/dev/null
}

volume_is_released() {
  read_volume "$VOLUME"
  waiting_for="volume $VOLUME to be Released. It is $volume_phase, for claim $volume_holder."
  [ "$volume_phase" = Released ]
}

old_volume_is_gone() {
  read_volume "$VOLUME"
  waiting_for="the object of volume $VOLUME to go. It is held by $volume_finalizers. Is it still attached to a node?"
  [ "$volume_uid" != "$OLD_VOLUME_UID" ]
}

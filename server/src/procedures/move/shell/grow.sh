# ---- Growing a StatefulSet's claims

JOINS_UNFINISHED=false

check_own_options() {
  check_name StatefulSet "$SET"
  check_name template "$TEMPLATE"
}

check_everything() {
  NEW_SET_FILE=$STATE/new-statefulset.json SET_MANAGERS_FILE=$STATE/statefulset-managers
  check_set
  find_claims
  check_each_claim
}

read_set() {
  local fields='{.metadata.uid}|{.metadata.deletionTimestamp}|{.metadata.ownerReferences[*].kind}|{.spec.updateStrategy.type}'
  fields+='|{.status.currentRevision}|{.status.updateRevision}|{.spec.volumeClaimTemplates[*].metadata.name}'
  fields+="|{.spec.volumeClaimTemplates[?(@.metadata.name=='$TEMPLATE')].spec.resources.requests.storage}"
  fetch "$fields" statefulset "$SET" --namespace "$NAMESPACE"
  IFS='|' read -r set_uid set_deleted set_owners set_strategy set_revision set_next_revision set_templates set_size <<<"$fetched"
}

set_has_grown() {
  read_set
  [ -n "$set_uid" ] && [ -z "$set_deleted" ] && [ "$(bytes_of "$set_size")" = "$BYTES" ]
}

check_set() {
  SET_HAS_GROWN=true
  if set_has_grown; then return 0; fi
  SET_HAS_GROWN=false
  if [ -z "$set_uid" ] || [ -n "$set_deleted" ]; then
    [ -f "$NEW_SET_FILE" ] || stop "There is no StatefulSet $SET in namespace $NAMESPACE." \
      "If an earlier run deleted it, its pods still run. Apply the edited manifests, and run this again."
    return 0
  fi
  [ -n "$set_size" ] || stop "StatefulSet $SET has no claim template $TEMPLATE."
  [ "$(bytes_of "$set_size")" -lt "$BYTES" ] || stop "The template has $set_size already, and a claim cannot shrink in place."
  [ -z "$set_owners" ] || stop "StatefulSet $SET belongs to a $set_owners. Set the size there."
  # The new object would not know which pods are of the old revision.
  [ "$set_strategy" = OnDelete ] || [ "$set_revision" = "$set_next_revision" ] ||
    stop "StatefulSet $SET is in the middle of a rollout. Finish that first."
}

check_claim() {
  find_volume
  [ -z "$SKIP" ] || return 0
  if claim_has_grown; then
    $RESUMING || ! $SET_HAS_GROWN || SKIP="Claim $NAMESPACE/$CLAIM has $capacity already."
    return 0
  fi
  DETAILS=", size $capacity -> $SIZE"
  read_old_claim
  fetched=''
  [ -z "$claim_class" ] || fetch '{.allowVolumeExpansion}' storageclass "$claim_class"
  [ "$fetched" = true ] || stop "Claim $NAMESPACE/$CLAIM cannot grow: its class, ${claim_class:-none}, does not have allowVolumeExpansion: true." \
    "Set that if the driver can grow a volume. Otherwise plan a copy, with --to-class and --size."
}

new_claim_changes() { changes=''; }

growth_is_safe() { $SET_HAS_GROWN || volume_is_retained; }

read_sizes() {
  fetch '{.spec.resources.requests.storage}|{.status.capacity.storage}|{.status.conditions[*].type}' \
    persistentvolumeclaim "$CLAIM" --namespace "$NAMESPACE"
  IFS='|' read -r request capacity conditions <<<"$fetched"
}

growth_is_requested() {
  read_sizes
  [ "$(bytes_of "$request")" -ge "$BYTES" ]
}

request_growth() {
  kube patch persistentvolumeclaim "$CLAIM" --namespace "$NAMESPACE" --type merge \
    --patch '{"spec": {"resources": {"requests": {"storage": "'"$SIZE"'"}}}}' >/dev/null
}

# A filesystem that no pod has mounted grows when one next does.
claim_has_grown() {
  growth_is_requested || return 1
  [ "$(bytes_of "$capacity")" -lt "$BYTES" ] || return 0
  waiting_for="claim $NAMESPACE/$CLAIM to grow: kubectl describe gives the reason. Some drivers grow only a volume that no pod uses."
  [[ $conditions == *FileSystemResizePending* ]] || return 1
  find_pods_using_old_claim
  waiting_for="the filesystem of claim $NAMESPACE/$CLAIM to grow. Its driver may need a new mount: kubectl delete pod$users"
  [ -z "$users" ]
}

wait_for_growth() { wait_until claim_has_grown; }

for_the_set() {
  SUBJECT="StatefulSet $SET"
  "$1"
}

old_set_is_gone() {
  waiting_for="StatefulSet $SET to go. The garbage collector first frees its pods and claims."
  set_has_grown || [ -z "$set_uid" ]
}

require_retain_of_claim() { require_retain "$VOLUME"; }

delete_old_set() {
  if [ -z "$set_deleted" ]; then
    (for_each_claim require_retain_of_claim)
    save_new_set
    delete_exactly "/apis/apps/v1/namespaces/$NAMESPACE/statefulsets/$SET" "\"uid\":\"$set_uid\"" '"propagationPolicy":"Orphan"'
  fi
  wait_until old_set_is_gone
}

save_new_set() {
  local index=0 name json
  for name in $set_templates; do
    [ "$name" != "$TEMPLATE" ] || break
    index=$((index + 1))
  done
  json=$(kube get statefulset "$SET" --namespace "$NAMESPACE" --output json |
    edit_json '{"metadata": {'"$SERVER_FIELDS"', "generation": null}, "status": null}' |
    kube patch --local --filename - --type json --output json --patch \
      '[{"op": "replace", "path": "/spec/volumeClaimTemplates/'"$index"'/spec/resources/requests/storage", "value": "'"$SIZE"'"}]')
  fetch '{.metadata.managedFields}' statefulset "$SET" --namespace "$NAMESPACE"
  write_file "$SET_MANAGERS_FILE" "$fetched"
  write_file "$NEW_SET_FILE" "$json"
}

create_new_set() { create "$(cat "$NEW_SET_FILE")"; }

set_is_handed_back() { [ ! -f "$NEW_SET_FILE" ] && is_handed_back statefulset "$SET"; }

# If the saved managers are lost, the fields are left to nobody, which no apply conflicts with.
hand_set_back() {
  local managers=''
  [ ! -f "$SET_MANAGERS_FILE" ] || managers=$(cat "$SET_MANAGERS_FILE")
  [ -n "$managers" ] || managers='[{"manager":"claimcheck","operation":"Update","apiVersion":"apps/v1","fieldsType":"FieldsV1",
    "fieldsV1":{"f:spec":{"f:serviceName":{}}}}]'
  is_handed_back statefulset "$SET" || kube patch statefulset "$SET" --namespace "$NAMESPACE" --type merge \
    --patch '{"metadata": {"managedFields": '"$managers"'}}' >/dev/null
  rm -f "$NEW_SET_FILE" "$SET_MANAGERS_FILE"
}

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
    if $JOINS_UNFINISHED || is_numbered "$name"; then add_claim "$name"; fi
  done <<<"$RECORDS"

  OTHER_CLAIMS=''
  [ "$NEW_NAMESPACE" != "$NAMESPACE" ] || [ "${#NUMBERED[@]}" != 0 ] || return 0
  names=$(kube get persistentvolumeclaims --namespace "$NAMESPACE" --output 'jsonpath={.items[*].metadata.name}')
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

# Sets $NEW_CLAIM, and $ARRIVAL to the patch that suits it to its new manifest. An old name may stand for all its ordinals.
find_destination() {
  local index=0 name
  NEW_CLAIM=$CLAIM ARRIVAL=''
  for name in ${OLD_NAMES[@]+"${OLD_NAMES[@]}"}; do
    if [ "$CLAIM" = "$name" ] || [[ " ${NUMBERED[*]:-} " == *" $name "* && $CLAIM =~ ^"$name"-[0-9]+$ ]]; then
      NEW_CLAIM=${NEW_NAMES[index]}${CLAIM#"$name"} ARRIVAL=${ARRIVALS[index]}
      return 0
    fi
    index=$((index + 1))
  done
}

stays_in_place() { [ "$NEW_NAMESPACE/$NEW_CLAIM" = "$NAMESPACE/$CLAIM" ]; }

is_companion() { [ "$CLAIM" != "${CLAIMS[0]}" ]; }

# No claim is touched until all have passed. check_claim sets $SKIP for one that needs nothing.
check_each_claim() {
  TO_MOVE=()
  for CLAIM in "${CLAIMS[@]}"; do
    SKIP='' DETAILS='' NEW_NODE_TERM=''
    find_destination
    check_claim
    if [ -n "$SKIP" ]; then
      say "$SKIP"
      continue
    fi
    say "Move:      claim $MOVE"
    stays_in_place || say "Becomes:   claim $NEW_NAMESPACE/$NEW_CLAIM"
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

# Sets $VOLUME, or $SKIP for a claim that has arrived or has nothing to move.
find_volume() {
  find_unfinished_move
  [ -z "$VOLUME" ] || return 0
  stays_in_place || skip_if_already_moved
  [ -n "$SKIP" ] || check_claim_and_volume
}

skip_if_already_moved() {
  read_old_claim
  [ -z "$claim_uid" ] || return 0
  read_new_claim
  [ "$claim_phase" = Bound ] || return 0
  SKIP="There is no claim $NAMESPACE/$CLAIM, and $NEW_NAMESPACE/$NEW_CLAIM is Bound to volume $claim_volume."
}

check_claim_and_volume() {
  read_old_claim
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
  read_volume "$VOLUME"
  [ "$volume_holder_uid" = "$claim_uid" ] || stop "Volume $VOLUME is not bound to claim $NAMESPACE/$CLAIM."
  [ -z "$volume_deleted" ] || stop "Volume $VOLUME is being deleted, and would go with the claim."
  [ -z "$move" ] || stop "Volume $VOLUME is in the middle of another move: $move. Finish that one first."
  POLICY=$volume_policy OLD_CLAIM_UID=$claim_uid OLD_VOLUME_UID=$volume_uid RESUMING=false
}

# A claim that asks for this very volume is the new claim, whoever made it.
check_target_is_free() {
  read_new_claim
  [ -n "$claim_uid" ] && [ "$claim_uid" != "$OLD_CLAIM_UID" ] || return 0
  [ -n "$1" ] && [ "$claim_volume" = "$1" ] ||
    stop "The target is taken: claim $NEW_NAMESPACE/$NEW_CLAIM exists, and does not have the data of $NAMESPACE/$CLAIM." \
      "If a StatefulSet or a GitOps controller made it, stop that, and delete the claim once you know that it is empty."
  [ -z "$claim_deleted" ] || stop "Claim $NEW_NAMESPACE/$NEW_CLAIM is being deleted. Run this again when it has gone."
}

check_no_pod_uses_old_claim() {
  find_pods_using_old_claim
  [ -z "$users" ] || stop "Pods still use claim $NAMESPACE/$CLAIM:$users" "README.md says how to stop them safely."
}

# Sets $users. Finished pods count: they too keep a claim from being deleted. The script's own pods do not.
find_pods_using_old_claim() {
  local pods pod claims
  users=''
  read_old_claim
  [ "$claim_uid" = "$OLD_CLAIM_UID" ] || return 0
  [[ " $claim_owners " != *" Pod "* ]] || stop "Claim $NAMESPACE/$CLAIM belongs to a pod, and is deleted with it." \
    "To keep the data, set the reclaim policy of volume $VOLUME to Retain before you stop that pod."
  pods=$(kube get pods --namespace "$NAMESPACE" --selector "claimcheck/move!=$OLD_CLAIM_UID" --output \
    'jsonpath={range .items[*]}{.metadata.name} {.spec.volumes[*].persistentVolumeClaim.claimName}{"\n"}{end}') ||
    stop "Could not read the pods."
  while read -r pod claims; do
    [[ " $claims " != *" $CLAIM "* ]] || users="$users $pod"
  done <<<"$pods"
}

confirm() {
  if [ "${#TO_MOVE[@]}" = 0 ]; then
    rm -f "$UNFINISHED_FILE"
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

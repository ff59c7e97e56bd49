OWN_OPTIONS='  --also CLAIM      Take this claim along too.
  --leave-others    Leave the other claims of the namespace where they are.'

main() {
  read_options "$@"
  choose_cluster
  NEW_NAMESPACE=$TARGET
  check_target_namespace

  find_claims
  check_each_claim
  check_other_claims
  confirm

  # Every new claim comes first, so that a quota or a policy refuses it while all the old ones are still there.
  for_each_claim save_objects retain_volume create_new_claim
  for_each_claim delete_old_claim bind_new_claim restore_claim_managers restore_policy end_record
  finish
}

# ---- Moving to another namespace

check_target_namespace() {
  [ "$TARGET" != "$NAMESPACE" ] || stop "The claim would move from namespace $TARGET to the same namespace."
  fetch '{.status.phase}' namespace "$TARGET"
  [ "$fetched" = Active ] || stop "Namespace $TARGET does not exist, or is being deleted. Create it first."
}

check_claim() {
  find_unfinished_move
  if [ -z "$VOLUME" ]; then
    skip_if_already_moved
    [ -n "$SKIP" ] || check_claim_and_volume
    [ -z "$SKIP" ] || return 0
  fi
  check_target_is_free
  check_no_pod_uses_old_claim
}

skip_if_already_moved() {
  read_claim "$NAMESPACE"
  [ -z "$claim_uid" ] || return 0
  read_claim "$TARGET"
  [ "$claim_phase" = Bound ] || return 0
  SKIP="There is no claim $NAMESPACE/$CLAIM, and $TARGET/$CLAIM is Bound to volume $claim_volume."
}

check_other_claims() {
  [ -n "$OTHER_CLAIMS" ] || return 0
  $LEAVE_OTHERS || stop "Namespace $NAMESPACE has claims that this plan does not know:$OTHER_CLAIMS" \
    "The edits in README.md may move their owners too, and an apply that prunes would then delete them." \
    "Give --also NAME for each that must go along, and --leave-others once you know that the rest stay."
  say "Staying:  $OTHER_CLAIMS"
}

# Helm adopts an object only if it is marked for the namespace of the release.
new_claim_changes() {
  fetch '{.metadata.annotations.meta\.helm\.sh/release-namespace}' persistentvolumeclaim "$CLAIM" --namespace "$NAMESPACE"
  changes='{}'
  [ "$fetched" != "$NAMESPACE" ] || changes='{"metadata": {"annotations": {"meta.helm.sh/release-namespace": "'"$TARGET"'"}}}'
}

/** The part of move.sh that only a move to another namespace has. */
export const NAMESPACE_MOVE = String.raw`
main() {
  read_options "$@"
  choose_cluster
  NEW_NAMESPACE=$TARGET
  check_target_namespace

  find_unfinished_move
  if [ -z "$VOLUME" ]; then
    exit_if_already_moved
    check_claim_and_volume
  fi
  check_target_is_free
  check_no_pod_uses_old_claim
  confirm

  save_objects
  retain_volume
  create_new_claim # First, so that a quota or a policy refuses it while the old claim is still there.
  delete_old_claim
  bind_new_claim
  restore_policy
  say "Done. Claim $TARGET/$CLAIM is Bound to volume $VOLUME. Now update the manifests: see README.md."
}

# ---- Moving to another namespace

check_target_namespace() {
  [ "$TARGET" != "$NAMESPACE" ] || stop "The claim would move from namespace $TARGET to the same namespace."
  fetch '{.status.phase}' namespace "$TARGET"
  [ "$fetched" = Active ] || stop "Namespace $TARGET does not exist, or is being deleted. Create it first."
}

exit_if_already_moved() {
  read_claim "$NAMESPACE"
  [ -z "$claim_uid" ] || return 0
  read_claim "$TARGET"
  [ "$claim_phase" = Bound ] || return 0
  nothing_to_do "There is no claim $NAMESPACE/$CLAIM, and $TARGET/$CLAIM is Bound to volume $claim_volume."
}
`;

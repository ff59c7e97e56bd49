# ---- Binding a volume under another name, or in another namespace

JOINS_UNFINISHED=true

check_own_options() { :; }

check_everything() {
  if [ "$NEW_NAMESPACE" != "$NAMESPACE" ]; then
    fetch '{.status.phase}' namespace "$NEW_NAMESPACE"
    [ "$fetched" = Active ] || stop "Namespace $NEW_NAMESPACE does not exist, or is being deleted. Create it first."
  fi
  find_claims
  check_each_claim
  check_other_claims
}

check_claim() {
  ! stays_in_place || stop "Claim $CLAIM would move from namespace $NAMESPACE to the same namespace."
  find_volume
  [ -z "$SKIP" ] || return 0
  check_target_is_free "$VOLUME"
  check_no_pod_uses_old_claim
}

check_other_claims() {
  [ -n "$OTHER_CLAIMS" ] && [ "$NEW_NAMESPACE" != "$NAMESPACE" ] || return 0
  $LEAVE_OTHERS || stop "Namespace $NAMESPACE has claims that this plan does not know:$OTHER_CLAIMS" \
    "The edits in README.md may move their owners too, and an apply that prunes would then delete them." \
    "Give --also NAME for each that must go along, and --leave-others once you know that the rest stay."
  say "Staying:  $OTHER_CLAIMS"
}

# Helm adopts an object only if it is marked for the namespace of the release.
new_claim_changes() {
  fetch '{.metadata.annotations.meta\.helm\.sh/release-namespace}' persistentvolumeclaim "$CLAIM" --namespace "$NAMESPACE"
  changes=''
  [ "$fetched" != "$NAMESPACE" ] ||
    changes='{"metadata": {"annotations": {"meta.helm.sh/release-namespace": "'"$NEW_NAMESPACE"'"}}}'
}

# ---- Options and context

usage() {
  say "Usage: move.sh [OPTION...]"
  say "  --yes             Do not ask before changing the cluster."
  say "  --context NAME    The kubectl context. By default, the current one."
  say "  --namespace NAME  Where the claim is before the move."
  say "  --timeout SECONDS How long each step may wait. By default, 120."
  [ -z "$OWN_OPTIONS" ] || say "$OWN_OPTIONS"
}

# shellcheck disable=SC2034 # Each procedure reads only its own options.
read_options() {
  local name
  ASK=true CONTEXT='' TIMEOUT=120
  while [ $# -gt 0 ]; do
    [ "$1" != -h ] && [ "$1" != --help ] || { usage && exit 0; }
    [[ $1 == --* && $(usage) == *"  $1 "* ]] || { usage >&2 && stop "Unknown option: $1"; }
    case $1 in
      --yes) ASK=false ;;
      --cancel) CANCEL=true ;;
      --leave-others) LEAVE_OTHERS=true ;;
      *)
        [ $# -gt 1 ] && [ -n "$2" ] || stop "$1 needs a value."
        case $1 in
          --context) CONTEXT=$2 ;;
          --namespace) NAMESPACE=$2 ;;
          --timeout) TIMEOUT=$2 ;;
          --image) IMAGE=$2 ;;
          --also) add_claim "$2" ;;
        esac
        shift
        ;;
    esac
    shift
  done
  [[ $TIMEOUT =~ ^[1-9][0-9]*$ ]] || stop "--timeout takes a number of seconds."
  for name in "${CLAIMS[@]}" ${NUMBERED[@]+"${NUMBERED[@]}"} ${NEW_NAMES[@]+"${NEW_NAMES[@]}"}; do
    check_name claim "$name"
  done
  [ -z "$NAMESPACE" ] || check_name namespace "$NAMESPACE"
  [ -z "$NEW_NAMESPACE" ] || check_name namespace "$NEW_NAMESPACE"
  check_own_options

  STATE="$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)/state"
  UNFINISHED_FILE=$STATE/unfinished
}

# Past this check, a name is safe in a kubectl argument, an address and a JSON string.
check_name() {
  local LC_ALL=C pattern='^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$'
  [[ $2 =~ $pattern ]] || stop "Not a valid $1 name: $2"
}

# The context is read once and named in every call, so switching it in another terminal has no effect.
# Between runs, the uid of the namespace tells one cluster from another, whatever the contexts are called.
choose_cluster() {
  local view server default_namespace uid namespace context
  command -v kubectl >/dev/null || stop "kubectl is not on PATH."
  [ -n "$CONTEXT" ] || CONTEXT=$(kubectl config current-context) || stop "Choose a cluster with --context."
  view=$(kube config view --minify --output 'jsonpath={.clusters[0].cluster.server} {.contexts[0].context.namespace}')
  read -r server default_namespace <<<"$view"
  [ -n "$NAMESPACE" ] || NAMESPACE=$default_namespace
  [ -n "$NAMESPACE" ] || NAMESPACE=default
  check_name namespace "$NAMESPACE"
  say "Context:   $CONTEXT ($server)"
  [ -n "$NEW_NAMESPACE" ] || NEW_NAMESPACE=$NAMESPACE

  fetch '{.metadata.uid}' namespace "$NAMESPACE"
  NAMESPACE_UID=$fetched
  [ -n "$NAMESPACE_UID" ] || stop "There is no namespace $NAMESPACE in context $CONTEXT."
  [ -f "$UNFINISHED_FILE" ] || return 0
  read -r uid namespace context <"$UNFINISHED_FILE"
  [ "$uid" = "$NAMESPACE_UID" ] || stop "This move was begun in context $context, namespace $namespace, and is unfinished." \
    "This is another cluster or namespace. Go back with --context and --namespace."
}

# ---- Talking to the cluster

kube() { kubectl --context "$CONTEXT" "$@"; }

# Sets $fetched, to nothing if the object does not exist. A failed read stops the script: it never passes for absence.
fetch() {
  local fields=$1
  shift
  fetched=$(kube get "$@" --ignore-not-found --output "jsonpath=$fields") || stop "Could not read $1 $2."
}

read_old_claim() { read_claim "$NAMESPACE" "$CLAIM"; }
read_new_claim() { read_claim "$NEW_NAMESPACE" "$NEW_CLAIM"; }

read_claim() {
  local fields='{.metadata.uid}|{.status.phase}|{.spec.volumeName}|{.spec.storageClassName}'
  fields+='|{.metadata.deletionTimestamp}|{.metadata.finalizers[*]}|{.metadata.ownerReferences[*].kind}'
  fetch "$fields" persistentvolumeclaim "$2" --namespace "$1"
  IFS='|' read -r claim_uid claim_phase claim_volume claim_class claim_deleted claim_finalizers claim_owners <<<"$fetched"
}

# shellcheck disable=SC2034 # Each procedure reads only some of the fields.
read_volume() {
  local fields='{.metadata.uid}|{.metadata.resourceVersion}|{.status.phase}|{.spec.persistentVolumeReclaimPolicy}'
  fields+='|{.spec.claimRef.namespace}/{.spec.claimRef.name}|{.spec.claimRef.uid}'
  fields+='|{.metadata.deletionTimestamp}|{.metadata.finalizers[*]}|{.metadata.annotations.claimcheck/move}'
  fetch "$fields" persistentvolume "$1"
  IFS='|' read -r volume_uid volume_version volume_phase volume_policy volume_holder volume_holder_uid \
    volume_deleted volume_finalizers move <<<"$fetched"
}

CREATOR=claimcheck-move
create() { kube create --field-manager "$CREATOR" --namespace "$NEW_NAMESPACE" --filename - <<<"$1" >/dev/null; }

patch_volume() { kube patch persistentvolume "$1" --type merge --patch "$2" >/dev/null; }

# An ordinary deletion, except that the server refuses it if a namesake has taken the object's place.
delete_exactly() {
  kube delete --raw "$1" --filename - >/dev/null \
    <<<"{\"apiVersion\":\"v1\",\"kind\":\"DeleteOptions\",\"preconditions\":{$2}${3:+,$3}}"
}

wait_until() {
  local deadline=$((SECONDS + TIMEOUT))
  until "$1"; do
    [ "$SECONDS" -lt "$deadline" ] || stop "Gave up waiting for $waiting_for" "Run this again once that is fixed."
    sleep 1
  done
}

# ---- Local helpers

# What a copy of an object must not inherit. An owner that has gone would have the copy deleted at once.
SERVER_FIELDS='"uid": null, "resourceVersion": null, "creationTimestamp": null, "deletionTimestamp": null,
  "deletionGracePeriodSeconds": null, "finalizers": null, "ownerReferences": null, "managedFields": null'

# Applies a merge patch to the object on standard input, without contacting the cluster.
edit_json() { kube patch --local --filename - --type merge --patch "$1" --output json; }

# Live objects can hold secrets, so git is told to pass over them.
write_file() {
  mkdir -p "$(dirname "$1")"
  echo '*' >"$STATE/.gitignore"
  printf '%s\n' "$2" >"$1.tmp"
  mv "$1.tmp" "$1"
}

say() { printf '%s\n' "$1"; }

stop() {
  printf 'Stopped. ' >&2
  printf '%s\n' "$@" >&2
  exit 1
}

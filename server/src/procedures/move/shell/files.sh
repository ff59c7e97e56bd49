# ---- These run in a pod, as root, with bash and the GNU tools. A new filesystem may have an empty lost+found.

check_files() {
  local found needed free
  found=$(cd "$2" && find . -mindepth 1 ! -path ./lost+found -print -quit)
  if [ -n "$found" ]; then
    echo "The new volume is not empty: it holds $found" >&2
    return 1
  fi
  needed=$(du --summarize --block-size=1K "$1" | cut -f 1)
  free=$(df --block-size=1K --output=avail "$2" | tail -n 1 | tr -d ' ')
  if [ "$needed" -gt "$free" ]; then
    echo "The data takes $needed KiB, and the new volume has $free KiB free." >&2
    return 1
  fi
}

# check_files found the new volume empty, so whatever it holds now is left from an earlier try.
copy_files() {
  (cd "$2" && find . -mindepth 1 ! -path ./lost+found -delete)
  cp --archive --sparse=auto "$1/." "$2/"
  sync --file-system "$2"
}

verify_files() {
  local lists
  lists=$(mktemp -d)
  list_files "$1" >"$lists/old"
  list_files "$2" >"$lists/new"
  if ! cmp --silent "$lists/old" "$lists/new"; then
    echo "The copy differs from the original. Lines with < are the original's." >&2
    diff --text <(tr '\0' '\n' <"$lists/old") <(tr '\0' '\n' <"$lists/new") | sed -n '/^[<>]/p' | sed -n 1,10p >&2 || true
    return 1
  fi
}

# The type, mode and owner of everything; a link's target; a file's size, time, number of names and checksum.
list_files() (
  cd "$1"
  {
    find . -path ./lost+found -type d \
      -o -type f -printf '%p: file %m %U:%G, %s bytes, time %Ts, %n names\0' \
      -o -printf '%p: %y %m %U:%G %l\0'
    find . -type f -exec sha256sum --zero {} +
  } | LC_ALL=C sort --zero-terminated
)

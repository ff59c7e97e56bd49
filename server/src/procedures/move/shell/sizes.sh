# The cluster writes a quantity as a whole number and a suffix.
bytes_of() {
  local number=${1%%[!0-9]*} unit units=kMGTPE base=1000
  unit=${1#"$number"}
  case $unit in
    '') ;;
    m) number=$((number / 1000)) ;;
    e*) number=$((number * 10 ** ${unit#e})) ;;
    *)
      [[ $unit != ?i ]] || base=1024 units=KMGTPE
      units=${units%%"${unit:0:1}"*}
      number=$((number * base ** (${#units} + 1)))
      ;;
  esac
  echo "${number:-0}"
}

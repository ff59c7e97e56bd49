/** Deliberately apart from Claimcheck's own selectors, which these tests check. */

export function selects({ matchLabels = {}, matchExpressions = [] }, labels = {}): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every((rule) => holds(labels[rule.key], rule))
  );
}

/** Whether the node affinity of a volume allows a node. */
export function admits(affinity, { metadata }): boolean {
  const matches = (term) =>
    selects(term, metadata.labels) && (term.matchFields ?? []).every((rule) => holds(metadata.name, rule));
  return affinity?.required.nodeSelectorTerms.some(matches) ?? true;
}

function holds(actual: string | undefined, { operator, values }) {
  if (operator === "In" || operator === "NotIn") return values.includes(actual) === (operator === "In");
  if (operator === "Exists" || operator === "DoesNotExist") return (actual !== undefined) === (operator === "Exists");
  return operator === "Gt" ? Number(actual) > Number(values[0]) : Number(actual) < Number(values[0]);
}

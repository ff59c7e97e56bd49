/** `starts`, and all that any number of steps lead to from them. */
export function reach<T>(starts: Iterable<T>, step: (from: T) => Iterable<T>): Set<T> {
  const reached = new Set(starts);
  // A Set's iterator visits what is added meanwhile.
  for (const from of reached) for (const to of step(from)) reached.add(to);
  return reached;
}

/** An answer that the manifests may not give: `undefined` is "cannot tell", and must never lead to a warning. */
export type Maybe = boolean | undefined;

export function all(answers: readonly Maybe[]): Maybe {
  if (answers.includes(false)) return false;
  return answers.includes(undefined) ? undefined : true;
}

export function any(answers: readonly Maybe[]): Maybe {
  return not(all(answers.map(not)));
}

export const not = (answer: Maybe): Maybe => (answer === undefined ? undefined : !answer);

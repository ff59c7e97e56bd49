import { distinctBy } from "../source/collections";
import { KEY } from "../index/keys";
import { EVERYWHERE, type Dependency, type Graph } from "./graph";

/** Among fewer objects, it is quicker for each check to find its own answer. */
const MANY = 8;
/** An answer with more is taken to depend on everything, so that noting them does not cost what sharing saved. */
const MOST_DEPENDENCIES = 100;

interface Answer<R> {
  readonly value: R;
  readonly dependencies: readonly Dependency[];
}

/**
 * An answer about many objects that many checks need. It is worked out once for each state of the revision. `ask`
 * must tell apart all that `compute` takes from its caller, other than `objects`.
 */
export function shared<R>(
  graph: Graph,
  objects: readonly object[],
  ask: () => string,
  compute: (graph: Graph) => R,
): R {
  if (objects.length <= MANY) return compute(graph);
  const answers = graph.answersAbout(objects);
  const question = ask();
  let answer = answers.get(question) as Answer<R> | undefined;
  if (!answer) {
    const own = graph.aside();
    const value = compute(own);
    const noted = distinctBy(own.dependencies, ({ key, scope, kind }) => [key, scope, kind].join("\n"));
    const dependencies = noted.length > MOST_DEPENDENCIES ? [{ key: KEY.anyResource, scope: EVERYWHERE }] : noted;
    answers.set(question, (answer = { value, dependencies }));
  }
  graph.dependencies.push(...answer.dependencies);
  return answer.value;
}

import { basename, dirname, resolve } from "node:path/posix";
import { addTo, memoized } from "../../source/collections";
import { wholeText } from "../../source/documents";
import type { SourceText, Span } from "../../source/text";
import { Scalar, type Value } from "../../source/value";
import { isTerraformPath } from "../../files/languages";
import { recipeOfRelease, type Declaration } from "../helm/declared";
import { doubtAbout, type Doubt } from "../helm/doubts";
import { canonicalDigestOf } from "../inputs";
import { Unevaluable } from "../kustomize/values";
import type { Reader } from "../reader";
import type { Recipe } from "../recipe";
import { forgottenBy, formerAddressesOf, movesIn, withoutKeys, type Move } from "./addresses";
import { evaluate } from "./evaluate";
import { addressOf, calledBy, readFolder, writtenAt, type Folder } from "./folder";
import { argumentsOf, Module, type Instance, type Root } from "./module";
import { mayHoldStorage, storageIn } from "./other-resources";
import { leftToCallers, releaseIn } from "./release";
import { environmentsOf, isAppliedDirectly, rootsAmong, statesOf, type Environment } from "./roots";
import { Run } from "./scope";
import { hasHclParser, HCL_PARSER, originOf, parseFile, type Block } from "./syntax";

const DEPLOYS =
  /\b(helm_release|kubectl_manifest|kubernetes_\w+)\b|\bsource\s*=.*(helm|kubernetes|k8s)|^[ \t]*(chart\w*\s*=|removed\s*\{)/m;

/** A module's other files are read along with these. */
export const isTerraformSource = ({ path, text }: SourceText): boolean =>
  isTerraformPath(path) && !path.includes("/.terraform/") && (DEPLOYS.test(text) || /^[ \t]*module\s/m.test(text));

export function terraformReleases(paths: readonly string[], reader: Reader): Recipe[] {
  const deploying = paths.flatMap((path) => reader.file(path)?.source ?? []).filter(({ text }) => DEPLOYS.test(text));
  if (deploying.length === 0) return [];
  if (!hasHclParser()) {
    reader.reads.add(HCL_PARSER);
    return deploying.map((source) =>
      unreadFile(wholeText(source).origin.document, "the parser for HCL has not started"),
    );
  }
  const folderAt = memoized((path) => readFolder(path, reader));
  const deploys = new Set(deploying.map(({ path }) => dirname(path)));
  const folders = [...new Set(paths.map(dirname))].map(folderAt);
  const reaches = (folder: Folder, seen = new Set<string>()): boolean =>
    seen.size < seen.add(folder.path).size &&
    (deploys.has(folder.path) ||
      folder.blocks.some((block) => {
        const called = calledBy(block, folder.path);
        // One outside the paths that were given has not been looked at.
        return called !== undefined && (!reader.layout.rootOf(called) || reaches(folderAt(called), seen));
      }));
  const roots = rootsAmong(folders, reader).filter((root) => reaches(root));
  return roots.flatMap((root) =>
    environmentsOf(root, reader).flatMap((environment) =>
      new Applied(root, environment, statesOf(root, roots), folderAt, reader).recipes(),
    ),
  );
}

function unreadFile(at: Span, why: string, more: Partial<Declaration> = {}): Recipe {
  const origin = originOf(at);
  const recipe = recipeOfRelease({
    tool: "terraform",
    noun: "Terraform file",
    at: new Scalar(origin, ""),
    name: new Scalar(origin, basename(at.source.path)),
    namespace: undefined,
    cluster: undefined,
    release: { address: at.source.path },
    contents: () => {
      throw new Unevaluable(why, origin);
    },
    inputs: () => ({ paths: [at.source.path] }),
    ...more,
  });
  return { ...recipe, standsForSeveral: true };
}

const isRelease = ({ type, labels }: Block) => type === "resource" && labels[0] === "helm_release";

/** A change to a resource under `replace_triggered_by` uninstalls the release. */
function replacementDoubts({ blocks }: Block, { folder, scope }: Module): Doubt[] {
  const lifecycle = blocks.find(({ type }) => type === "lifecycle");
  const addresses = (lifecycle && writtenAt(lifecycle, "replace_triggered_by"))?.match(/[\w-]+\.[\w-]+/g) ?? [];
  return addresses.flatMap((address) => {
    const trigger = folder.named.get(address);
    return trigger
      ? doubtAbout(`whether ${address} has it replaced`, originOf(trigger.node), argumentsOf(trigger, scope))
      : [];
  });
}

/** Where in the tree of calls a module is. */
interface Call {
  readonly prefix: string;
  readonly moves: readonly Move[];
  /** The `count` and `for_each` on the way that are not known. */
  readonly doubts: readonly Value[];
}

/** A root module with the variables of one environment. */
class Applied {
  private readonly read = new Set<string>();
  /** By an address without keys. */
  private readonly openParts = new Map<string, Doubt[]>();
  private readonly cluster: string | undefined;
  private readonly variant: string;

  constructor(
    private readonly root: Folder,
    private readonly environment: Environment,
    private readonly states: readonly string[],
    private readonly folderAt: (path: string) => Folder,
    private readonly reader: Reader,
  ) {
    this.cluster = environment.name ?? reader.layout.clusterOf(root.path);
    this.variant = root.path;
  }

  recipes(): Recipe[] {
    const { root, reader, environment, cluster, variant } = this;
    const read = (path: string) => {
      this.read.add(resolve(root.path, path));
      return reader.file(resolve(root.path, path))?.source;
    };
    const folderAt = (path: string) => {
      const folder = this.folderAt(path);
      for (const { node } of folder.blocks) this.read.add(node.source.path);
      return folder;
    };
    const run = new Run(read, (path) => reader.list(resolve(root.path, path)));
    const files = environment.paths.flatMap((path) => read(path) ?? []).map(parseFile);
    const given = new Map(files.flatMap(({ attributes }) => [...attributes]));
    const moduleWith = (defaults: Root["defaults"]) => {
      const module: Module = new Module({ path: root.path, run, folderAt, defaults }, folderAt(root.path), (name) =>
        given.has(name) ? evaluate(given.get(name), module.scope) : undefined,
      );
      return module;
    };
    const isOpen = files.length === 0 && !isAppliedDirectly(root);
    try {
      if (isOpen) this.noteOpenParts(moduleWith("unknown"), "");
      return [
        ...this.brokenAmong(files.flatMap(({ broken }) => broken ?? [])),
        ...this.within(moduleWith(isOpen ? "assumed" : "hold"), { prefix: "", moves: [], doubts: [] }),
      ];
    } catch (error) {
      if (!(error instanceof Unevaluable)) throw error;
      return [
        unreadFile(error.at.document, error.message, { cluster, variant, inputs: () => ({ paths: [...this.read] }) }),
      ];
    }
  }

  /** Two expressions may agree under the defaults, and differ for a caller that is not in the repository. */
  private noteOpenParts(module: Module, prefix: string): void {
    for (const block of module.folder.named.values()) {
      if (!isRelease(block) && calledBy(block, module.folder.path) === undefined) continue;
      const address = prefix + addressOf(block);
      for (const instance of module.instancesOf(block)) {
        const child = module.child(block, instance);
        module.root.run.step(originOf(block.node), () => {
          if (child) this.noteOpenParts(child, `${address}.`);
          else
            for (const doubt of leftToCallers(argumentsOf(block, instance.scope), this.reader))
              addTo(this.openParts, address, { ...doubt, subject: `what a caller makes of ${doubt.subject}` });
        });
      }
    }
  }

  private brokenAmong(places: readonly Span[]): Recipe[] {
    const { cluster, variant } = this;
    return places.map((at) => unreadFile(at, "a part of it cannot be parsed", { cluster, variant }));
  }

  private within(module: Module, outer: Call): Recipe[] {
    const { folder, root } = module;
    const call = { ...outer, moves: [...outer.moves, ...movesIn(folder, outer.prefix)] };
    const made = [...folder.named.values()].flatMap((block) => {
      if (!isRelease(block) && !mayHoldStorage(block) && calledBy(block, folder.path) === undefined) return [];
      const instances = module.instancesOf(block);
      if (isRelease(block) && instances.length === 0) return this.switchedOff(block, module, call);
      return instances.flatMap((instance) => {
        const doubts = [...call.doubts, ...(instance.doubt ? [instance.doubt] : [])];
        const child = module.child(block, instance);
        return root.run.step(originOf(block.node), () => {
          if (child) return this.within(child, { ...call, doubts, prefix: `${call.prefix}${instance.address}.` });
          return isRelease(block)
            ? this.release(block, instance, { ...call, doubts }, replacementDoubts(block, module))
            : this.other(block, instance, { ...call, doubts });
        });
      });
    });
    return [
      ...this.brokenAmong(folder.broken),
      ...made,
      ...folder.blocks.flatMap((block) => this.removal(block, call)),
    ];
  }

  private release(block: Block, { address, scope }: Instance, call: Call, triggers: readonly Doubt[]): Recipe {
    const args = argumentsOf(block, scope);
    const parts = this.openParts.get(withoutKeys(call.prefix + address)) ?? [];
    // What has no default either is a doubt already.
    const doubted = new Set(parts.length > 0 ? leftToCallers(args, this.reader).map(({ inputs }) => inputs) : []);
    const open = parts.filter(({ inputs }) => !doubted.has(inputs));
    const release = releaseIn(args, this.root.path, this.reader);
    return this.recipe(block, address, call, {
      ...release,
      doubts: [
        ...call.doubts.map((one) => doubtAbout("whether it is installed", one.origin, one)),
        ...open,
        ...triggers,
      ],
      inputs: () => ({ inputs: canonicalDigestOf([args, call.doubts, open, triggers]) }),
    });
  }

  private switchedOff(block: Block, { scope }: Module, call: Call): Recipe[] {
    const count = block.attributes.get("count");
    if (!count) return [];
    const { name, namespace, contents } = releaseIn(argumentsOf(block, scope), this.root.path, this.reader);
    const switchedOffAt = evaluate(count, scope);
    return [this.recipe(block, addressOf(block), call, { name, namespace, contents, release: { switchedOffAt } })];
  }

  private other(block: Block, { address, scope }: Instance, call: Call): Recipe[] {
    const storage = storageIn(block, argumentsOf(block, scope));
    if (storage === undefined) return [];
    const at = originOf(block.node);
    const isModule = block.type === "module";
    return [
      this.recipe(block, address, call, {
        noun: isModule ? "Terraform module" : "Terraform resource",
        name: new Scalar(at, call.prefix + address),
        namespace: undefined,
        contents: () => {
          throw isModule
            ? new Unevaluable("its source is not in the repository", at, "other-repository")
            : new Unevaluable("it can hold or delete storage, and only helm_release is read", at);
        },
        inputs: () => ({ inputs: canonicalDigestOf([storage, call.doubts]) }),
      }),
    ];
  }

  /** It gives nothing, and is there for the release of the past that it names. */
  private removal(block: Block, call: Call): Recipe[] {
    const forgets = forgottenBy(block, call.prefix);
    if (forgets === undefined) return [];
    const name = new Scalar(originOf(block.node), forgets);
    return [
      this.recipe(block, `removed.${forgets}`, call, {
        noun: "removed block",
        name,
        namespace: undefined,
        release: { forgets, switchedOffAt: name },
        contents: () => {
          throw new Unevaluable("it declares nothing", name.origin);
        },
      }),
    ];
  }

  private recipe(
    block: Block,
    local: string,
    { prefix, moves }: Call,
    parts: Pick<Declaration, "name" | "namespace" | "contents"> & Partial<Declaration>,
  ): Recipe {
    const address = prefix + local;
    const [, alias] = /^\w+\.([\w-]+)$/.exec(writtenAt(block, "provider") ?? "") ?? [];
    const recipe = recipeOfRelease({
      tool: "terraform",
      noun: "helm_release",
      at: new Scalar(originOf(block.node), address),
      cluster: this.cluster ?? alias,
      variant: this.variant,
      ...parts,
      release: { ...parts.release, address, formerAddresses: formerAddressesOf(address, moves), states: this.states },
    });
    return { ...recipe, folder: this.root.path };
  }
}

/** The numbers of a tag, as far as it gives them: `8.4` may be any 8.4. Empty where it gives none. */
export type Version = readonly number[];

/** Something that moves the data directory: to its value, or to `below` inside that. */
export type DirectorySetting = ({ readonly flag: string } | { readonly variable: string }) & {
  readonly below?: string;
};

/** What is known of the server in one tag of an image. A fact that is not known is left out. */
export interface ServerImage {
  /** As messages name it. Images that share it share the format of their data. */
  readonly server: string;
  readonly version: Version;
  /** Where the image is not the server's official one, and lays its data out in a way of its own. */
  readonly builder?: string;
  /** The first words of a command line that starts the server. */
  readonly programs?: readonly string[];

  readonly directory?: string;
  /** The default once `args` or `command` replace the image's own arguments. */
  readonly directoryWithArguments?: string;
  /** The default once any variable with this prefix is set. */
  readonly directoryWithVariables?: { readonly prefix: string; readonly directory: string };
  /** The default lies in the home of `user`, so another user has another. */
  readonly isInHome?: boolean;
  /** Only the image's entrypoint makes it the default, so it is not known under a `command`. */
  readonly isSetByEntrypoint?: boolean;
  /** A symbolic link to the default, which a mount follows. */
  readonly link?: string;
  readonly workingDirectory?: string;
  /** The first that is set wins. */
  readonly movedBy?: readonly DirectorySetting[];
  /** Variables and arguments that put the data, or a part of it, somewhere that is not worked out. */
  readonly otherVariables?: RegExp;
  readonly otherArguments?: RegExp;
  /** Where it looks for configuration files unasked, and what in such a file can move the data. */
  readonly configuration?: { readonly paths: readonly string[]; readonly key: RegExp };
  /** The Dockerfile's VOLUME paths. */
  readonly volumes?: readonly string[];
  /** The data lies in a folder that is named after the host, unless one of these variables is set. */
  readonly namedAfterHostUnless?: readonly string[];

  /** The Dockerfile's USER, where that is not root. */
  readonly user?: number;
  /** The user that an image which starts as root gives the data to, and then runs as. */
  readonly dropsTo?: number;
  /** It sets the mode of its data directory, which only the owner can do. */
  readonly mustOwnDirectory?: boolean;
  readonly refusesLostAndFound?: boolean;
  /** An argument that makes it overlook `lost+found`. */
  readonly overlooksLostAndFoundWith?: RegExp;

  /** The variables whose value it stores on the volume at its first start, and never reads again. Each has a `_FILE` form. */
  readonly storedPasswords?: readonly string[];
  /** A variable that has it store them at every start. */
  readonly updatesPasswordsWith?: string;

  /** What becomes of a second server on one directory. With `unsafe`, only that it must not happen is known. */
  readonly secondServer?: "corrupts" | "locked-out" | "unsafe";
  /** The flag that turns its lock off. */
  readonly unlockedBy?: string;

  /** Why this version cannot take over the data of that one. Nothing where it can, or the tags do not say. */
  readonly refuses?: (old: Version) => string | undefined;
  /** It reads its settings from the data directory, where no `builder` keeps them, unless an argument like this names a file. */
  readonly readsSettingsFromDataUnless?: RegExp;
  /** The variable by which the image upgrades such data after all, and its value. */
  readonly upgradedBy?: { readonly variable: string; readonly value: string };
}

export interface ImageRow {
  readonly repositories: readonly string[];
  /** The upstream repository, and the places in it. */
  readonly source: string;
  /** Finds the server's version in a tag that does not start with it. */
  readonly versionIn?: RegExp;
  readonly facts: (version: Version, tag: string) => Omit<ServerImage, "version">;
}

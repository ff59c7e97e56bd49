import type { SourceText } from "../source/text";

export const isScriptPath = (path: string): boolean => /\.(sh|bash)$/i.test(path);

export const isMarkdownPath = (path: string): boolean => /\.(md|markdown)$/i.test(path);

export const isTerraformPath = (path: string): boolean => /\.(tf|tofu)$/.test(path);

export const isGoTemplatePath = (path: string): boolean => path.endsWith(".gotmpl");

type Language = "shell" | "markdown" | "terraform" | "go-template";

/** The language of a file that is not YAML, and may hold some. */
export function hostLanguageOf({ path, text }: Pick<SourceText, "path" | "text">): Language | undefined {
  if (isTerraformPath(path)) return "terraform";
  if (isGoTemplatePath(path)) return "go-template";
  if (isMarkdownPath(path)) return "markdown";
  const hasShebang = !/\.(ya?ml|json)$/i.test(path) && /^#!.*\b(ba|da|k|z)?sh\b/.test(text);
  return isScriptPath(path) || hasShebang ? "shell" : undefined;
}

import type { Value } from "../../source/value";
import { isInSecret } from "../../files/secrets";

const SECRET_KEY =
  /(?:pass(?:word|wd|phrase)?|pwd?|token|(?<!existing)secrets?|(?:secret|api|access|private)[-_]?key)$/i;
const WORD = /[\p{L}\p{N}]+/gu;

/** Anything shorter would also hide line numbers and the words of the error. */
const SHORTEST = 4;
/** Go's YAML parser quotes the first seven characters of a value. */
const SHORTEST_PART = 6;

/** Helm's error, without the secrets among the values that it was given. It may quote one whole, in part or recoded. */
export function withoutSecrets(error: string, values: Value | undefined): string {
  const secrets = (values ? secretsIn(values, false) : []).flatMap(spellingsOf);
  const words = new Set(secrets.flatMap((secret) => secret.match(WORD) ?? []));
  const isSecret = (word: string) =>
    word.length < SHORTEST_PART
      ? word.length >= SHORTEST && words.has(word)
      : secrets.some((secret) => secret.includes(word));
  return secrets
    .filter(({ length }) => length >= SHORTEST)
    .sort((a, b) => b.length - a.length)
    .reduce((text, secret) => text.replaceAll(secret, "***"), error)
    .replace(WORD, (word) => (isSecret(word) ? "***" : word));
}

function secretsIn(value: Value, hasSecretKey: boolean): string[] {
  const { text, origin, items, entries } = value;
  if (text === undefined) {
    return [
      ...items.flatMap((item) => secretsIn(item, hasSecretKey)),
      ...[...entries].flatMap(([key, child]) => secretsIn(child, hasSecretKey || SECRET_KEY.test(key))),
    ];
  }
  // A value that was put together, as by Flux's substitution, may hold a part of any Secret.
  const mayBeSecret = hasSecretKey || origin.indirect === true || isInSecret(origin);
  return mayBeSecret && typeof value.toJSON() !== "boolean" ? [text] : [];
}

function spellingsOf(secret: string): string[] {
  const decoded = Buffer.from(secret, "base64").toString();
  const encode = (text: string) => Buffer.from(text).toString("base64");
  return [
    secret,
    JSON.stringify(secret).slice(1, -1),
    encode(secret),
    ...(encode(decoded) === secret ? [decoded] : []),
  ];
}

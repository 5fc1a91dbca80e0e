/**
 * A value that is given on a command line may be a secret that nothing marks, as in
 * `provider "github" { token = var.token }`. So its name counts too, unless it is a switch or a count, as in
 * `create_secret=true`.
 */
export const isNamedAsSecret = (name: string, value: string): boolean =>
  /passw|passphrase|secret|token|credential|(^|[_-])(pass|pwd?|pat)$|(api|access|account|license|master|private)[_-]?key/i.test(
    name,
  ) && !/^(true|false|\d{1,3})$/.test(value);

/** For a command that is printed: Pulumi's `-c db:password=hush` gives `-c db:password=...`. */
export const withSecretsMasked = (words: readonly string[]): string[] =>
  words.map((word) => {
    const [, flag = "", name = "", value = ""] = /^(--config=|-c=?)?([^=-][^=]*)=(.*)$/s.exec(word) ?? [];
    return isNamedAsSecret(name, value) ? `${flag}${name}=...` : word;
  });

import { oneLine } from "./neutral.js";

/** Escapes markup, and keeps `@name`, `#12` and addresses from becoming mentions and links. */
export const plain = (text: string): string =>
  oneLine(text)
    .replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/[\\`*[\]|~$!]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi, "\\$&")
    .replace(/@|(?<!&)#/g, "$&&#8203;");

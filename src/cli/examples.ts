/** The end of a command's help, for `addHelpText("after", ...)`. */
export function examples(...commands: string[]): string {
  return `\nExamples:\n${commands.map((command) => `  ${command}`).join("\n")}`;
}

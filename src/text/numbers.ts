const MIB = 2 ** 20;
const GIB = 2 ** 30;

/** Such as `1 delete` or `1,204 deletes`. */
export const count = (number: number, noun: string): string =>
  `${number.toLocaleString("en-US")} ${noun}${number === 1 ? "" : "s"}`;

export function formatLimit(bytes: number): string {
  return bytes >= GIB ? `${bytes / GIB} GiB` : `${bytes / MIB} MiB`;
}

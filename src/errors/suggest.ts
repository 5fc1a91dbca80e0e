import { distance } from "fastest-levenshtein";

const LONGEST_NAME = 256;

const simplified = (name: string): string => name.slice(0, LONGEST_NAME).toLowerCase().replaceAll(/[_-]/g, "");

/** The candidate that `name` most likely meant, if any is close. Case and separators do not count. */
export function nearMiss(name: string, candidates: Iterable<string>): string | undefined {
  const wanted = simplified(name);
  let best: string | undefined;
  let shortest = Math.max(2, Math.floor(wanted.length / 3)) + 1;
  for (const candidate of candidates) {
    const edits = distance(wanted, simplified(candidate));
    if (edits < shortest) [best, shortest] = [candidate, edits];
  }
  return best;
}

/** A sentence to append to an error, with a leading space, or nothing. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  const match = nearMiss(name, candidates);
  return match === undefined ? "" : ` Did you mean \`${match}\`?`;
}

/** Such as `a, b and more`, for a list that may have been cut short before it came here. */
export const firstNames = (names: readonly string[], most: number): string =>
  `${names.slice(0, most).join(", ")}${names.length > most ? " and more" : ""}`;

/** Such as `a, b and 3 more`. */
export const firstNamesAndCount = (names: readonly string[], most: number): string =>
  `${names.slice(0, most).join(", ")}${names.length > most ? ` and ${names.length - most} more` : ""}`;

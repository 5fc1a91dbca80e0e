import { UserError } from "../errors/user-error.js";

/** An update that was planned, or one that was refused although the same configuration could be created. */
export type Deferrable<Update, Creation> =
  | { readonly kind: "planned"; readonly update: Update }
  | { readonly kind: "deferred"; readonly refusal: Error; readonly creation: Creation };

export interface Attempts<Update, Creation> {
  update(): Promise<Update>;
  create(): Promise<Creation>;
  /** Whether an error is the provider's response to this update, rather than a failure to respond. */
  isRefusal(error: unknown): error is Error;
}

/**
 * Holds back a provider's refusal to update, so that a replacement which the user asked for can still happen.
 * Whoever goes on to update must raise it. If the configuration cannot be created either, it is raised now.
 */
export async function deferRefusal<Update, Creation>(
  attempts: Attempts<Update, Creation>,
): Promise<Deferrable<Update, Creation>> {
  try {
    return { kind: "planned", update: await attempts.update() };
  } catch (refusal) {
    if (!attempts.isRefusal(refusal)) throw refusal;
    return { kind: "deferred", refusal, creation: await createInstead(refusal, attempts) };
  }
}

/** Plans the create that would take the place of a refused update. If that is refused too, the error tells both. */
export async function createInstead<Creation>(
  refusal: Error,
  attempts: Omit<Attempts<unknown, Creation>, "update">,
): Promise<Creation> {
  try {
    return await attempts.create();
  } catch (error) {
    throw attempts.isRefusal(error) ? new NoWayForward(refusal, error) : error;
  }
}

/** Neither an update nor a replacement can reach the configuration. */
export class NoWayForward extends UserError {
  constructor(
    readonly update: Error,
    readonly create: Error,
  ) {
    super(explainBoth(update.message, create.message));
  }
}

export function explainBoth(update: string, create: string): string {
  return update === create ? update : `${update}\nA replacement could not be created either: ${create}`;
}

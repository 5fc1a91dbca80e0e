import { type ObjectShape, propertyNamed } from "./shape.js";

/** The output that holds an object's current ID. `UpdateResponse` has no ID, so Pulumi's `id` can be stale (pulumi#3729). */
export const TERRAFORM_ID = "terraformId";

/** A hidden output, true where the generated SDK's `id` is to follow `terraformId`. */
export const FOLLOWS_ID = "__followsId";

/** Whether a resource gets that output: it has an ID, and no attribute of its own has the name. */
export const hasTerraformId = (shape: ObjectShape): boolean =>
  shape.block.fields.has("id") && !propertyNamed(shape, TERRAFORM_ID);

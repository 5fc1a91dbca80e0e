// Before a delete-first replacement, the engine asks each stored dependent whether it must go too, with the inputs that
// came from the replaced resource unknown. It leaves out those that the program has declared already, which cannot
// depend on it any more. But with PULUMI_PARALLEL_DIFF it overlooks one whose own `Diff` is under way
// (calculateDependentReplacements in pkg/resource/deploy/step_generator.go, 3.281). If that one answers "replace", the
// engine both keeps and deletes it, and corrupts the state. So it answers "no", and its own `Diff` decides.
import { COMPUTED, type PropertyMap, reveal } from "../../projection/property-value.js";

/** Whether a `Diff` of a resource that has been checked is that question: it has an unknown where `Check` had none. */
export const isAboutFormerDependent = (checked: PropertyMap, asked: PropertyMap): boolean =>
  [...asked].some(([name, value]) => reveal(value) === COMPUTED && reveal(checked.get(name) ?? null) !== COMPUTED);

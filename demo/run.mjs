// Plays every scene, or those named as arguments. A scene is a module in scenes/ that exports `title` and `play`.
import { TEST_ENV } from "../scripts/tools/locations.mjs";
import { heading } from "./stage.mjs";

const SCENES = ["replace", "keep", "upgrade", "terraform", "gate", "shim", "refactor", "data"];

const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !SCENES.includes(name));
if (unknown.length > 0) {
  console.error(`error: there is no scene ${unknown.join(", ")}. The scenes are ${SCENES.join(", ")}.`);
  process.exit(2);
}

// The Azure stand-in looks for openssl on PATH.
process.env.PATH = TEST_ENV.PATH;
console.log("Real engines and real provider binaries, against stand-ins for Azure and AWS on loopback.");
for (const name of asked.length > 0 ? asked : SCENES) {
  const { title, play } = await import(`./scenes/${name}.mjs`);
  heading(title);
  await play();
}

// What a launcher of `spandrel exec` runs: terraform-plugin.js SESSION_FOLDER SOURCE.

import { describeFailure } from "../errors/user-error.js";
import { prepareForHangUp } from "../process/hang-up.js";
import { serve } from "../terraform/proxy/serve.js";

prepareForHangUp();
const [folder = "", source = ""] = process.argv.slice(2);
serve(folder, source).then(
  (handshake) => process.stdout.write(`${handshake}\n`),
  (error: unknown) => {
    // Of a provider that does not start, the engine shows the first line of stdout.
    const line = describeFailure(error)
      .replaceAll(/\s*\n\s*/g, " ")
      .replaceAll("|", "/");
    process.stdout.write(`Spandrel: ${line}\n`, () => process.exit(2));
  },
);

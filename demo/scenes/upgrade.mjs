import { generateKeyPairSync } from "node:crypto";
import { pulumiStack, quote, succeeded, tell } from "../stage.mjs";

export const title = "Upgrade through a patch release that turns one item into many (Pulumi, tls 4.0.4 → 4.0.5)";

const SUBJECT = { commonName: "shop.example" };

export async function play() {
  const privateKeyPem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  const serials = new Set();
  const program =
    (names) =>
    ({ tls }) => {
      const args = { privateKeyPem, validityPeriodHours: 48, allowedUses: ["server_auth"], ...names };
      new tls.SelfSignedCert("cert", args).id.apply((serial) => serials.add(serial));
    };
  const stack = await pulumiStack(["hashicorp/tls 4.0.4"]);
  tell("Create a certificate with subject: {…}", succeeded(await stack.up(program({ subject: SUBJECT }))).steps);

  const { text } = await stack.spandrel("upgrade", "tls", "4.0.5");
  tell("spandrel upgrade tls 4.0.5", /^Kept working.*/m.exec(text)?.[0].toLowerCase() ?? "nothing is kept");
  quote(text, /tls_self_signed_cert\.subject: .*/);

  const old = succeeded(await stack.up(program({ subject: SUBJECT })));
  tell("Run the old program, unchanged", `${old.steps} (${serials.size === 1 ? "the same" : "another"} certificate)`);
  quote(old.text, /Updating the stored state only.*?provider\./);

  tell("Move it to subjects: [{…}]", succeeded(await stack.up(program({ subjects: [SUBJECT] }))).steps);
}

import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/tools.js";
import { ODD, packageOf, projectWith, realPackage, run } from "./packages.js";

const PROGRAM = `
import * as pulumi from "@pulumi/pulumi";
import * as aws from "@pulumi/aws";
import * as azurerm from "@pulumi/azurerm";
import * as odd from "@pulumi/odd";
import { Password } from "@pulumi/random";
import * as tls from "@pulumi/tls";

const password = new Password("p", { length: 20 });
const subject: tls.types.input.SelfSignedCertSubject = { commonName: password.result };
const cert = new tls.SelfSignedCert("c", { privateKeyPem: "", allowedUses: [], validityPeriodHours: "9007199254740993", subjects: [subject] });
export const shown: pulumi.Output<tls.types.output.SelfSignedCertSubject[] | undefined> = cert.subjects;
new azurerm.MssqlServer("s", { location: "x", resourceGroupName: "g", version: "12.0" });
export const tenant: Promise<string> = azurerm.getClientConfig().then((config) => config.tenantId);
const provider = new aws.Provider("p", { region: aws.config.region, assumeRoles: [{ roleArn: "x" }] });
const statement: aws.types.input.GetIamPolicyDocumentStatementArgs = { actions: [aws.S3Bucket.get("b", "id").arn] };
export const json: pulumi.Output<string> = aws.getIamPolicyDocumentOutput({ statements: [statement] }, { provider }).json;
export const service: pulumi.Output<string> = aws.arnParseOutput(json).service;
new odd.Thing("t", { note: "n" }).constructor_.apply((value) => value?.length);
odd.delete("a", [[1, { aB: true }]]).then(([first]) => first.a.length);

// @ts-expect-error
new Password("p", { length: 20, lenght: 20 });
// @ts-expect-error
new Password("p", { length: "abc" });
// @ts-expect-error
new Password("p", {});
// @ts-expect-error
new aws.S3Bucket("b", { versioning: { enabld: true } });
// @ts-expect-error
new odd.Promise("p", { anything: 1 });
// @ts-expect-error
tls.getPublicKey({ privateKeyPem: password.result });
`;

const STRICT = ["--strict", "--noEmit", "--target", "es2020", "--typeRoots", join(ROOT, "node_modules", "@types")];

test("whole SDKs pass tsc --strict, their declarations included, and mistakes fail it", async () => {
  const real = await Promise.all(["aws", "azurerm", "random", "tls"].map(realPackage));
  const dir = projectWith([...real, packageOf(ODD)], { "index.ts": PROGRAM });
  const tsc = join(ROOT, "node_modules", "typescript", "bin", "tsc");
  const args = [tsc, ...STRICT, "--types", "node", "--module", "nodenext", "index.ts"];

  expect(await run(dir, process.execPath, args)).toMatchObject({ ok: true, stdout: "" });
});

test("the TypeScript 3.8 that Pulumi falls back to reads an SDK", async () => {
  const dir = projectWith([packageOf(ODD)], {
    "check.cjs": `
      const ts = require("@pulumi/pulumi/vendor/typescript@3.8.3/typescript.js");
      const program = ts.createProgram(["index.ts"], { strict: true, types: [], noLib: true });
      const own = program.getSourceFiles().filter(({ fileName }) => fileName.includes("sdks/odd"));
      const errors = own.flatMap((file) => program.getSyntacticDiagnostics(file));
      console.log(JSON.stringify({ errors: errors.length, files: own.map(({ fileName }) => fileName.split("odd/")[1]) }));`,
    "index.ts": 'import * as odd from "@pulumi/odd";',
  });

  const { errors, files } = JSON.parse((await run(dir, process.execPath, ["check.cjs"])).stdout);
  expect(errors).toBe(0);
  expect(files).toContain("numbers/legacy.d.ts");
});

// The cases of test/cases/README.md in which one item becomes many, under the real Pulumi CLI.
import { expect, test } from "vitest";
import { startMoto } from "../support/moto.js";
import { FAILING, stackWith } from "../support/stack.js";
import { addShapes, CERT, programOf, timesIn, typeErrors } from "./parts.js";

const TLS_PROGRAM = `
import * as tls from "./sdks/tls";
const provider = new tls.Provider("own", { proxy: { fromEnv: false } });
const subject: tls.types.input.SelfSignedCertSubject = { commonName: "a.example" };
const cert = new tls.SelfSignedCert("cert", { ...${JSON.stringify(CERT)}, subject });
const request = new tls.CertRequest("request", { privateKeyPem: cert.privateKeyPem, subject }, { provider });
export const pems = [cert.certPem, request.certRequestPem];
export const name = cert.subject.apply((one) => one?.commonName);
`;

const MOVED_TLS_PROGRAM = TLS_PROGRAM.replaceAll(", subject }", ", subjects: [subject] }")
  .replace("proxy: { fromEnv: false }", "proxies: [{ fromEnv: false }]")
  .replace("cert.subject.apply((one) => one?.commonName)", "cert.subjects.apply((all) => all?.[0].commonName)");

const SAME = { cert: "same", request: "same" };

test("tls: the old program outlives the flip, moves to the plural, and retires the singular", async () => {
  const stack = await stackWith({ providers: ["hashicorp/tls 4.0.4"] });
  const [old, moved] = await Promise.all([TLS_PROGRAM, MOVED_TLS_PROGRAM].map(programOf));
  const { outputs } = await stack.up(old);
  expect(outputs.name).toBe("a.example");

  await stack.spandrel("upgrade", "tls", "4.0.5");
  expect(await typeErrors(stack.dir, TLS_PROGRAM)).toBe("");
  const first = await stack.up(old);
  expect(first).toMatchObject({ actions: { cert: "update", request: "update" }, outputs });
  expect(timesIn(first, "Updating the stored state only")).toBe(2);
  expect(first.text).toContain("Use `subjects`, an array, instead of `subject`");
  expect(first.text).toContain("Use `proxies`, an array, instead of `proxy`");
  expect(stack.resources().cert.outputs).toMatchObject({
    subject: { commonName: "a.example" },
    subjects: [{ commonName: "a.example" }],
  });

  const move = await stack.up(moved, { args: ["--expect-no-changes"] });
  expect(move).toMatchObject({ actions: SAME, outputs });
  expect(move.text).not.toContain("instead of");
  expect(await stack.up(old)).toMatchObject({ actions: SAME, outputs });

  const both = await stack.preview(({ tls }) => {
    new tls.SelfSignedCert("cert", { ...CERT, subject: { commonName: "a.example" }, subjects: [{ commonName: "b" }] });
  }, FAILING);
  expect(both).toMatchObject({ ok: false, text: expect.stringContaining("`subjects` and `subject` are two names") });

  addShapes(stack.dir, {
    "tls_self_signed_cert.subject": "many",
    "provider.proxy": "many",
    "data.tls_certificate.certificates": "both",
  });
  await stack.spandrel("install");
  expect(await typeErrors(stack.dir, TLS_PROGRAM)).toMatch(/'proxy' does not exist[\s\S]*'subject' does not exist/);
  // The stored inputs of the provider and of both resources still use the old names.
  expect((await stack.refresh()).ok).toBe(true);
  const retired = await stack.preview(({ tls }) => {
    new tls.SelfSignedCert("cert", { ...CERT, subject: { commonName: "a.example" } });
  }, FAILING);
  expect(retired.text).toContain("subject: this name is retired under `shapes` in spandrel.yaml. Use `subjects`.");
  const last = await stack.up(async (sdks) => ({
    ...moved(sdks),
    read: await sdks.tls.getCertificate({ content: outputs.pems[0] }),
  }));
  expect(last).toMatchObject({ actions: SAME, outputs });
  const found = { subject: "CN=a.example" };
  expect(last.outputs.read).toMatchObject({ certificates: [found], certificatesItem: found });
});

const efsProgram = (url, policy) => `
import * as aws from "./sdks/aws";
const provider = new aws.Provider("moto", {
  region: "us-east-1",
  accessKey: "test",
  secretKey: "test",
  skipCredentialsValidation: true,
  skipMetadataApiCheck: true,
  skipGetEc2Platforms: true,
  maxRetries: 1,
  skipRequestingAccountId: true,
  endpoints: [{ efs: "${url}" }],
});
const files = new aws.EfsFileSystem("files", { creationToken: "f", ${policy} }, { provider });
export const id = files.id;
export const first = files.lifecyclePolicy.apply((policy) => policy?.transitionToIa);
`;

test("EFS: the old program outlives the flip, then moves to the plural and applies two items", async () => {
  const moto = await startMoto();
  const stack = await stackWith({ providers: ["hashicorp/aws 3.0.0 --only aws_efs_file_system"], env: moto.env });
  const [one, another] = ["AFTER_30_DAYS", "AFTER_60_DAYS"].map((days) => `{ transitionToIa: "${days}" }`);
  const source = efsProgram(moto.url, `lifecyclePolicy: ${one}`);
  const { outputs } = await stack.up(await programOf(source));
  expect(outputs.first).toBe("AFTER_30_DAYS");

  const { stdout } = await stack.spandrel("upgrade", "aws", "3.74.1");
  expect(stdout).toContain("aws_efs_file_system.lifecycle_policy: `lifecyclePolicy` still works");
  expect(stdout).not.toContain("aws_s3_bucket");
  expect(await typeErrors(stack.dir, source)).toBe("");
  expect(await stack.up(await programOf(source))).toMatchObject({ actions: { files: "update" }, outputs });
  await stack.refresh();

  const moved = await stack.preview(await programOf(efsProgram(moto.url, `lifecyclePolicies: [${one}]`)));
  expect(moved.actions).toEqual({ files: "same" });
  const two = await stack.up(await programOf(efsProgram(moto.url, `lifecyclePolicies: [${one}, ${another}]`)));
  expect(two).toMatchObject({ actions: { files: "update" }, outputs });
  expect(timesIn(two, "`lifecyclePolicy` shows only the first of several items")).toBe(1);

  const answer = await fetch(`${moto.url}/2015-02-01/file-systems/${outputs.id}/lifecycle-configuration`, {
    headers: { authorization: "AWS4-HMAC-SHA256 Credential=test/20240101/us-east-1/elasticfilesystem/aws4_request" },
  });
  expect(await answer.json()).toEqual({
    LifecyclePolicies: [{ TransitionToIA: "AFTER_30_DAYS" }, { TransitionToIA: "AFTER_60_DAYS" }],
  });
});

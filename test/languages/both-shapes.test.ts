// tls 4.0.5 lifts `max_items = 1` from `subject`. Each program runs under plain `pulumi up`.
import { expect, test } from "vitest";
import { PULUMI_GO_ENV, PULUMI_MODULE } from "../../scripts/tools/locations.mjs";
import { stackWith } from "../support/stack.js";
import { outputOf, pathWith, projectFile, read, shell, stepsOf, write } from "./projects.js";

const DEPRECATION = "Use `subjects`, an array, instead of `subject`";

/** `build` writes the program, with the old name or the new one, and makes it ready to run. */
async function livesThroughUpgrade(stack, build: (form: "singular" | "plural") => Promise<unknown>) {
  await build("singular");
  const before = await stack.up();
  expect(before.actions).toEqual({ key: "create", request: "create" });
  expect(before.text).not.toContain(DEPRECATION);
  expect(before.text).not.toContain("expected to have version");
  const { id } = stack.resources().request;

  await stack.spandrel("upgrade", "tls", "4.0.5");
  await build("singular");
  const unchanged = await stack.up();
  expect(unchanged.steps.filter((step) => !step.startsWith("update "))).toEqual([]);
  expect(unchanged.text).toContain(DEPRECATION);
  expect(outputOf(stack, "singular")).toBe("example.com");

  await build("plural");
  const moved = await stack.up();
  expect(moved.steps.filter((step) => !step.startsWith("update "))).toEqual([]);
  expect(moved.text).not.toContain(DEPRECATION);
  expect(outputOf(stack, "plural")).toBe("example.com");
  expect(stack.resources().request.id).toBe(id);
}

const PYTHON = {
  singular: ["subject=subject", "request.subject.common_name"],
  plural: ["subjects=[subject]", "request.subjects[0].common_name"],
};

const pythonProgram = (form) => `import pulumi
import pulumi_tls as tls

key = tls.PrivateKey("key", algorithm="ED25519")
subject = tls.CertRequestSubjectArgs(common_name="example.com")
request = tls.CertRequest("request", private_key_pem=key.private_key_pem, ${PYTHON[form][0]})
pulumi.export("${form}", ${PYTHON[form][1]})
`;

test("a Python program for tls 4.0.4 runs on 4.0.5, is told of the plural, and moves to it", async () => {
  const stack = await stackWith({
    files: projectFile("{ name: python, options: { virtualenv: my venv } }"),
    // The libraries are those that set-up installed. For pip, "0" turns this negative setting on.
    env: { PIP_NO_INDEX: "1", PIP_NO_BUILD_ISOLATION: "0" },
  });
  await shell(stack, "python -m venv --system-site-packages --without-pip 'my venv'");
  for (const step of stepsOf(await stack.spandrel("add", "hashicorp/tls", "4.0.4"))) await shell(stack, step);

  await livesThroughUpgrade(stack, async (form) => write(stack.dir, "__main__.py", pythonProgram(form)));
});

const GO = {
  singular: ["Subject: subject", "request.Subject.CommonName()"],
  plural: ["Subjects: tls.CertRequestSubjectArray{subject}", "request.Subjects.Index(pulumi.Int(0)).CommonName()"],
};

const goProgram = (form) => `package main

import (
	"github.com/pulumi/pulumi-terraform-provider/sdks/go/tls/v4/tls"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		key, err := tls.NewPrivateKey(ctx, "key", &tls.PrivateKeyArgs{Algorithm: pulumi.String("ED25519")})
		if err != nil {
			return err
		}
		subject := &tls.CertRequestSubjectArgs{CommonName: pulumi.String("example.com")}
		request, err := tls.NewCertRequest(ctx, "request", &tls.CertRequestArgs{PrivateKeyPem: key.PrivateKeyPem, ${GO[form][0]}})
		if err != nil {
			return err
		}
		ctx.Export("${form}", ${GO[form][1]})
		return nil
	})
}
`;

test("a Go program for tls 4.0.4 compiles and runs on 4.0.5, is told of the plural, and moves to it", async () => {
  const stack = await stackWith({
    files: {
      ...projectFile("{ name: go, options: { binary: ./program } }"),
      // The versions that set-up downloaded and compiled.
      "go.mod": read(PULUMI_MODULE, "go.mod"),
      "go.sum": read(PULUMI_MODULE, "go.sum"),
    },
    env: { ...PULUMI_GO_ENV, GOPROXY: "off", PATH: pathWith("generator") },
  });
  const [replace, ...rest] = stepsOf(await stack.spandrel("add", "hashicorp/tls", "4.0.4"));
  expect(rest).toEqual([expect.stringContaining("/sdks/go/tls/v4/tls"), "go mod tidy"]);
  await shell(stack, replace);
  // Without this line of `go mod tidy`'s, Go would look for the import in modules that set-up has no need of.
  await shell(stack, `go mod edit -require ${replace.match(/(\S+)=/)[1]}@v4.0.0`);

  await livesThroughUpgrade(stack, (form) => {
    write(stack.dir, "main.go", goProgram(form));
    // In place of `go mod tidy`, which would fetch what the tests of every dependency need.
    return shell(stack, "go build -mod=mod -ldflags='-s -w' -o program .");
  });
  expect(read(stack.dir, "sdks/tls/tls/certRequest.go")).toMatch(/\/\/ Deprecated: .*subjects.*\n\tSubject /);
});

import { expect, test } from "vitest";
import { flagsInHelp, isApproved, parseCommandLine, toArgs } from "../../src/pulumi/gate/command-line.js";
import { withSecretsMasked } from "../../src/text/secret-names.js";

const parse = (line: string, env = {}) => parseCommandLine(line.split(" ").filter(Boolean), env);

test.each([
  ["update -yf", "up", "--yes --skip-preview"],
  ["-C infra -s dev pre -j", "preview", "--cwd=infra --stack=dev --json"],
  ["--non-interactive dn -ysdev -p=4", "destroy", "--non-interactive --yes --stack=dev --parallel=4"],
  ["up -m destroy --target a -t b", "up", "--message=destroy --target=a --target=b"],
  ["up -m --help", "up", "--message=--help"],
  ["up --refresh --yes=false -r=false", "up", "--refresh --yes=false --refresh=false"],
  ["up --config a=b=c --message=", "up", "--config=a=b=c --message="],
  ["--stack version down", "destroy", "--stack=version"],
  ["up --override-env a=b --ignore-protect", "up", "--override-env=a=b --ignore-protect"],
  ["up --novel --help", "up", "--novel --help"],
  ["up --novel x -y --other=1 -yz9", "up", "--novel x --yes --other=1 --yes -z9"],
  ["up --help=false --remote=false", "up", "--help=false --remote=false"],
])("pulumi %s", (line, kind, flags) => {
  const parsed = parse(line);
  expect([parsed.kind, toArgs(parsed.flags).join(" ")]).toEqual([kind, flags]);
});

test.each([
  "",
  "version",
  "up --help",
  "destroy -h",
  "stack rm dev --force",
  "refresh --yes",
  "notifications dismiss x",
  "stack schedule ls",
  "config set up --secret x",
])("pulumi %s deletes nothing", (line) => expect(parse(line).kind).toBe("harmless"));

test.each([
  ["watch", "without a preview"],
  ["up --remote https://example.invalid/repo", "Pulumi's servers"],
  ["deployment run destroy", "Pulumi's servers"],
  ["stack --stack dev schedule new", "Pulumi's servers"],
  ["do aws:s3:Bucket delete b", "without a preview"],
  ["env run dev -- pulumi up", "in front of that command"],
  ["up some-template", "only the project in a folder"],
  ...["create", "setup", "update", "modify"].map((verb) => [`stack schedule ${verb}`, "Pulumi's servers"]),
  ["--novel up destroy", "which word is Pulumi's command"],
  ["up --stack", "`--stack` needs a value"],
  ["--diff version up", "which word is Pulumi's command"],
  ["obliterate", "does not know what `pulumi obliterate` does"],
])("pulumi %s cannot be checked", (line, reason) => {
  expect(parse(line)).toMatchObject({ kind: "uncheckable", reason: expect.stringContaining(reason) });
});

test("flags come from the environment too, and the command line prevails", () => {
  expect(parse("up", { PULUMI_OPTION_REMOTE: "1" }).kind).toBe("uncheckable");
  const env = { PULUMI_OPTION_YES: "true", PULUMI_OPTION_CWD: "infra" };
  expect(toArgs(parse("preview", env).flags)).toEqual(["--cwd=infra"]);
  expect(isApproved(parse("up", env).flags, {})).toBe(true);
  expect(isApproved(parse("up --yes=false", env).flags, {})).toBe(false);
  expect(isApproved([], { PULUMI_SKIP_CONFIRMATIONS: "1" })).toBe(true);
});

test("a flag that is newer than Spandrel is read as Pulumi's help describes it", () => {
  const described = flagsInHelp(`Flags:
      --quiet                   Say --less here
  -z, --zone string             Where
      --depth int[=1]           How far
`);
  const line = (text) => parseCommandLine(text.split(" "), {}, described);
  expect(toArgs(line("up -yz --help --quiet --depth").flags)).toEqual(["--yes", "--zone=--help", "--quiet", "--depth"]);
  expect(line("up --quiet --help").kind).toBe("harmless");
  expect(line("up --quiet some-template").kind).toBe("uncheckable");
});

test("a setting that is named like a secret is not repeated in a printed command", () => {
  const typed =
    "pulumi up -c db:password=hush --config=apiToken=hush -cpat=hush -c size=big --secrets-provider=passphrase";
  expect(withSecretsMasked(typed.split(" ")).join(" ")).toBe(typed.replaceAll("hush", "..."));
});

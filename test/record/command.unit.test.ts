import { join } from "node:path";
import { expect, test } from "vitest";
import { withoutSecrets } from "../../src/commands/exec/record/command.js";
import { recordIn } from "../support/record.js";

test.each([
  ["tofu -chdir=db apply -auto-approve tfplan", "tofu -chdir=db apply -auto-approve tfplan"],
  ["tofu apply -var a=hush -var=b=hush -target x.y", "tofu apply -var ... -var=... -target x.y"],
  ["tofu apply -newer hush -newest=hush", "tofu apply -newer ... -newest=..."],
  ["pulumi up -s prod -y -c a=hush -cb=hush -cc:d=hush", "pulumi up -s prod -y -c ... -cb=... -cc=..."],
  ["pulumi up --secrets-provider https://hush", "pulumi up --secrets-provider ..."],
  ["pulumi -C app up https://hush@example.com/repo -s prod", "pulumi -C app up ... -s prod"],
  ["pulumi env run dev -- psql -p hush", "pulumi env ... ... -- ... ... ..."],
  ["./deploy.sh hush", "./deploy.sh ..."],
])("%s is recorded as %s", (typed, recorded) => {
  expect(withoutSecrets(typed.split(" ")).join(" ")).toBe(recorded);
});

test("a record of version 1 fits the schema", () => {
  expect(recordIn(join(import.meta.dirname, "record-1.jsonl")).map(({ version }) => version)).toEqual([1, 1]);
});

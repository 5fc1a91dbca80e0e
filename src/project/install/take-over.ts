// What a project has from `pulumi package add terraform-provider`, and what becomes of it when Spandrel takes over.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { parse } from "yaml";
import * as z from "zod/mini";
import { sdkFolder } from "../../layout/names.js";
import { editYaml } from "../../yaml/edit.js";
import { checkYaml } from "../../yaml/read.js";
import type { TextFile } from "../../yaml/text.js";
import type { ProviderSpec } from "../files/config.js";
import { packagesOf } from "../wrap/entries.js";

const OLD_PLUGIN = "terraform-provider";

const plugin = z.object({ name: z.literal(OLD_PLUGIN), parameterization: z.object({ version: z.string() }) });

/** The provider's version, if the SDK in `sdks/NAME` was generated for the any-provider bridge. */
export function oldSdkVersion(dir: string, name: string): string | undefined {
  const root = join(dir, sdkFolder(name));
  if (!existsSync(root)) return undefined;
  const versionIn = (path: string): string | undefined => {
    try {
      const json = parse(readFileSync(path, "utf8"));
      return plugin.parse(basename(path) === "package.json" ? json.pulumi : json).parameterization.version;
    } catch {
      return undefined;
    }
  };
  // Node.js and .NET name the plugin at the top, YAML in a file of its own, and Python and Go one folder down.
  const entries = statSync(root).isDirectory() ? readdirSync(root) : [];
  const paths = [
    "package.json",
    ...entries.filter((file) => file.endsWith(".yaml")),
    ...[".", ...entries].map((folder) => join(folder, "pulumi-plugin.json")),
  ];
  return paths.map((path) => versionIn(join(root, path))).find(Boolean);
}

const parametersSchema = z.looseObject({
  packages: z.record(z.string(), z.catch(z.looseObject({ parameters: z.array(z.unknown()) }), { parameters: [] })),
});

/** Pulumi.yaml without the old package of this name, and what the user must know. */
export function takeOver(dir: string, pulumi: TextFile, spec: ProviderSpec, version: string): [TextFile, string[]] {
  const { name, source } = spec;
  const all = packagesOf(pulumi);
  const old = all.filter((entry) => entry.source === OLD_PLUGIN).map((entry) => entry.name);
  const was = oldSdkVersion(dir, name);
  if (was === undefined && !old.includes(name)) {
    const shortSource = source.split("/").slice(-2).join("/");
    const isSame = (other: string): boolean =>
      String(checkYaml(pulumi, parametersSchema).data.packages[other]?.parameters[0])
        .toLowerCase()
        .endsWith(shortSource);
    const advice = (other: string): string =>
      `The package ${other} is this provider under Pulumi's bridge, and stays so. To take its resources over, add it with \`--name ${other}\`.`;
    return [pulumi, old.filter(isSame).map(advice)];
  }
  const isListed = old.includes(name);
  const notes = [
    `Took ${name} over from Pulumi's any-provider bridge.${isListed ? ` Its entry under \`packages\` has left ${pulumi.name}.` : ""}`,
    was === undefined
      ? "Take its old SDK out of the program's dependencies, such as package.json."
      : `The SDK in ${sdkFolder(name)} is now Spandrel's. A dependency on that folder, as in package.json, stays.`,
    ...(was && was !== version ? [`The stacks were on ${was}. For no change at all, add that version first.`] : []),
    "In each stack, run `pulumi preview` and then `pulumi up`. Until that has succeeded, a refresh or a delete still " +
      `loads the ${OLD_PLUGIN} plugin, and no rule holds there.`,
  ];
  return [isListed ? editYaml(pulumi, all.length > 1 ? ["packages", name] : ["packages"], undefined) : pulumi, notes];
}

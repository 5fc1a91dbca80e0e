// The calls before any resource. The engine does not say at launch which version it wants: only the settings do.

import { UserError } from "../../errors/user-error.js";
import {
  CheckRequestSchema,
  ConfigureRequestSchema,
  DiffRequestSchema,
  ParameterizeRequestSchema,
  PluginInfoSchema,
  type Struct,
} from "../../gen/pulumi_pb.js";
import { ConfiguredSchema } from "../../gen/wrap_pb.js";
import { type PropertyValue, propertyAt, reveal } from "../../projection/property-value.js";
import { compareVersions } from "../../registry/versions.js";
import { decode, encode } from "../../rpc/codec.js";
import { StatusError } from "../../rpc/http2-call.js";
import type { Interceptor } from "../../rpc/proxy.js";
import { fromStruct } from "../protocol/struct.js";
import { type PublishedPlugin, unimplemented } from "../published/plugin.js";
import { requiredVersion } from "../published/required.js";
import { readBeforeMoves } from "./moves.js";
import type { Wrapper } from "./resources.js";

function setting(settings: Struct | undefined, name: string): PropertyValue {
  const only = settings && { ...settings, fields: settings.fields.filter(({ key }) => key === name) };
  return reveal(propertyAt(fromStruct(only), name));
}

function versionIn(settings: Struct | undefined): string | undefined {
  const version = setting(settings, "version");
  if (version === null || typeof version === "string") return version ?? undefined;
  throw new UserError("the provider's `version` is not known, so there is no telling which plugin to run.");
}

function versionHidden({ copies: { name, list } }: PublishedPlugin): UserError {
  const found = list.length > 0 ? ` Installed: ${list.map(({ version }) => version ?? "another").join(", ")}.` : "";
  return new UserError(
    `${name} is a parameterized plugin, and Pulumi does not tell a wrapper which version of it the stack uses.${found}\n` +
      `  Run \`spandrel wrap ${name} VERSION\`. The version is in the generated SDK, and in \`pulumi stack export\` under \`__internal\`.`,
  );
}

/** What the engine is to believe of the plugin. It must be asked for previews, or a refusal would not show in one. */
function configured(plugin: PublishedPlugin, response: Buffer): Uint8Array {
  const declared = decode(ConfiguredSchema, response);
  const { capabilities } = plugin;
  plugin.previews ||= declared.supportsPreview;
  plugin.acceptsSecrets = (capabilities ?? declared).acceptSecrets;
  if (capabilities && plugin.wasGreetedLate) {
    const { acceptSecrets, acceptResources, acceptOutputs, supportsAutonaming } = capabilities;
    Object.assign(declared, { acceptSecrets, acceptResources, acceptOutputs, supportsAutonaming });
  } else if (plugin.previews) return response;
  return encode(ConfiguredSchema, { ...declared, supportsPreview: true });
}

/** `pinned` is the version of the entry that the engine chose, if that has one. */
export function startUpCalls(wrapper: Wrapper, pinned: string | undefined): Record<string, Interceptor> {
  const { plugin, front } = wrapper;
  let isSettled = false;
  async function settle(settings: Struct | undefined): Promise<void> {
    // The settings of a parameterized plugin carry the version of the package that it made.
    if (plugin.parameters) return;
    const version = versionIn(settings);
    // A plugin may leave the version out of the settings that it has checked.
    if (version === undefined && isSettled) return;
    if (!isSettled && pinned === undefined) await plugin.turnTo(version, setting(settings, "pluginDownloadURL"));
    await plugin.serve(version);
    isSettled = true;
  }
  return {
    async Handshake(request, forward) {
      if (plugin.copy) return plugin.shakeHands(request, forward);
      plugin.holdHandshake(request);
      throw unimplemented();
    },
    async GetPluginInfo(request, forward) {
      if (plugin.copy) return forward(request);
      // The engine only warns if this is older than what it asked for.
      return encode(PluginInfoSchema, { version: newest(plugin) });
    },
    async Parameterize(request, forward) {
      const { parameters } = decode(ParameterizeRequestSchema, request);
      const [first] = plugin.copies.list;
      if (parameters.case === "value" && front) {
        const version = front.versionFor(parameters.value.name, parameters.value.version);
        await plugin.turnTo(version, undefined);
        await plugin.serve(version);
      } else if (parameters.case === "value" && pinned === undefined && (!first || first.version !== undefined))
        throw versionHidden(plugin);
      plugin.parameters = request;
      return forward(request);
    },
    // A YAML program loads a schema before any settings. The engine caches it under the version that it asked for, so
    // that of another version would mislead later plain runs too (loadSchemaBytes in pkg/codegen/schema/loader.go).
    async GetSchema(request, forward) {
      const version = front && !isSettled && !plugin.parameters ? await requiredVersion(plugin.copies) : undefined;
      if (version !== undefined) {
        await plugin.turnTo(version, undefined);
        await plugin.serve(version);
      }
      return forward(request);
    },
    async CheckConfig(request, forward) {
      const { urn, news } = decode(CheckRequestSchema, request);
      await Promise.all([settle(news), readBeforeMoves(wrapper, urn)]);
      return forward(request);
    },
    async DiffConfig(request, forward) {
      await settle(decode(DiffRequestSchema, request).news);
      return forward(request);
    },
    async Configure(request, forward) {
      await settle(decode(ConfigureRequestSchema, request).args);
      return configured(plugin, await forward(request));
    },
    Cancel: async (request, forward) => (plugin.copy ? forward(request).catch(ignoreFailedStart) : Buffer.alloc(0)),
  };
}

function newest({ copies }: PublishedPlugin): string {
  const versions = copies.list.flatMap(({ version }) => version ?? []);
  return versions.toSorted(compareVersions).at(-1) ?? "";
}

/** A failure to start has been reported already. */
function ignoreFailedStart(error: unknown): Buffer {
  if (error instanceof StatusError) throw error;
  return Buffer.alloc(0);
}

// What the bridge does differently for a stack that Pulumi's any-provider bridge has served. See
// docs/reference/take-over.md.
import { UserError } from "../../errors/user-error.js";
import { CheckRequestSchema, ParameterizeRequestSchema, ParameterizeResponseSchema } from "../../gen/pulumi_pb.js";
import { type PropertyValue, propertyAt, reveal } from "../../projection/property-value.js";
import { decode, encode } from "../../rpc/codec.js";
import { parseUrn } from "../../text/urn.js";
import type { Pattern } from "../../values/path.js";
import { Peers } from "../protocol/peers.js";
import { isTakenOver } from "../state/go-bridge.js";
import { type Description, type DiffRequest, describeChange } from "./describe-change.js";
import type { Resource } from "./resource.js";
import type { Handler } from "./service.js";

const REMEDY =
  "Nothing was changed. To keep the object, make the program say what the state has, or name the property in " +
  "`ignoreChanges`. To replace it, run `pulumi up --replace URN`.";

/** While a resource has the old bridge's outputs, only an edit of the program may replace it. */
export async function reviewTakeOver(
  resource: Resource,
  request: DiffRequest,
  ignore: readonly Pattern[],
  { action, leaves }: Description,
): Promise<void> {
  const { inputs, oldInputs, outputs } = request;
  const isOld = isTakenOver(outputs);
  // That bridge sent a double's binary value, and Spandrel sends its shortest spelling. A refresh shows the difference.
  const isRounded = leaves.some(({ path, replaces }) => {
    const input = reveal(path.reduce<PropertyValue>(propertyAt, inputs));
    return replaces && typeof input === "number" && Math.abs(input) > Number.MAX_SAFE_INTEGER;
  });
  if (action === "none" || !(isOld || isRounded)) return;
  // That bridge goes on using a stored name when the program gives none, whoever chose it.
  const isUnnamed = reveal(inputs.get("name") ?? null) === null && oldInputs.has("name");
  if (isOld && isUnnamed && leaves.some(({ path }) => path[0] === "name"))
    throw new UserError(
      `the program gives no \`name\`, and the stored one, which Pulumi's bridge kept, would be lost. ${REMEDY}`,
    );
  if (action !== "replace") return;
  const unedited = await describeChange(resource, { ...request, inputs: oldInputs }, ignore);
  if (unedited.action !== "replace") return;
  const names = new Set(unedited.leaves.filter(({ replaces }) => replaces).map(({ path }) => `\`${path[0]}\``));
  const cause = isOld
    ? "another bridge wrote this resource's state"
    : "a number beyond 2^53 is exact only when it is written as a string";
  throw new UserError(
    `${cause}, and the provider would replace the resource with no edit of the program` +
      `${names.size > 0 ? `, for ${[...names].join(", ")}` : ""}. ${REMEDY}`,
  );
}

/**
 * A program that lists no plugins, as an inline one, gets the old bridge's parameters for its default provider
 * (computeDefaultProviderPackages in pkg/engine/plugins.go). They say nothing new. But the engine stores them, and then
 * will not load a state that also has an explicit provider without them. So the later of the two is refused.
 */
export function withOldParameters(
  handlers: Record<string, Handler>,
  pkg: string,
  engineAddress: string | undefined,
): Record<string, Handler> {
  const peers = new Peers("providers", engineAddress);
  async function announce(kind: "explicit" | "parameterized"): Promise<void> {
    await peers.listen({ Kind: async () => Buffer.from(`${kind} ${pkg}`) });
    const rival = `${kind === "explicit" ? "parameterized" : "explicit"} ${pkg}`;
    if (!(await peers.call("Kind", Buffer.alloc(0))).some((response) => response.toString() === rival)) return;
    throw new UserError(
      `Pulumi gives the default ${pkg} provider of an inline program the old bridge's parameters, and cannot store that ` +
        `beside an explicit one. Run one \`pulumi up\` from a program on disk, or remove \`__internal\` from the inputs of ` +
        `each pulumi:providers:${pkg} with \`pulumi stack export\` and \`pulumi stack import\`.`,
    );
  }
  const { CheckConfig } = handlers;
  return {
    ...handlers,
    async Parameterize(request) {
      const { parameters } = decode(ParameterizeRequestSchema, request);
      if (parameters.case !== "value" || parameters.value.name !== pkg)
        throw new UserError(`the plugin ${pkg} takes no parameters.`);
      await announce("parameterized");
      return encode(ParameterizeResponseSchema, { name: pkg, version: parameters.value.version });
    },
    ...(CheckConfig && {
      async CheckConfig(request) {
        if (!/^default(_|$)/.test(parseUrn(decode(CheckRequestSchema, request).urn).name)) await announce("explicit");
        return CheckConfig(request);
      },
    }),
  };
}

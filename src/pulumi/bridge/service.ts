import type { DescMessage, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import * as pb from "../../gen/pulumi_pb.js";
import type { PropertyMap } from "../../projection/property-value.js";
import { decode, encode } from "../../rpc/codec.js";
import { DeleteSequence } from "../protocol/delete-sequence.js";
import { toDiffResponse } from "../protocol/difference.js";
import type { PeerHandlers } from "../protocol/peers.js";
import { fromStruct, toStruct } from "../protocol/struct.js";
import { RECORD_KEY } from "../state/record.js";
import { create, update } from "./change.js";
import { type Checked, check } from "./check.js";
import { type DeleteRequest, oldObject, programView } from "./delete.js";
import { diff } from "./diff.js";
import { toStatus } from "./failure.js";
import type { Autonaming } from "./generated-name.js";
import { invoke } from "./invoke.js";
import { read } from "./read.js";
import { type Resource, withResource } from "./resource.js";
import type { Session } from "./session.js";
import { applySettings, checkSettings, diffSettings } from "./settings.js";

/** Responds to one call, or rejects with its gRPC status. */
export type Handler = (request: Buffer) => Promise<Buffer>;

function autonamingOf({ autonaming }: pb.CheckRequest): Autonaming | undefined {
  if (autonaming?.mode === pb.CheckRequest_Autonaming_Mode.DISABLE) return "disabled";
  return autonaming?.proposedName ? { name: autonaming.proposedName } : undefined;
}

/** The calls of `pulumirpc.ResourceProvider` that a bridged provider serves, by name. */
export function providerService(session: Session): Record<string, Handler> {
  /** Every secret that passes in or out is kept out of later messages. */
  const noted = (properties: PropertyMap): PropertyMap => {
    for (const [name, value] of properties) if (name !== RECORD_KEY) session.redactor.learn(value);
    return properties;
  };
  const take = (struct: pb.Struct | undefined): PropertyMap => noted(fromStruct(struct));
  const give = (properties: PropertyMap): pb.Struct => toStruct(noted(properties));

  const call =
    <In extends DescMessage, Out extends DescMessage>(
      input: In,
      output: Out,
      respond: (request: MessageShape<In>) => Promise<MessageInitShape<Out>>,
    ): Handler =>
    async (request) => {
      try {
        return encode(output, await respond(decode(input, request)));
      } catch (error) {
        throw toStatus(error, session.redactor);
      } finally {
        await session.log.flush();
      }
    };

  const about = async <T>(
    urn: string,
    inputs: readonly PropertyMap[],
    run: (resource: Resource) => Promise<T>,
  ): Promise<T> => withResource(session, await session.configured, urn, inputs, run);

  // Given a failure's property, the engine would print its value, secret or not.
  const toCheckResponse = ({ inputs, failures }: Checked): MessageInitShape<typeof pb.CheckResponseSchema> => ({
    inputs: give(inputs),
    failures: failures.map((reason) => ({ reason: session.redactor.redact(reason) })),
  });

  const toDeleteRequest = ({ urn, properties, oldInputs, timeout }: pb.DeleteRequest): DeleteRequest => ({
    urn,
    outputs: take(properties),
    oldInputs: take(oldInputs),
    timeout,
  });

  const deletes = new DeleteSequence(
    programView(session, (request) => toDeleteRequest(decode(pb.DeleteRequestSchema, request))),
    session.peers,
  );

  /** What the run's other processes may ask of this one. */
  const peerService: PeerHandlers = {
    ...deletes.handlers,
    async Prospects(request) {
      const digests: string[] = JSON.parse(request.toString());
      return Buffer.from(JSON.stringify(digests.map((digest) => session.history.replaced.prospectOf(digest))));
    },
  };

  return {
    // Without a version, the engine warns on every run that this may be the wrong plugin.
    GetPluginInfo: call(pb.EmptySchema, pb.PluginInfoSchema, async () => ({ version: await session.version })),

    GetSchema: call(pb.EmptySchema, pb.GetSchemaResponseSchema, async () => {
      const { packageSchema } = await import("../../sdk/package-schema.js");
      return { schema: JSON.stringify(packageSchema((await session.started).pkg)) };
    }),

    CheckConfig: call(pb.CheckRequestSchema, pb.CheckResponseSchema, async ({ urn, news }) =>
      toCheckResponse(await checkSettings(session, urn, take(news))),
    ),

    DiffConfig: call(pb.DiffRequestSchema, pb.DiffResponseSchema, async ({ olds, oldInputs, news }) =>
      toDiffResponse(diffSettings((await session.started).pkg.config, take(oldInputs ?? olds), take(news))),
    ),

    Configure: call(pb.ConfigureRequestSchema, pb.ConfigureResponseSchema, async ({ args }) => {
      const settings = take(args);
      // A destroy checks no settings, so this is its first call that can stop it.
      await session.ruleSet;
      session.configure((bridge) => applySettings(session, bridge, settings));
      return { acceptSecrets: true, supportsPreview: true, supportsAutonamingConfiguration: true };
    }),

    Check: call(pb.CheckRequestSchema, pb.CheckResponseSchema, async (request) => {
      await session.peers.listen(peerService);
      const [olds, news] = [take(request.olds), take(request.news)];
      return toCheckResponse(
        await about(request.urn, [news], (resource) =>
          check(resource, olds, news, request.randomSeed, autonamingOf(request)),
        ),
      );
    }),

    Diff: call(pb.DiffRequestSchema, pb.DiffResponseSchema, async ({ urn, olds, oldInputs, news, ignoreChanges }) => {
      const request = { outputs: take(olds), oldInputs: take(oldInputs), inputs: take(news), ignoreChanges };
      return toDiffResponse(
        await about(urn, [request.inputs, request.oldInputs, request.outputs], (resource) => diff(resource, request)),
      );
    }),

    Create: call(pb.CreateRequestSchema, pb.CreateResponseSchema, async ({ urn, properties, preview, timeout }) => {
      const inputs = take(properties);
      const { id, outputs } = await about(urn, [inputs], (resource) => create(resource, { inputs, preview, timeout }));
      return { id, properties: give(outputs) };
    }),

    Update: call(
      pb.UpdateRequestSchema,
      pb.UpdateResponseSchema,
      async ({ id, urn, olds, oldInputs, news, ignoreChanges, preview, timeout }) => {
        const request = { id, outputs: take(olds), inputs: take(news), ignoreChanges, preview, timeout };
        return {
          properties: give(
            await about(urn, [request.inputs, take(oldInputs)], (resource) => update(resource, request)),
          ),
        };
      },
    ),

    Delete: call(pb.DeleteRequestSchema, pb.EmptySchema, async (message) => {
      const request = toDeleteRequest(message);
      await about(request.urn, [request.oldInputs], async (resource) =>
        deletes.run(encode(pb.DeleteRequestSchema, message), await oldObject(resource, message.id, request)),
      );
      return {};
    }),

    Read: call(pb.ReadRequestSchema, pb.ReadResponseSchema, async ({ id, urn, properties, inputs }) => {
      const request = { id, properties: take(properties), inputs: take(inputs) };
      const found = await about(urn, [request.inputs], (resource) => read(resource, request));
      return found ? { id: found.id, properties: give(found.outputs), inputs: give(found.inputs) } : {};
    }),

    Invoke: call(pb.InvokeRequestSchema, pb.InvokeResponseSchema, async ({ token, args }) => ({
      result: give(await invoke(session, token, take(args))),
    })),

    Cancel: call(pb.EmptySchema, pb.EmptySchema, async () => {
      await session.cancel();
      return {};
    }),
  };
}

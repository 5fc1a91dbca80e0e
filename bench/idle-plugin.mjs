// The plugin that does nothing: it hands back the inputs that it is given, and says that nothing has changed.
// It is written on Node's HTTP/2. It loads no gRPC library, decodes no value and starts no provider.
import { createServer } from "node:http2";
import { BinaryReader, BinaryWriter, WireType } from "@bufbuild/protobuf/wire";

const PREFIX_BYTES = 5;
const UNIMPLEMENTED = 12;
const [NEWS, INPUTS, CHANGES, VERSION, ACCEPT_SECRETS, SUPPORTS_PREVIEW] = [3, 1, 4, 1, 1, 2];
const NONE = 1;

function echoInputs(request, response) {
  for (const reader = new BinaryReader(request); reader.pos < reader.len; ) {
    const [field, type] = reader.tag();
    if (field === NEWS) response.tag(INPUTS, type).bytes(reader.bytes());
    else reader.skip(type);
  }
}

const noChange = (_, response) => response.tag(CHANGES, WireType.Varint).int32(NONE);

const ANSWERS = {
  GetPluginInfo: (_, response) => response.tag(VERSION, WireType.LengthDelimited).string(process.argv[2]),
  Configure(_, response) {
    for (const field of [ACCEPT_SECRETS, SUPPORTS_PREVIEW]) response.tag(field, WireType.Varint).bool(true);
  },
  CheckConfig: echoInputs,
  Check: echoInputs,
  DiffConfig: noChange,
  Diff: noChange,
  Cancel() {},
};

const server = createServer().on("stream", (stream, headers) => {
  const chunks = [];
  stream.on("error", () => {}).on("data", (chunk) => chunks.push(chunk));
  stream.on("end", () => {
    const answer = ANSWERS[headers[":path"].split("/").at(-1)];
    const head = { ":status": 200, "content-type": "application/grpc" };
    if (!answer) return stream.respond({ ...head, "grpc-status": UNIMPLEMENTED }, { endStream: true });
    const response = new BinaryWriter();
    answer(Buffer.concat(chunks).subarray(PREFIX_BYTES), response);
    const frame = Buffer.concat([Buffer.alloc(PREFIX_BYTES), response.finish()]);
    frame.writeUInt32BE(frame.length - PREFIX_BYTES, 1);
    stream.respond(head, { waitForTrailers: true });
    stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": 0 })).end(frame);
  });
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));

import { addExtension, Packr } from "msgpackr/pack";
import { Unpackr } from "msgpackr/unpack";
import { decodeTree } from "./decode.js";
import { asDynamic, childType } from "./dynamic.js";
import { itemsInOrder } from "./terraform-order.js";
import { type Type, typeFromJson, typeToJson } from "./type.js";
import { isUnknown, type Value } from "./value.js";
import { ValueError } from "./value-error.js";

// Extension 0, the plain unknown, is the library's own spelling of `undefined`. Every other one is a
// refined unknown; from 0x42 on, the library uses the numbers itself.
for (let type = 1; type < 0x42; type++) addExtension({ type, unpack: () => undefined });

const packr = new Packr({ useRecords: false });
// `Map`s, because a key may be `__proto__`.
const unpackr = new Unpackr({ useRecords: false, mapsAsObjects: false, int64AsType: "bigint" });

function packNumber(text: string): bigint | number | string {
  const double = Number(text);
  if (!text.includes(".") && /\d/.test(text)) {
    const integer = BigInt(text);
    if (BigInt.asIntN(32, integer) === integer) return double;
    return BigInt.asIntN(64, integer) === integer ? integer : text;
  }
  const exact = text.endsWith("Infinity") || double.toFixed(100).replace(/0+$/, "") === text;
  return exact ? double : text;
}

function encode(value: Value, type: Type): unknown {
  if (value === null) return null;
  if (isUnknown(value)) return undefined;
  if (type.kind === "dynamic" || "mixed" in type) {
    const dynamic = asDynamic(value, type);
    return [Buffer.from(JSON.stringify(typeToJson(dynamic.type))), encode(dynamic.value, dynamic.type)];
  }
  if (typeof value !== "object") return value;
  switch (value.kind) {
    case "number":
      return packNumber(value.text);
    case "dynamic":
      return encode(value.value, type);
    case "object": {
      const encoded = new Map<string, unknown>();
      for (const [key, item] of value.entries) encoded.set(key, encode(item, childType(type, key)));
      return encoded;
    }
    default:
      return itemsInOrder(value, type).map((item, index) => encode(item, childType(type, index)));
  }
}

export function toMsgpack(value: Value, type: Type): Uint8Array {
  return packr.pack(encode(value, type));
}

function readDynamic(raw: unknown): [Type, unknown] | undefined {
  if (!Array.isArray(raw) || raw.length !== 2) return undefined;
  return [typeFromJson(JSON.parse(Buffer.from(raw[0]).toString())), raw[1]];
}

export function fromMsgpack(bytes: Uint8Array, type: Type): Value {
  try {
    return decodeTree(unpackr.unpack(bytes), type, readDynamic);
  } catch (error) {
    // The library's message goes on to quote the data.
    throw error instanceof ValueError ? error : new ValueError([], "malformed msgpack");
  }
}

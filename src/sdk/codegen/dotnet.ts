import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { PackageSchema } from "../package-schema.js";
import { type Files, genSdk } from "./gen-sdk.js";

const LOGO_IN_PROJECT = /^ *(<PackageIcon>logo\.png<\/PackageIcon>|<None Include="logo\.png">[\s\S]*?<\/None>)\r?\n/gm;

/**
 * The generator downloads an icon for NuGet, and fails without the internet. It is given an empty one from loopback,
 * which is then left out.
 */
export async function dotnetSdk(schema: PackageSchema): Promise<Files> {
  const server = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  try {
    await once(server, "listening");
    const logoUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
    const files = [...(await genSdk("dotnet", { ...schema, logoUrl }))].filter(([path]) => path !== "logo.png");
    return new Map(
      files.map(([path, text]) => [path, path.endsWith(".csproj") ? text.replace(LOGO_IN_PROJECT, "") : text]),
    );
  } finally {
    server.close();
  }
}

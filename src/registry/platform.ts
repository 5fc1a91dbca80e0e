const GO_NAMES: Readonly<Record<string, string>> = { win32: "windows", sunos: "solaris", x64: "amd64", ia32: "386" };

/** This machine as registries name it, such as `darwin_arm64`. */
export function currentPlatform(): string {
  return [process.platform, process.arch].map((name) => GO_NAMES[name] ?? name).join("_");
}

export function isPlatform(text: string): boolean {
  return /^[a-z0-9]{1,32}_[a-z0-9]{1,32}$/.test(text);
}

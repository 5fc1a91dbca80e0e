declare module "hpack.js" {
  interface Decompressor {
    write(block: Buffer): void;
    execute(done: (error: Error | null) => void): void;
    read(): { name: string; value: string } | null;
  }
  const hpack: { decompressor: { create(options: { table: { maxSize: number } }): Decompressor } };
  export default hpack;
}

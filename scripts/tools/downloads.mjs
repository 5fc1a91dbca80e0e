/** Tries every download, so that one run names all that cannot be had. A download names one thing on each line. */
export async function downloadAll(downloads) {
  const missing = new Set();
  for (const download of downloads) {
    try {
      await download();
    } catch (error) {
      for (const line of error.message.split("\n")) missing.add(line);
    }
  }
  if (missing.size > 0) throw new Error(["Nothing was built, since these could not be had:", ...missing].join("\n  "));
}

/** Runs `action`, and puts the name of what it fetches before its error. */
export async function fetching(what, action) {
  try {
    return await action();
  } catch (error) {
    throw new Error(`${what}: ${error.message}`);
  }
}

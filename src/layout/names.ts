// Where things are in a project. Paths are relative to its folder, with forward slashes on every platform.
export const CONFIG_FILE = "spandrel.yaml";
export const LOCK_FILE = "spandrel.lock";
export const PULUMI_FILES = ["Pulumi.yaml", "Pulumi.yml"];

/** What holds for this machine only. */
export const LOCAL_FOLDER = ".spandrel";

/** `install` owns every folder in here, and removes those that `spandrel.yaml` does not list. */
export const PLUGINS_FOLDER = `${LOCAL_FOLDER}/plugins`;

/** The launchers that stand in front of published plugins. */
export const WRAPPERS_FOLDER = `${LOCAL_FOLDER}/wrappers`;

export const pluginFolder = (name: string): string => `${PLUGINS_FOLDER}/${name}`;
export const receiptFile = (name: string): string => `${pluginFolder(name)}/installed.json`;
export const sdkFolder = (name: string): string => `sdks/${name}`;

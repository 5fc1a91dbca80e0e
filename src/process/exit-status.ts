/** For `process.exitCode`. A command never calls `process.exit`, which would cut piped output short. */
export const EXIT = { success: 0, failed: 1, error: 2 } as const;

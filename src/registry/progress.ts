/**
 * What `obtain` tells its caller on the way. `label` names one download, and downloads never overlap.
 * Every start has its end, also on failure; a retry then starts the download anew.
 */
export type Progress =
  | { kind: "download-start"; label: string; total: number | undefined }
  /** `received` counts from the start of the download. */
  | { kind: "download-bytes"; label: string; received: number; total: number | undefined }
  | { kind: "download-end"; label: string; received: number; outcome: "done" | "failed" }
  /** `attempt` is the one about to be made, out of `attempts`. */
  | { kind: "retry"; label: string; attempt: number; attempts: number; delayMs: number; reason: string }
  | { kind: "note"; message: string }
  | { kind: "warning"; message: string };

export type Report = (event: Progress) => void;

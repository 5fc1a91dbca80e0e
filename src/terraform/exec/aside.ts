// Asks the engine something on the side.
import { type Captured, capture, type Question } from "../../process/capture.js";

/** Without the options and the log that the environment adds to the user's own commands. */
export function asAside(question: Question): Question {
  const own = Object.entries(question.env).filter(([name]) => !/^TF_(CLI_ARGS|LOG)/.test(name));
  return { ...question, env: { ...Object.fromEntries(own), CHECKPOINT_DISABLE: "1" } };
}

export const runAside = (question: Question): Promise<Captured> => capture(asAside(question));

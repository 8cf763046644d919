// token-optimizer's plugin for OpenCode. It hands results to the binary, which makes
// every decision. If the binary is missing, slow or crashes, the model gets the original.
import { execFile } from "node:child_process";

/** The installer puts the absolute path here. */
const BINARY = "token-optimizer";
const TIMEOUT_MS = 5000;

/**
 * The parts of OpenCode's API that this plugin uses.
 * @typedef {{id: string, text?: string, tool?: string, callID?: string, state?: {output?: string, time?: {compacted?: number}}}} Part
 * @typedef {{info: {sessionID: string, agent?: string, error?: object}, parts: Part[]}} Message
 * @typedef {{permission?: object | string, agent?: Record<string, {permission?: object | string}>}} Config
 * @typedef {{tool: string, sessionID: string, callID: string, args: object}} Call
 * @typedef {{output?: string, content?: object[], metadata?: {exit?: number | null, diff?: string}}} Result
 */

/**
 * Gives the same number as host.Checksum in the binary.
 * @param {string} text
 */
function checksum(text) {
  let sum = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) {
    if (text.charCodeAt(i) > 32) sum = Math.imul(sum ^ text.charCodeAt(i), 0x01000193);
  }
  return sum >>> 0;
}

/**
 * Gives the checksum of each result that the binary follows, by the ID of its call, oldest first.
 * A file that the user attached is listed too, as a read that the binary missed.
 * OpenCode lists pruned results and failed turns too, and drops them as it sends the request.
 * @param {Message[]} messages
 * @returns {Record<string, number>}
 */
function checksums(messages) {
  const parts = messages.flatMap((message) => (message.info.error ? [] : message.parts));
  const sums = parts.flatMap(({ id, text, tool = "", callID, state }) => {
    if (text?.startsWith("Called the Read tool")) return [[id, 0]];
    if (!state?.output || state.time?.compacted) return [];
    const followed = tool === "read" ? state.output.includes("<type>file</type>") : /^(bash|edit|write|apply_patch)$/.test(tool);
    return followed ? [[callID, checksum(state.output)]] : [];
  });
  return Object.fromEntries(sums);
}

/**
 * Runs the binary, and resolves to the fields of the result that it replaces.
 * @param {object} payload
 * @param {Config["permission"][]} rules They say whether the model may recover an original.
 * @returns {Promise<Result>}
 */
async function ask(payload, rules) {
  const env = { ...process.env, TOKEN_OPTIMIZER_HOST_RULES: JSON.stringify(rules) };
  /** @type {string} */
  const reply = await new Promise((resolve) => {
    const options = { env, timeout: TIMEOUT_MS, maxBuffer: 4 << 20, windowsHide: true };
    const child = execFile(BINARY, ["hook", "opencode"], { ...options, killSignal: "SIGKILL" }, (error, stdout) => resolve(error ? "" : stdout));
    child.stdin?.on("error", () => resolve("")).end(JSON.stringify(payload));
  });
  return JSON.parse(reply || "{}");
}

/** @param {{directory: string}} project */
export async function TokenOptimizer({ directory }) {
  /**
   * The last request of each session at work. A subagent has a session of its own.
   * The lists are kept uncopied, so that what other plugins then take out is gone here too.
   * @type {Map<string | undefined, {messages: Message[]}>}
   */
  const requests = new Map();
  /** @type {Config} */
  let config = {};
  return {
    /** @type {(merged: Config) => Promise<void>} */
    config: async (merged) => {
      config = merged;
    },
    /** @type {(input: object, request: {messages: Message[]}) => Promise<void>} */
    "experimental.chat.messages.transform": async (_, request) => {
      requests.set(request.messages.at(-1)?.info.sessionID, request);
    },
    /** @type {(input: {event: {type: string, properties: {sessionID?: string}}}) => Promise<void>} */
    event: async ({ event }) => {
      if (event.type === "session.idle") requests.delete(event.properties.sessionID);
    },
    /** @type {(call: Call, result?: Result) => Promise<void>} */
    "tool.execute.after": async (call, result) => {
      if (!result) return;
      const { output, content, metadata } = result;
      const messages = requests.get(call.sessionID)?.messages ?? [];
      const context = checksums(messages);
      const rules = [config.permission, config.agent?.[messages.at(-1)?.info.agent ?? ""]?.permission];
      const payload = { hook_event_name: "tool.execute.after", directory, ...call, exit: metadata?.exit, diff: metadata?.diff, output, content, context };
      Object.assign(result, await ask(payload, rules).catch(() => ({})));
    },
  };
}

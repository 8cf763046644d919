// token-optimizer's mod for Claude Code. It hands results to the binary, which makes
// every decision. If the binary is missing, slow or crashes, the model gets the original.

/** The installer puts the absolute path here. */
const BINARY = "token-optimizer";
const TIMEOUT_MS = 5000;

/**
 * The parts of Claude Code's API that this mod uses.
 * @typedef {{type: string, id?: string, tool_use_id?: string, name?: string, text?: string, input?: {file_path?: string, command?: string}, content?: string | object[], is_error?: boolean}} Block
 * @typedef {{content: Block[] | string}} Message
 * @typedef {{
 *   session: {id(): Promise<string>, cwd(): Promise<string>, root(): Promise<string>, messages(args: {as: "api", agentId?: string}): Promise<Message[] | {deny: string}>},
 *   process: {run(argv: string[], init: {stdin: string, env: object, timeoutMs: number}): Promise<{exitCode: number, stdout: string}>},
 * }} Engine
 * @typedef {{agentId?: string, origin: {tool?: string}, message: {content: Block[]}}} Append
 * @typedef {{agent_id?: string, tool_name: string, tool_response: object, token_optimizer_other_hooks?: string}} PostToolUse
 * @typedef {{allow?: boolean, updatedInput?: object, updatedToolOutput?: object, updatedMCPToolOutput?: object}} Answer
 * @typedef {{"session.append": Append, "classic.PostToolUse": PostToolUse, "classic.PreToolUse": object}} Events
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
 * Lists the blocks in one agent's context.
 * @param {Engine} $
 * @param {string | undefined} agentId
 */
async function contextOf($, agentId) {
  const messages = await $.session.messages({ as: "api", agentId }).catch(() => []);
  return Array.isArray(messages) ? messages.flatMap(({ content }) => (Array.isArray(content) ? content : [{ type: "text", text: content }])) : [];
}

/** Finds the path where Claude Code shows a file by itself: one that the user attached, or that changed on disk. */
const SHOWN = /Called the Read tool with the following input: \{"file_path":"(.+?)"|Note: (.+?) (?:changed on disk|was modified)/g;

/**
 * Gives the checksum of each result that the binary follows, by the ID of its call, oldest first.
 * It is 0 where Claude Code has since shown a file that the call names.
 * Claude Code may have added reminders of its own to the end of a result.
 * @param {Block[]} context
 * @returns {Record<string, number>}
 */
function checksums(context) {
  const calls = new Map(context.map((block) => [block.id, block]));
  /** @type {Map<string | undefined, number>} */
  const sums = new Map();
  for (const { tool_use_id, content, is_error, text } of context) {
    const [result, ...reminders] = typeof content === "string" ? content.split("<system-reminder>") : [];
    const tool = calls.get(tool_use_id)?.name ?? "";
    const followed = is_error ? tool === "Bash" && /^Exit code \d+$/m.test(result) : /^(Bash|Write|\w*Edit)$/.test(tool);
    if (result !== undefined && (followed || (tool === "Read" && /^(\d+\t|\[… )/m.test(result)))) sums.set(tool_use_id, checksum(result));
    for (const [, attached, changed] of (text ?? reminders.join()).matchAll(SHOWN)) {
      const name = (attached ?? changed).replace(/.*[/\\]/, "");
      for (const id of sums.keys()) {
        const input = calls.get(id)?.input;
        if ((input?.file_path ?? input?.command)?.includes(name)) sums.set(id, 0);
      }
    }
  }
  return Object.fromEntries(sums);
}

/**
 * Runs the binary, and resolves to its reply.
 * @param {Engine} $
 * @param {object} payload
 * @returns {Promise<{content?: string, hookSpecificOutput?: Answer}>}
 */
async function ask($, payload) {
  const init = { stdin: JSON.stringify(payload), env: { CLAUDE_PROJECT_DIR: await $.session.root() }, timeoutMs: TIMEOUT_MS };
  const { exitCode, stdout } = await $.process.run([BINARY, "hook", "claude"], init);
  return exitCode === 0 && stdout ? JSON.parse(stdout) : {};
}

/**
 * Returns a result as the model should get it.
 * @param {Engine} $
 * @param {Append} e
 * @param {Block} result
 * @returns {Promise<Block>}
 */
async function fold($, e, result) {
  // foldLast has had every other kind of result.
  if (!result.is_error && !/^(Read|Write|\w*Edit)$/.test(e.origin.tool ?? "")) return result;
  const context = await contextOf($, e.agentId);
  const reply = await ask($, {
    hook_event_name: "session.append",
    session_id: await $.session.id(),
    agent_id: e.agentId,
    cwd: await $.session.cwd(),
    tool_name: e.origin.tool,
    tool_use_id: result.tool_use_id,
    tool_input: context.find((block) => block.id === result.tool_use_id)?.input,
    tool_response: result,
    token_optimizer_context: checksums(context),
  });
  return { ...result, ...reply };
}

/**
 * Returns the answer of the settings hooks, with a view of the result as they left it.
 * @param {Engine} $
 * @param {PostToolUse} e
 * @param {Answer} answer
 * @returns {Promise<Answer>}
 */
async function foldLast($, e, answer) {
  const replaced = answer.updatedToolOutput !== undefined;
  const reply = await ask($, {
    ...e,
    tool_response: replaced ? answer.updatedToolOutput : e.tool_response,
    token_optimizer_other_hooks: replaced ? "replaced" : "finished",
    token_optimizer_context: e.tool_name === "Bash" ? checksums(await contextOf($, e.agent_id)) : undefined,
  });
  return reply.hookSpecificOutput ? { ...answer, updatedToolOutput: reply.hookSpecificOutput.updatedToolOutput } : answer;
}

/** @param {<K extends keyof Events>(event: K, only: object, hook: ($: Engine, e: Events[K], next: (e: Events[K]) => Promise<Answer>) => Promise<object>) => void} on */
export function register(on) {
  // Settings hooks run side by side, and the last answer wins. So ours is told to give none, and we fold what the others leave.
  on("classic.PostToolUse", { tool_name: /^(Bash|Grep|Glob|mcp__.+)$/ }, async ($, e, next) => {
    const answer = await next({ ...e, token_optimizer_other_hooks: "running" });
    return answer.updatedMCPToolOutput === undefined ? foldLast($, e, answer).catch(() => answer) : answer;
  });
  // Our approval of a recover must not pass to what another hook makes of it. The binary cannot see hooks that are given as flags.
  on("classic.PreToolUse", { tool: "Bash", command: /token-optimizer.* recover / }, async (_, e, next) => {
    const answer = await next(e);
    return answer.updatedInput ? { ...answer, allow: undefined } : answer;
  });
  on("session.append", { door: "tool-result" }, async ($, e, next) => {
    const content = await Promise.all(e.message.content.map((result) => fold($, e, result).catch(() => result)));
    return next({ ...e, message: { ...e.message, content } });
  });
}

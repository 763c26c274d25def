// Written by `ecc-git install opencode`, which replaces any edit. It passes OpenCode's events to ecc-git.
import { spawn } from "node:child_process"

const COMMAND = "ecc-git-hook opencode"
const TIMEOUT_MS = 10000
const IS_HEADLESS = process.argv.slice(2).includes("run")

// Resolves to the hook's answer, or to {} if the hook is missing, fails or hangs.
const runHook = (payload) =>
  new Promise((resolve) => {
    const text = JSON.stringify(payload)
    const env = { ...process.env, ECC_GIT_OPENCODE_HEADLESS: IS_HEADLESS ? "1" : "" }
    const child = spawn(COMMAND, { shell: true, env, stdio: ["pipe", "pipe", "ignore"], windowsHide: true })
    const timer = setTimeout(() => {
      child.kill()
      child.stdout.destroy()
      resolve("")
    }, TIMEOUT_MS)
    let printed = ""
    const finish = () => {
      clearTimeout(timer)
      resolve(printed)
    }
    child.on("error", finish).on("close", finish)
    child.stdout.setEncoding("utf8").on("data", (chunk) => (printed += chunk))
    child.stdin.on("error", () => {}).end(text)
  })
    .then((printed) => JSON.parse(printed) ?? {})
    .catch(() => ({}))

// An error that leaves a handler would end the person's turn.
const quietly = (handler) => async (input, output) => {
  try {
    return await handler(input, output)
  } catch {}
}

export const EccGit = async ({ directory, client }) => {
  const parents = new Map() // by session: the session whose agent opened it, if any
  const starts = new Map() // by session: the promise of the hook's answer at its start
  const held = new Map() // by session: context that waits for the next result of a tool
  const running = new Set() // the tool calls that were allowed and have not ended
  let background = Promise.resolve() // OpenCode does not wait for `event`, so `dispose` waits for this

  const parentOf = async (id) => {
    if (!parents.has(id)) {
      const found = await quietly(() => client.session.get({ path: { id } }))()
      parents.set(id, found?.data?.parentID)
    }
    return parents.get(id)
  }

  const send = async (event, input, output) =>
    runHook({ opencode_event: event, directory, parentID: await parentOf(input.sessionID), input, output })

  const sendLater = (event, input, output) =>
    (background = background.then(quietly(() => send(event, input, output))))

  // No event tells of a resumed session, so a session starts when it is first used.
  const start = async (sessionID) => {
    if (!sessionID || (await parentOf(sessionID))) return {}
    if (!starts.has(sessionID)) starts.set(sessionID, send("session.created", { sessionID }))
    return starts.get(sessionID)
  }

  const hold = (sessionID, context) => {
    if (context) held.set(sessionID, [...(held.get(sessionID) ?? []), context])
  }

  const beforeTool = quietly(async (input, output) => {
    const { deny, context } = await send("tool.execute.before", input, output)
    if (deny) return deny
    running.add(input.callID)
    hold(input.sessionID, context)
  })

  return {
    event: quietly(async ({ event: { type, properties } }) => {
      const { sessionID, info, part } = properties
      if (type === "session.created") parents.set(info.id, info.parentID)
      if (type === "session.compacted" && starts.delete(sessionID)) await start(sessionID)
      if (type === "session.idle" && starts.has(sessionID)) await sendLater(type, { sessionID })
      // A tool that fails reaches no handler of its own.
      if (type === "message.part.updated" && part.state?.status === "error" && running.delete(part.callID)) {
        const input = { sessionID: part.sessionID, callID: part.callID, tool: part.tool, args: part.state.input }
        await sendLater("tool.execute.after", input, { error: part.state.error || "The tool failed." })
      }
    }),

    "experimental.chat.system.transform": quietly(async (input, output) => {
      const { context } = await start(input.sessionID)
      if (context) output.system.push(context)
    }),

    // OpenCode stores a command's template as if it had been typed. The mark keeps what really was.
    "command.execute.before": quietly((input, output) => {
      const typed = `/${input.command} ${input.arguments ?? ""}`.trim()
      for (const part of output.parts.filter((part) => part.type === "text")) {
        part.metadata = { ...part.metadata, ecc_git: { typed } }
      }
    }),

    "chat.message": quietly(async ({ sessionID }, { message, parts }) => {
      await background
      await start(sessionID)
      const texts = parts.filter((part) => part.type === "text")
      const { context } = await send("chat.message", { sessionID }, { message: { id: message.id }, parts: texts })
      if (!context) return
      const id = `${parts.at(-1).id}x` // parts are ordered by their ids
      parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text: context })
    }),

    "shell.env": quietly((input, output) => {
      if (input.sessionID) output.env.ECC_GIT_OPENCODE_SESSION = parents.get(input.sessionID) ?? input.sessionID
    }),

    "tool.execute.before": async (input, output) => {
      const refusal = await beforeTool(input, output)
      if (refusal) throw new Error(refusal)
    },

    "tool.execute.after": quietly(async (input, output) => {
      running.delete(input.callID)
      const content = output.content?.filter((block) => block.type === "text") // from an MCP tool
      const result = { output: output.output, content, metadata: { exit: output.metadata?.exit } }
      hold(input.sessionID, (await send("tool.execute.after", input, result)).context)
      const contexts = held.get(input.sessionID)
      if (!held.delete(input.sessionID)) return
      const text = `<ecc-git-context>\n${contexts.join("\n\n")}\n</ecc-git-context>`
      if (content) output.content.push({ type: "text", text })
      else output.output += `\n\n${text}`
    }),

    dispose: quietly(async () => {
      await background
      const sessions = [...starts.keys()]
      starts.clear()
      await Promise.all(sessions.map((sessionID) => send("dispose", { sessionID })))
    }),
  }
}

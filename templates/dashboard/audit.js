// The audit's findings, and what each instruction file costs.

const FINDING_TONES = { ignored: "bad", contradiction: "bad", stale: "warn", unloaded: "warn" };
const tokensAlwaysLoaded = (host) => data.audit.files
  .filter((file) => file.is_always_loaded && file.hosts.includes(host))
  .reduce((sum, file) => sum + file.tokens, 0);

function findingRow(finding) {
  const waits = data.proposals.some((proposal) => proposal.id === finding.proposal);
  return html("div.pad",
    html("div.line", tag(finding.kind, FINDING_TONES[finding.kind]), html("code", `${finding.path}:${finding.line}`)),
    html("p.text", finding.message),
    finding.evidence.map((line) => html("blockquote.text", line)),
    waits && html("div.line", "Fix it:", command(`apply ${finding.proposal}`)));
}

function instructionFileRow(file) {
  return html("div.row",
    html("div", html("code", file.path),
      html("div.line.dim", file.is_always_loaded ? "In every session" : "Only in some sessions", file.hosts.map((host) => tag(host)))),
    html("span.figure", counted(file.tokens, "token")));
}

function auditPanel() {
  const { files, findings, error } = data.audit;
  if (error) return empty("The audit could not run", error, "audit");
  if (!files.length && !findings.length) {
    return empty("No instruction files here", "Once this project has a CLAUDE.md, an AGENTS.md or other rule files, this panel shows their faults and their cost.", "audit --help");
  }
  const hosts = [...new Set(files.flatMap((file) => file.hosts))].filter(tokensAlwaysLoaded);
  const textOf = (one) => [one.kind, one.path, one.message, ...one.evidence].join(" ");
  return [
    tiles(hosts.map((host) => tile(host, number(tokensAlwaysLoaded(host)), "tokens in every session"))),
    html("h2", "Findings"),
    findings.length
      ? [searchable(findings, "finding", textOf, findingRow), html("p.line.dim", "To get fixes as proposals:", command("audit"))]
      : empty("Nothing found", "This page calls no model, so it finds only plain duplicates and contradictions.", "audit"),
    html("h2", "Estimated cost of each file"),
    list(files.toSorted((a, b) => b.tokens - a.tokens), instructionFileRow),
  ];
}

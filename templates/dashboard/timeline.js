// The commits and their diffs.

const DIFF_LINES = { "+": "div.good", "-": "div.bad", "@": "div.dim" };

function fileDiff(file, commit) {
  const lines = (file.diff || "No lines to show: the file is binary or empty, or only its mode changed.").split("\n");
  return html("div.card",
    html("div.path", file.path),
    html("pre.diff", lines.map((line) => html(DIFF_LINES[line[0]] ?? "div", line))),
    file.cut && html("div.pad.dim", `Cut short. In the store, git show ${commit} has the rest.`));
}

function commitRow(change) {
  const unseen = change.file_count - change.files.length;
  return expandable(
    html("div",
      html("div", change.subject),
      html("div.line.dim",
        html("code", change.commit), `${day(change.time)} · ${counted(change.file_count, "file")}`,
        change.places.map((place) => tag(place)),
        change.is_lesson && tag("learned", "good"), change.reverted && tag("reverted", "warn"))),
    () => [
      change.files.map((file) => fileDiff(file, change.commit)),
      unseen && html("p.dim", `And ${counted(unseen, "more file")}. In the store, git show ${change.commit} has them all.`),
      change.is_lesson && !change.reverted && html("div.line", "Undo it with", command(`revert ${change.commit}`)),
    ]);
}

function timelinePanel() {
  const { commits, total } = data.timeline;
  if (!total) return empty("No commits yet", "Every change to what your agent knows is a commit that you can read and undo. Begin by installing the hook.", "install");
  const textOf = (one) => [one.commit, one.subject, ...one.places, ...one.files.map((file) => file.path)].join(" ");
  return [
    total > commits.length && html("p.lead", `This page holds ${commits.length} of ${number(total)} commits: the latest changes, and only recent upkeep. For older ones: `, command("log")),
    searchable(commits, "commit", textOf, commitRow, [
      menu("Upkeep", [["Hide upkeep", (all) => all.filter((one) => !one.is_upkeep)], ["Show upkeep", (all) => all]]),
    ]),
  ];
}

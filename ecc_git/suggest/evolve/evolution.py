"""One run of `evolve`: its requests, what their answers change, and the proposals that it makes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ecc_git.core import clock
from ecc_git.core.lazy import JsonObject
from ecc_git.kinds.instincts import promotion
from ecc_git.model import verdicts
from ecc_git.model.call import ModelUnavailable
from ecc_git.model.verdicts import NOT_WORTH, UNUSABLE
from ecc_git.model.wording import WordingRequest, agent_answer, data_line
from ecc_git.proposals import inbox, worded
from ecc_git.proposals.intake import Intake, intake, spent_marks
from ecc_git.proposals.proposal import Proposal
from ecc_git.proposals.skills import Names, SkillDraft, name_in, propose_skill
from ecc_git.proposals.worded import Skipped
from ecc_git.store.workspace import Workspace
from ecc_git.suggest.evolve import drafts
from ecc_git.suggest.evolve.clusters import Cluster, analyse
from ecc_git.suggest.evolve.duplicates import Judge, Shortlist
from ecc_git.text.digest import digest
from ecc_git.text.phrases import counted

REQUEST = "evolve"
LIMIT = 5
HIGH = 0.8  # the confidence from which the summary counts an instinct as strong
_CLUSTERS_A_REQUEST, _MOST_REQUESTS = 10, 3
_LONGEST_CLUSTER = 15_000  # characters; a longer cluster is quoted, since cutting it would lose advice
_ENDINGS = {"skill": "practices", "command": "workflow", "agent": "agent"}


class Options(NamedTuple):
    limit: int = LIMIT  # clusters of each kind, or 0 for all
    kind: str | None = None
    dry_run: bool = False


def wording_requests(workspace: Workspace) -> list[WordingRequest]:
    return Evolution(workspace, Options()).requests()


def take_answer(workspace: Workspace, answer: JsonObject) -> JsonObject:
    evolution = Evolution(workspace, Options())
    evolution.take(agent_answer(REQUEST, answer))
    return evolution.finish(generate=False)


class Evolution:
    def __init__(self, workspace: Workspace, options: Options) -> None:
        self.workspace, self.store, self.options = workspace, workspace.store, options
        self.analysis = analyse(workspace, clock.now(), options.kind)
        self.verdicts = verdicts.load(self.store)
        self.judge = Judge(self.analysis.likeness, self.verdicts)
        self.skipped: list[Skipped] = []
        self.notices: list[str] = []
        self._spent = spent_marks(self.store)
        self._waiting = inbox.load(self.store)
        self._names = Names(workspace)
        self._instinct_names = {key.lower() for key in self.analysis.confidences}
        self._offered: dict[str, Proposal] = {}

    def requests(self) -> list[WordingRequest]:
        """Return what is still to be asked: the wording of the best clusters, then the duplicates.

        An agent is also asked about the clusters for which the model gave no usable answer.
        """
        found = [_clusters_request(own) for own in self._to_word(self._chosen())]
        shortlist = self.judge.shortlist()
        return [*found, _request(shortlist.id, shortlist.data)] if shortlist else found

    def ask_model(self, generate: bool) -> None:
        """Have the model word the clusters, if files are wanted, and judge the duplicates."""
        try:
            unasked = [one for one in self._chosen() if generate and one.id not in self.verdicts]
            for own in self._to_word(unasked):
                self._ask_wording(own)
            if shortlist := self.judge.shortlist():
                self._ask_duplicates(shortlist)
        except ModelUnavailable as error:
            self.notices.append(f"{error.message} The rest was done without a model. {error.hint}")

    def _ask_wording(self, clusters: Sequence[Cluster]) -> None:
        self._take_clusters(_clusters_request(clusters).ask(self.store)["clusters"])
        unworded = (one.id for one in clusters if not self._worded_proposal(one))
        if silent := [name for name in unworded if name not in self.verdicts]:
            self._remember(dict.fromkeys(silent, UNUSABLE))
            left = counted(len(silent), "cluster")
            self.notices.append(f"The model gave no usable wording for {left}. /evolve has your agent try.")

    def _ask_duplicates(self, shortlist: Shortlist) -> None:
        answer = _request(shortlist.id, shortlist.data).ask(self.store)
        if answer["duplicates"] or answer["request"] == shortlist.id:
            self._take_duplicates(answer["duplicates"], shortlist.instincts)
        else:
            # A blank that names no request would otherwise clear every instinct for good.
            self.notices.append("The model did not answer about duplicates, so the next run asks again.")

    def take(self, answer: JsonObject) -> None:
        """Take in an agent's answer. Silence about an instinct counts only for the current shortlist."""
        shortlist = self.judge.shortlist()
        asked = shortlist.instincts if shortlist and shortlist.id == answer["request"] else []
        self._take_duplicates(answer["duplicates"], asked)
        self._take_clusters(answer["clusters"])

    def finish(self, generate: bool, quote_all: bool = False) -> JsonObject:
        """Return the report. With `generate`, first quote the best clusters that have no wording.

        `quote_all` includes the clusters that a model found not worth a file.
        """
        chosen = self._chosen(quote_all) if generate else []
        names = {cluster.id: self._name(cluster) for cluster in self.analysis.clusters}
        for cluster in chosen:
            if proposal := self._worded_proposal(cluster):
                self._offered[proposal.id] = proposal
        unworded = [one for one in chosen if not self._worded_proposal(one)]
        self._offer([(one, drafts.quoting(self.workspace, one, names[one.id])) for one in unworded])
        return self._report(names, generate)

    def _chosen(self, quote_all: bool = False) -> list[Cluster]:
        """Return the first clusters of each kind that nobody has decided against."""
        taken: Counter[str] = Counter()
        chosen = []
        for cluster in self.analysis.clusters:
            # A cluster that this run passed over has had its turn, so that its place goes to none unworded.
            is_new_verdict = any(cluster.id == item.id for item in self.skipped)
            is_wanted = quote_all or self.verdicts.get(cluster.id) != NOT_WORTH
            if self._spent.isdisjoint(cluster.marks) and (is_wanted or is_new_verdict):
                taken[cluster.kinds[0]] += 1
                if is_wanted and (not self.options.limit or taken[cluster.kinds[0]] <= self.options.limit):
                    chosen.append(cluster)
        return chosen

    def _to_word(self, chosen: Iterable[Cluster]) -> list[list[Cluster]]:
        unworded = (one for one in chosen if not self._worded_proposal(one))
        new = [one for one in unworded if len(_line(one)) <= _LONGEST_CLUSTER]
        starts = range(0, len(new), _CLUSTERS_A_REQUEST)[:_MOST_REQUESTS]
        return [new[start : start + _CLUSTERS_A_REQUEST] for start in starts]

    def _proposal_of(self, cluster: Cluster) -> Proposal | None:
        return next((self._waiting[mark[:8]] for mark in cluster.marks if mark[:8] in self._waiting), None)

    def _worded_proposal(self, cluster: Cluster) -> Proposal | None:
        proposal = self._proposal_of(cluster)
        change = proposal.whole_files if proposal else None
        return proposal if change and change.worded == cluster.id and change.kind in cluster.kinds else None

    def _remember(self, new: dict[str, str]) -> None:
        self.verdicts |= new
        if not self.options.dry_run:
            verdicts.remember(self.store, new)

    def _take_duplicates(self, groups: Sequence[JsonObject], asked: Sequence[str]) -> None:
        ids = [group["instincts"] for group in groups]
        for key in sorted(set().union(*ids).difference(self.analysis.confidences)):
            self.skipped.append(worded.unknown(key, "No instinct has this id."))
        self._remember(self.judge.take(ids, asked))

    def _take_clusters(self, items: Sequence[JsonObject]) -> None:
        clusters = {cluster.id: cluster for cluster in self.analysis.clusters}
        drafted: list[tuple[Cluster, SkillDraft | None]] = []
        for item in {item["id"]: item for item in items}.values():
            if not (cluster := clusters.get(item["id"])):
                reason = "No cluster has this id now. Ask for the request again."
                self.skipped.append(worded.unknown(item["id"], reason))
            elif not self._spent.isdisjoint(cluster.marks):
                self.skipped.append(Skipped(cluster.id, "This cluster was rejected or reverted before."))
            elif reason := worded.skip_reason(item):
                self.skipped.append(Skipped(cluster.id, f"{cluster.topic} is not worth a file. {reason}"))
                self._remember({cluster.id: NOT_WORTH})
                drafted.append((cluster, None))
            elif draft := self._worded_draft(cluster, item):
                drafted.append((cluster, draft))
        self._offer(drafted)

    def _worded_draft(self, cluster: Cluster, item: JsonObject) -> SkillDraft | None:
        wording = worded.checked(item, {row.id: f"{row.cue} {row.text}" for row in cluster.members})
        if not wording.steps:
            self.skipped.append(Skipped(cluster.id, f"No step for {cluster.topic} traces to its instincts."))
            return None
        kind = item["kind"] if item["kind"] in cluster.kinds else cluster.kinds[0]
        name = self._claim(cluster, wording.name or cluster.topic, kind)
        return drafts.from_wording(self.workspace, cluster, wording, kind, name)

    def _name(self, cluster: Cluster) -> str:
        if proposal := self._worded_proposal(cluster):
            return name_in(proposal)
        return self._claim(cluster, cluster.topic, cluster.kinds[0])

    def _claim(self, cluster: Cluster, stem: str, kind: str) -> str:
        # A single word could hide one of the host's own commands, such as /review. An instinct's id would
        # hide the file from `show` and `share`.
        if "-" not in stem or stem in self._instinct_names:
            stem += "-steps" if _ENDINGS[kind] in stem.split("-") else f"-{_ENDINGS[kind]}"
        replaced = _made_of(cluster, self._waiting.values(), self.workspace)
        return self._names.claim(stem, sparing=[proposal.id for proposal in replaced])

    def _offer(self, drafted: Sequence[tuple[Cluster, SkillDraft | None]]) -> None:
        """Put each draft in the place of the earlier proposals for its instincts. None only withdraws."""
        if drafted:
            with intake(self.store, self.options.dry_run) as batch:
                for cluster, draft in drafted:
                    self._replace(batch, cluster, propose_skill(self.workspace, draft) if draft else None)
            self._waiting = batch.proposals
            self._offered |= {proposal.id: proposal for proposal in batch.offered}

    def _replace(self, batch: Intake, cluster: Cluster, proposal: Proposal | None) -> None:
        for old in list(_made_of(cluster, batch.proposals.values(), self.workspace)):
            if not proposal or old.id != proposal.id:
                del batch.proposals[old.id]
        if proposal:
            batch.offer(proposal)

    def _report(self, names: dict[str, str], generate: bool) -> JsonObject:
        levels, duplicates = self.analysis.confidences, self.judge.duplicates()
        if duplicates.unjudged:
            left = counted(duplicates.unjudged, "instinct")
            self.notices.append(f"A model has yet to compare {left}. Each request takes up more of them.")
        return {
            "analysed": len(levels),
            "high_confidence": sum(level >= HIGH for level in levels.values()),
            "clusters": [self._summary(cluster, names[cluster.id]) for cluster in self.analysis.clusters],
            "duplicates": duplicates.groups,
            "duplicates_judged_by": duplicates.judged_by,
            "promotable": [
                {
                    "id": group[0].id,
                    "projects": [self.workspace.scope_name(s) for s in sorted({row.scope for row in group})],
                    "paths": [row.path for row in group],
                }
                for group in promotion.candidates(self.workspace.index, clock.now())
            ],
            "proposals": [proposal.summary() for proposal in inbox.best_first(self._offered.values())],
            "skipped": [item._asdict() for item in self.skipped],
            "notices": self.notices,
            "generate": generate,
            "limit": self.options.limit,
            "dry_run": self.options.dry_run,
        }

    def _summary(self, cluster: Cluster, name: str) -> JsonObject:
        proposal, state = self._proposal_of(cluster), "new"
        if not self._spent.isdisjoint(cluster.marks):
            state = "declined"
        elif proposal:
            state = "worded" if self._worded_proposal(cluster) else "quoted"
        elif self.verdicts.get(cluster.id) == NOT_WORTH:
            state = NOT_WORTH
        return {
            "kind": proposal.kind if proposal and state == "worded" else cluster.kinds[0],
            "name": name,
            "instincts": [row.id for row in cluster.members],
            "confidence": cluster.confidence,
            "state": state,
        }


def _made_of(cluster: Cluster, proposals: Iterable[Proposal], workspace: Workspace) -> Iterator[Proposal]:
    """Yield the proposals for this cluster, and those from before it gained or lost members."""
    members, ids = {row.id for row in cluster.members}, {mark[:8] for mark in cluster.marks}
    for proposal in proposals:
        overlaps = proposal.whole_files and not members.isdisjoint(proposal.whole_files.evolves)
        if proposal.id in ids or (overlaps and proposal.project["id"] == workspace.project.id):
            yield proposal


def _line(cluster: Cluster) -> str:
    instincts = [{"id": row.id, "when": row.cue, "do": row.text} for row in cluster.members]
    return data_line(id=cluster.id, kinds=cluster.kinds, instincts=instincts)


def _clusters_request(clusters: Sequence[Cluster]) -> WordingRequest:
    data = "\n".join(["## Clusters", *map(_line, clusters)])
    return _request(digest(data, length=8), data)


def _request(name: str, data: str) -> WordingRequest:
    return WordingRequest(REQUEST, f"{data_line(request=name)}\n\n{data}")

import type { CommandName, CommandResult, ParsedInput } from '#shared/commands/index.ts'
import type { Context } from './context.ts'
import { runChecks } from './doctor/checks.ts'
import { planFix } from './doctor/fix.ts'
import { planExport } from './export/export.ts'
import { getGraph, getImpact, getNeighbourhood } from './graph/graph.ts'
import { diffIterations, listIterations } from './history/iterations.ts'
import { principleHistory } from './history/principles.ts'
import { planRollback } from './history/rollback.ts'
import { planCheck, runCheck } from './releases/check.ts'
import { listReleases, planRelease, releaseOffer } from './releases/release.ts'
import { planRollbackToRelease } from './releases/rollback.ts'
import { getInsights } from './insights/insights.ts'
import { addSkills, inspectSource } from './library/add.ts'
import { planAdopt } from './library/adopt.ts'
import { planAnnotate, planPromote, planRate } from './library/annotate.ts'
import { listSkills, showSkill } from './library/browse.ts'
import { planCreate } from './library/create.ts'
import { planEject } from './library/eject.ts'
import { requireSkill } from './library/skills.ts'
import { listTrash, planRemove, planRestore } from './library/trash.ts'
import { matchSkills } from './matcher/match.ts'
import { readJournal } from './operations/journal.ts'
import { planLintFix } from './lint/fix.ts'
import { planInstallHook } from './lint/hook.ts'
import { listRunnables } from './runnable/list.ts'
import { lintTargets } from './lint/run.ts'
import { planOptimize, resumeOptimize, startOptimize } from './optimize/run.ts'
import { listRuns } from './optimize/store.ts'
import { listLog } from './operations/log.ts'
import { operation } from './operations/run.ts'
import { planUndo } from './operations/undo.ts'
import { listPresets, planCreatePreset, planDeletePreset, planEditPreset } from './presets/manage.ts'
import { rescore } from './ranking/rescore.ts'
import { listPatrols, planSetPatrol, runPatrols } from './regression/patrols.ts'
import { countReview, listReview } from './review/inbox.ts'
import { findCall, listHealth } from './runnable/health.ts'
import { planOnPrompt, planTrust, runCommand } from './runnable/commands.ts'
import { checkReady } from './runnable/ready/check.ts'
import { ask, routeRequest } from './runnable/ask.ts'
import { hasScanned, scan } from './scan/scan.ts'
import { readSettings, writeSettings } from './settings.ts'
import { applyPresets, planUnapply, switchSkills } from './targets/apply.ts'
import { listTargets } from './targets/status.ts'
import { listTools, planAddTool, planRemoveTool } from './tools/manage.ts'
import { listProjects, planAddProject, planRemoveProject } from './tools/projects.ts'
import { observedPeriods } from './usage/summary.ts'
import { readCards } from './zones/card-index.ts'
import { planAddCard, planEditCard, planRetireCard } from './zones/cards.ts'
import { planDeleteFile, planSaveFile, readSkillFile } from './zones/files.ts'
import { planApprove, planProtect, planRevert, planRevise } from './zones/immutable.ts'
import { planAddPointer, planDismissPointer } from './zones/pointer.ts'
import { Audience } from './agents/audience.ts'
import { loadForAgent, searchForAgent, takeOutcome } from './agents/serve.ts'
import { topList } from './agents/top.ts'
import { planAllowRead } from './connections/allow-read.ts'
import { commandLineTool, planInstallCommandLine, planRemoveCommandLine } from './connections/command-line.ts'
import { planConnect, planDisconnect } from './connections/connect.ts'
import { planSlim } from './connections/slim.ts'
import { listConnections } from './connections/state.ts'
import { cleanUp } from './storage/clean.ts'
import { dismissRecovery, readRecovery } from './storage/recovery-note.ts'
import { backUpNow, measureStorage } from './storage/usage.ts'
import { expandPath } from './paths.ts'
import { planApproveProposal, planPropose, planRejectProposal } from './review/proposals.ts'
import { planDismissRisks } from './risks/hold.ts'
import { attachSource, planDetachSource } from './sources/attach.ts'
import { applyUpdates, checkUpdates } from './sources/update.ts'
import { planAcceptUpdate, planRejectUpdate } from './sources/waiting.ts'
import { planAcceptSynced, planRejectSynced } from './sync/incoming.ts'
import { planStopSync, runSync } from './sync/run.ts'
import { syncStatus } from './sync/status.ts'
import { draftCases } from './testing/drafts/draft.ts'
import { selfTest } from './testing/selftest.ts'
import { planSaveDrafts } from './testing/drafts/save.ts'
import { installProject } from './project-file/install.ts'
import { planPin } from './project-file/pin.ts'
import { discover } from './community/discover.ts'
import { refreshCommunity } from './community/refresh.ts'
import { planRecoverCards } from './takeover/lost-cards.ts'
import { findOtherApps, planTakeover } from './takeover/takeover.ts'
import { runBehavior } from './testing/behavior/run.ts'
import { runBenchmark } from './testing/benchmark/run.ts'
import { listCases, oneLayer, planTests, runAll } from './testing/layers.ts'
import { runsOf } from './testing/runs.ts'
import { subjectOf } from './testing/subject.ts'
import { planAddBundled } from './library/bundled.ts'
import { distill, planDistill } from './lessons/distill.ts'
import { planAddNote, planContradict, planMarkNote, planRemoveNote } from './lessons/notes.ts'
import { planSaveLessons } from './lessons/save.ts'
import { listLessons } from './lessons/stored.ts'
import { planCardToCase } from './lessons/to-case.ts'
import { runTrigger } from './testing/trigger/run.ts'
import { planPromoteTrial, planStartTrial, planWithdrawTrial } from './trials/manage.ts'
import { listTrials } from './trials/report.ts'

type Handlers = {
  [Name in CommandName]: (
    ctx: Context,
    input: ParsedInput<Name>,
  ) => CommandResult<Name> | Promise<CommandResult<Name>>
}

export const handlers: Handlers = {
  'app.overview': (ctx) => ({
    home: ctx.paths.home,
    libraryRoot: ctx.paths.root,
    demo: ctx.env.SKILLS_MANAGER_DEMO === '1',
    scanned: hasScanned(ctx),
    settings: readSettings(ctx),
    reviewCount: countReview(ctx),
    observed: observedPeriods(ctx),
    recovery: readRecovery(ctx.db),
  }),
  'app.scan': scan,
  'settings.update': async (ctx, changes) => {
    const settings = writeSettings(ctx, changes)
    if (changes.weights) await ctx.lock.hold(ctx.job, () => rescore(ctx))
    return settings
  },
  'insights.get': getInsights,
  'review.list': listReview,
  'log.list': (ctx, { limit }) => listLog(ctx, limit),
  'log.changes': (ctx, input) => readJournal(ctx, input.operation).changes,
  'storage.usage': measureStorage,
  'storage.clean': cleanUp,
  'storage.backUp': backUpNow,
  'storage.dismissRecovery': (ctx) => dismissRecovery(ctx.db),
  'log.undo': operation(planUndo),

  'skills.list': listSkills,
  'skills.show': showSkill,
  'skills.inspectSource': inspectSource,
  'skills.add': addSkills,
  'skills.create': operation(planCreate),
  'skills.remove': operation(planRemove),
  'skills.annotate': operation(planAnnotate),
  'skills.promote': operation(planPromote),
  'skills.rate': operation(planRate),
  'skills.adopt': operation(planAdopt),
  'skills.eject': operation(planEject),
  'skills.export': operation(planExport),
  'trash.list': listTrash,
  'trash.restore': operation(planRestore),

  'discover.search': discover,
  'community.refresh': refreshCommunity,
  'takeover.find': findOtherApps,
  'takeover.apply': operation(planTakeover),
  'cards.recover': operation(planRecoverCards),

  'agents.match': matchSkills,

  'graph.get': getGraph,
  'graph.skill': getNeighbourhood,
  'graph.impact': getImpact,

  'presets.list': listPresets,
  'presets.create': operation(planCreatePreset),
  'presets.edit': operation(planEditPreset),
  'presets.delete': operation(planDeletePreset),
  'targets.apply': applyPresets,
  'targets.unapply': operation(planUnapply),
  'targets.switch': switchSkills,
  'targets.status': listTargets,
  'tools.list': listTools,
  'tools.add': operation(planAddTool),
  'tools.remove': operation(planRemoveTool),
  'tools.allowRead': operation(planAllowRead),
  'projects.list': listProjects,
  'projects.add': operation(planAddProject),
  'projects.remove': operation(planRemoveProject),
  'doctor.check': runChecks,
  'doctor.fix': operation(planFix),

  'zones.revise': operation(planRevise),
  'zones.approve': operation(planApprove),
  'zones.revert': operation(planRevert),
  'zones.protect': operation(planProtect),
  'zones.addPointer': operation(planAddPointer),
  'zones.dismissPointer': operation(planDismissPointer),
  'files.read': readSkillFile,
  'files.save': operation(planSaveFile),
  'files.delete': operation(planDeleteFile),
  'cards.list': (ctx, { id }) => readCards(requireSkill(ctx, id)),
  'cards.add': operation(planAddCard),
  'cards.edit': operation(planEditCard),
  'cards.retire': operation(planRetireCard),
  'history.list': (ctx, { id }) => listIterations(ctx, requireSkill(ctx, id).uid),
  'history.diff': (ctx, { id, from, to }) => diffIterations(ctx, requireSkill(ctx, id), from, to),
  'history.rollback': operation(planRollback),
  'history.principles': (ctx, { id }) => principleHistory(ctx, requireSkill(ctx, id)),
  'releases.list': (ctx, { id }) => listReleases(ctx, requireSkill(ctx, id)),
  'releases.offer': releaseOffer,
  'releases.create': operation(planRelease),
  'releases.rollback': operation(planRollbackToRelease),
  'checks.plan': planCheck,
  'checks.run': runCheck,

  'notes.add': operation(planAddNote),
  'notes.remove': operation(planRemoveNote),
  'notes.mark': operation(planMarkNote),
  'lessons.list': listLessons,
  'lessons.plan': planDistill,
  'lessons.distill': distill,
  'lessons.save': operation(planSaveLessons),
  'lessons.addSkill': operation((draft) => planAddBundled(draft, 'dev-lessons')),
  'cards.contradict': operation(planContradict),
  'cards.toCase': operation(planCardToCase),

  'commandLine.status': commandLineTool,
  'commandLine.install': operation(planInstallCommandLine),
  'commandLine.remove': operation(planRemoveCommandLine),
  'connections.list': listConnections,
  'connections.connect': operation(planConnect),
  'connections.disconnect': operation(planDisconnect),
  'connections.slim': operation(planSlim),
  'agents.top': (ctx, { tool, cwd, count }) =>
    topList(new Audience(ctx, tool, cwd && expandPath(ctx.paths.home, cwd)), count),
  'agents.search': searchForAgent,
  'agents.load': loadForAgent,
  'agents.outcome': takeOutcome,
  'proposals.add': operation(planPropose),
  'proposals.approve': operation(planApproveProposal),
  'proposals.reject': operation(planRejectProposal),

  'sources.attach': attachSource,
  'sources.detach': operation(planDetachSource),
  'updates.check': checkUpdates,
  'updates.apply': applyUpdates,
  'incoming.accept': operation((draft, input: ParsedInput<'incoming.accept'>) =>
    input.key.startsWith('sync:') ? planAcceptSynced(draft, input) : planAcceptUpdate(draft, input),
  ),
  'incoming.reject': operation((draft, input: ParsedInput<'incoming.reject'>) =>
    input.key.startsWith('sync:') ? planRejectSynced(draft, input) : planRejectUpdate(draft, input),
  ),
  'risks.dismiss': operation(planDismissRisks),

  'tests.cases': listCases,
  'tests.plan': planTests,
  'tests.trigger': oneLayer(runTrigger),
  'tests.behavior': oneLayer(runBehavior),
  'tests.benchmark': oneLayer(runBenchmark),
  'tests.all': runAll,
  'tests.history': async (ctx, { target }) => runsOf(ctx, await subjectOf(ctx, target)),
  'tests.addTester': operation((draft) => planAddBundled(draft, 'skill-tester')),
  'tests.draft': draftCases,
  'tests.selftest': selfTest,
  'tests.saveDrafts': operation(planSaveDrafts),

  'optimize.plan': planOptimize,
  'optimize.start': startOptimize,
  'optimize.resume': resumeOptimize,
  'optimize.list': listRuns,

  'patrols.list': listPatrols,
  'patrols.set': operation(planSetPatrol),
  'patrols.run': runPatrols,

  'health.list': listHealth,
  'health.call': findCall,

  'trials.start': operation(planStartTrial),
  'trials.list': listTrials,
  'trials.promote': operation(planPromoteTrial),
  'trials.withdraw': operation(planWithdrawTrial),

  'runnables.list': listRunnables,

  'runnables.trust': operation(planTrust),
  'runnables.onPrompt': operation(planOnPrompt),
  'runnables.run': runCommand,
  'runnables.route': routeRequest,
  'runnables.ask': ask,

  'ready.check': checkReady,

  'lint.run': lintTargets,
  'lint.fix': operation(planLintFix),
  'lint.installHook': operation(planInstallHook),
  'sync.status': syncStatus,
  'sync.run': runSync,
  'sync.stop': operation(planStopSync),
  'projects.pin': operation(planPin),
  'projects.install': installProject,
}

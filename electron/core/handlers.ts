import type { ChangeOptions } from '#shared/commands/declare.ts'
import type { CommandName, CommandResult, ParsedInput } from '#shared/commands/index.ts'
import type { ChangeResult } from '#shared/model/plan.ts'
import type { Context } from './context.ts'
import { requireSkill } from './library/skills.ts'
import { readJournal } from './operations/journal.ts'
import type { Draft } from './operations/draft.ts'
import { expandPath } from './paths.ts'
import { rescore } from './ranking/rescore.ts'
import { hasScanned } from './scan/scanned.ts'
import { readSettings, writeSettings } from './settings.ts'
import { dismissRecovery, readRecovery } from './storage/recovery-note.ts'
import { keepSettings } from './storage/trail.ts'
import { observedPeriods } from './usage/summary.ts'

type Handler<Name extends CommandName> = (
  ctx: Context,
  input: ParsedInput<Name>,
) => CommandResult<Name> | Promise<CommandResult<Name>>

/** Declares the handler of a change command by its planning alone. */
const operation =
  <Input>(plan: (draft: Draft, input: Input) => void | Promise<void>) =>
  async (ctx: Context, input: NoInfer<Input> & ChangeOptions): Promise<ChangeResult> => {
    const { runOperation } = await import('./operations/run.ts')
    return runOperation(ctx, input, (draft) => plan(draft, input))
  }

/** Each entry loads its handler, so that a short-lived process pays only for the command that it runs. */
export const handlers: { [Name in CommandName]: () => Promise<Handler<Name>> } = {
  'app.overview': async () => (ctx) => ({
    home: ctx.paths.home,
    libraryRoot: ctx.paths.root,
    demo: ctx.env.SKILLS_MANAGER_DEMO === '1',
    scanned: hasScanned(ctx),
    settings: readSettings(ctx),
    observed: observedPeriods(ctx),
    recovery: readRecovery(ctx.db),
  }),
  'app.scan': async () => (await import('./scan/scan.ts')).scan,
  'settings.update': async () => async (ctx, changes) => {
    const settings = writeSettings(ctx, changes)
    keepSettings(ctx.paths, settings)
    if (changes.weights) await ctx.lock.hold(ctx.job, () => rescore(ctx))
    return settings
  },
  'insights.get': async () => (await import('./insights/insights.ts')).getInsights,
  'review.count': async () => (await import('./review/inbox.ts')).countReview,
  'review.list': async () => (await import('./review/inbox.ts')).listReview,
  'log.list': async () => {
    const { listLog } = await import('./operations/log.ts')
    return (ctx, { limit }) => listLog(ctx, limit)
  },
  'log.changes': async () => (ctx, input) => readJournal(ctx, input.operation).changes,
  'storage.usage': async () => (await import('./storage/usage.ts')).measureStorage,
  'storage.clean': async () => (await import('./storage/clean.ts')).cleanUp,
  'storage.backUp': async () => (await import('./storage/usage.ts')).backUpNow,
  'storage.dismissRecovery': async () => (ctx) => dismissRecovery(ctx.db),
  'log.undo': async () => operation((await import('./operations/undo.ts')).planUndo),

  'skills.list': async () => (await import('./library/browse.ts')).listSkills,
  'skills.listing': async () => (await import('./library/browse.ts')).listForWindow,
  'skills.show': async () => (await import('./library/show.ts')).showSkill,
  'skills.inspectSource': async () => (await import('./library/add.ts')).inspectSource,
  'skills.add': async () => (await import('./library/add.ts')).addSkills,
  'skills.create': async () => operation((await import('./library/create.ts')).planCreate),
  'skills.remove': async () => operation((await import('./library/trash.ts')).planRemove),
  'skills.annotate': async () => operation((await import('./library/annotate.ts')).planAnnotate),
  'skills.promote': async () => operation((await import('./library/annotate.ts')).planPromote),
  'skills.rate': async () => operation((await import('./library/annotate.ts')).planRate),
  'skills.adopt': async () => operation((await import('./library/adopt.ts')).planAdopt),
  'skills.eject': async () => operation((await import('./library/eject.ts')).planEject),
  'skills.export': async () => operation((await import('./export/export.ts')).planExport),
  'trash.list': async () => (await import('./library/trash.ts')).listTrash,
  'trash.restore': async () => operation((await import('./library/trash.ts')).planRestore),

  'secrets.find': async () => (await import('./secrets/alarms.ts')).findAlarms,
  'secrets.allow': async () => operation((await import('./secrets/alarms.ts')).planAllow),
  'secrets.allowed': async () => (await import('./secrets/alarms.ts')).listFalseAlarms,
  'secrets.revoke': async () => operation((await import('./secrets/alarms.ts')).planRevoke),

  'discover.search': async () => (await import('./community/discover.ts')).discover,
  'community.refresh': async () => (await import('./community/refresh.ts')).refreshCommunity,
  'takeover.find': async () => (await import('./takeover/takeover.ts')).findOtherApps,
  'takeover.apply': async () => operation((await import('./takeover/takeover.ts')).planTakeover),
  'cards.recover': async () => operation((await import('./takeover/lost-cards.ts')).planRecoverCards),

  'agents.match': async () => (await import('./matcher/match.ts')).matchSkills,

  'graph.get': async () => (await import('./graph/graph.ts')).getGraph,
  'graph.skill': async () => (await import('./graph/graph.ts')).getNeighbourhood,
  'graph.impact': async () => (await import('./graph/graph.ts')).getImpact,

  'presets.list': async () => (await import('./presets/manage.ts')).listPresets,
  'presets.create': async () => operation((await import('./presets/manage.ts')).planCreatePreset),
  'presets.edit': async () => operation((await import('./presets/manage.ts')).planEditPreset),
  'presets.delete': async () => operation((await import('./presets/manage.ts')).planDeletePreset),
  'targets.apply': async () => (await import('./targets/apply.ts')).applyPresets,
  'targets.unapply': async () => operation((await import('./targets/apply.ts')).planUnapply),
  'targets.switch': async () => (await import('./targets/apply.ts')).switchSkills,
  'targets.status': async () => (await import('./targets/status.ts')).listTargets,
  'tools.list': async () => (await import('./tools/manage.ts')).listTools,
  'tools.add': async () => operation((await import('./tools/manage.ts')).planAddTool),
  'tools.remove': async () => operation((await import('./tools/manage.ts')).planRemoveTool),
  'tools.allowRead': async () => operation((await import('./connections/allow-read.ts')).planAllowRead),
  'projects.list': async () => (await import('./tools/projects.ts')).listProjects,
  'projects.add': async () => operation((await import('./tools/projects.ts')).planAddProject),
  'projects.remove': async () => operation((await import('./tools/projects.ts')).planRemoveProject),
  'doctor.check': async () => (await import('./doctor/checks.ts')).runChecks,
  'doctor.fix': async () => operation((await import('./doctor/fix.ts')).planFix),

  'zones.revise': async () => operation((await import('./zones/immutable.ts')).planRevise),
  'zones.approve': async () => operation((await import('./zones/immutable.ts')).planApprove),
  'zones.revert': async () => operation((await import('./zones/immutable.ts')).planRevert),
  'zones.protect': async () => operation((await import('./zones/immutable.ts')).planProtect),
  'zones.addPointer': async () => operation((await import('./zones/pointer.ts')).planAddPointer),
  'zones.dismissPointer': async () => operation((await import('./zones/pointer.ts')).planDismissPointer),
  'files.read': async () => (await import('./zones/files.ts')).readSkillFile,
  'files.save': async () => operation((await import('./zones/files.ts')).planSaveFile),
  'files.delete': async () => operation((await import('./zones/files.ts')).planDeleteFile),
  'cards.list': async () => {
    const { readCards } = await import('./zones/card-index.ts')
    return (ctx, { id }) => readCards(requireSkill(ctx, id))
  },
  'cards.add': async () => operation((await import('./lessons/card-commands.ts')).planAddCard),
  'cards.edit': async () => operation((await import('./lessons/card-commands.ts')).planEditCard),
  'cards.retire': async () => operation((await import('./lessons/card-commands.ts')).planRetireCard),
  'history.list': async () => {
    const { listIterations } = await import('./history/iterations.ts')
    return (ctx, { id }) => listIterations(ctx, requireSkill(ctx, id).uid)
  },
  'history.diff': async () => {
    const { diffAsAsked } = await import('./history/iterations.ts')
    return (ctx, { id, from, to }) => diffAsAsked(ctx, requireSkill(ctx, id), from, to)
  },
  'history.rollback': async () => operation((await import('./history/rollback.ts')).planRollback),
  'history.principles': async () => {
    const { principleHistory } = await import('./history/principles.ts')
    return (ctx, { id }) => principleHistory(ctx, requireSkill(ctx, id))
  },
  'releases.list': async () => {
    const { listReleases } = await import('./releases/release.ts')
    return (ctx, { id }) => listReleases(ctx, requireSkill(ctx, id))
  },
  'releases.offer': async () => (await import('./releases/release.ts')).releaseOffer,
  'releases.create': async () => operation((await import('./releases/release.ts')).planRelease),
  'releases.rollback': async () => operation((await import('./releases/rollback.ts')).planRollbackToRelease),
  'checks.plan': async () => (await import('./releases/check.ts')).planCheck,
  'checks.run': async () => (await import('./releases/check.ts')).runCheck,

  'notes.add': async () => operation((await import('./lessons/notes.ts')).planAddNote),
  'notes.remove': async () => operation((await import('./lessons/notes.ts')).planRemoveNote),
  'notes.mark': async () => operation((await import('./lessons/notes.ts')).planMarkNote),
  'lessons.list': async () => (await import('./lessons/stored.ts')).listLessons,
  'lessons.plan': async () => (await import('./lessons/distill.ts')).planDistill,
  'lessons.distill': async () => (await import('./lessons/distill.ts')).distill,
  'lessons.save': async () => operation((await import('./lessons/save.ts')).planSaveLessons),
  'lessons.addSkill': async () => {
    const { planAddBundled } = await import('./library/bundled.ts')
    return operation((draft) => planAddBundled(draft, 'dev-lessons'))
  },
  'cards.contradict': async () => operation((await import('./lessons/notes.ts')).planContradict),
  'cards.toCase': async () => operation((await import('./lessons/to-case.ts')).planCardToCase),

  'commandLine.status': async () => (await import('./connections/command-line.ts')).commandLineTool,
  'commandLine.install': async () =>
    operation((await import('./connections/command-line.ts')).planInstallCommandLine),
  'commandLine.remove': async () =>
    operation((await import('./connections/command-line.ts')).planRemoveCommandLine),
  'connections.list': async () => (await import('./connections/state.ts')).listConnections,
  'connections.connect': async () => operation((await import('./connections/connect.ts')).planConnect),
  'connections.disconnect': async () => operation((await import('./connections/connect.ts')).planDisconnect),
  'connections.slim': async () => operation((await import('./connections/slim.ts')).planSlim),
  'agents.top': async () => {
    const { topList } = await import('./agents/top.ts')
    const { Audience } = await import('./agents/audience.ts')
    return (ctx, { tool, cwd, count }) =>
      topList(new Audience(ctx, tool, cwd && expandPath(ctx.paths.home, cwd)), count)
  },
  'agents.search': async () => (await import('./agents/serve.ts')).searchForAgent,
  'agents.load': async () => (await import('./agents/serve.ts')).loadForAgent,
  'agents.outcome': async () => (await import('./agents/serve.ts')).takeOutcome,
  'proposals.add': async () => operation((await import('./review/proposals.ts')).planPropose),
  'proposals.approve': async () => operation((await import('./review/proposals.ts')).planApproveProposal),
  'proposals.reject': async () => operation((await import('./review/proposals.ts')).planRejectProposal),

  'sources.attach': async () => (await import('./sources/attach.ts')).attachSource,
  'sources.detach': async () => operation((await import('./sources/attach.ts')).planDetachSource),
  'updates.check': async () => (await import('./sources/update.ts')).checkUpdates,
  'updates.apply': async () => (await import('./sources/update.ts')).applyUpdates,
  'incoming.accept': async () => {
    const { planAcceptSynced } = await import('./sync/incoming.ts')
    const { planAcceptUpdate } = await import('./sources/waiting.ts')
    return operation((draft, input: ParsedInput<'incoming.accept'>) =>
      input.key.startsWith('sync:') ? planAcceptSynced(draft, input) : planAcceptUpdate(draft, input),
    )
  },
  'incoming.reject': async () => {
    const { planRejectSynced } = await import('./sync/incoming.ts')
    const { planRejectUpdate } = await import('./sources/waiting.ts')
    return operation((draft, input: ParsedInput<'incoming.reject'>) =>
      input.key.startsWith('sync:') ? planRejectSynced(draft, input) : planRejectUpdate(draft, input),
    )
  },
  'risks.dismiss': async () => operation((await import('./risks/hold.ts')).planDismissRisks),

  'tests.cases': async () => (await import('./testing/layers.ts')).listCases,
  'tests.plan': async () => (await import('./testing/layers.ts')).planTests,
  'tests.trigger': async () => {
    const { oneLayer } = await import('./testing/layers.ts')
    const { runTrigger } = await import('./testing/trigger/run.ts')
    return oneLayer(runTrigger)
  },
  'tests.behavior': async () => {
    const { oneLayer } = await import('./testing/layers.ts')
    const { runBehavior } = await import('./testing/behavior/run.ts')
    return oneLayer(runBehavior)
  },
  'tests.benchmark': async () => {
    const { oneLayer } = await import('./testing/layers.ts')
    const { runBenchmark } = await import('./testing/benchmark/run.ts')
    return oneLayer(runBenchmark)
  },
  'tests.all': async () => (await import('./testing/layers.ts')).runAll,
  'tests.history': async () => {
    const { runsOf } = await import('./testing/runs.ts')
    const { subjectOf } = await import('./testing/subject.ts')
    return async (ctx, { target }) => runsOf(ctx, await subjectOf(ctx, target))
  },
  'tests.addTester': async () => {
    const { planAddBundled } = await import('./library/bundled.ts')
    return operation((draft) => planAddBundled(draft, 'skill-tester'))
  },
  'tests.draft': async () => (await import('./testing/drafts/draft.ts')).draftCases,
  'tests.selftest': async () => (await import('./testing/selftest.ts')).selfTest,
  'tests.saveDrafts': async () => operation((await import('./testing/drafts/save.ts')).planSaveDrafts),

  'optimize.plan': async () => (await import('./optimize/run.ts')).planOptimize,
  'optimize.start': async () => (await import('./optimize/run.ts')).startOptimize,
  'optimize.resume': async () => (await import('./optimize/run.ts')).resumeOptimize,
  'optimize.list': async () => (await import('./optimize/store.ts')).listRuns,

  'patrols.list': async () => (await import('./regression/patrols.ts')).listPatrols,
  'patrols.set': async () => operation((await import('./regression/patrols.ts')).planSetPatrol),
  'patrols.run': async () => (await import('./regression/patrols.ts')).runPatrols,

  'health.list': async () => (await import('./runnable/health/health.ts')).listHealth,
  'health.call': async () => (await import('./runnable/health/health.ts')).findCall,

  'trials.start': async () => operation((await import('./trials/manage.ts')).planStartTrial),
  'trials.list': async () => (await import('./trials/report.ts')).listTrials,
  'trials.promote': async () => operation((await import('./trials/manage.ts')).planPromoteTrial),
  'trials.withdraw': async () => operation((await import('./trials/manage.ts')).planWithdrawTrial),

  'runnables.list': async () => (await import('./runnable/list.ts')).listRunnables,

  'runnables.trust': async () => operation((await import('./runnable/trust/grant.ts')).planTrust),
  'runnables.onPrompt': async () => operation((await import('./runnable/trust/grant.ts')).planOnPrompt),
  'runnables.run': async () => (await import('./runnable/run-command.ts')).runCommand,
  'runnables.route': async () => (await import('./runnable/routing/ask.ts')).routeRequest,
  'runnables.ask': async () => (await import('./runnable/routing/ask.ts')).ask,

  'ready.check': async () => (await import('./runnable/ready/check.ts')).checkReady,

  'lint.run': async () => (await import('./lint/run.ts')).lintTargets,
  'lint.fix': async () => operation((await import('./lint/fix.ts')).planLintFix),
  'lint.installHook': async () => operation((await import('./lint/hook.ts')).planInstallHook),
  'sync.status': async () => (await import('./sync/status.ts')).syncStatus,
  'sync.run': async () => (await import('./sync/run.ts')).runSync,
  'sync.stop': async () => operation((await import('./sync/run.ts')).planStopSync),
  'projects.pin': async () => operation((await import('./project-file/pin.ts')).planPin),
  'projects.install': async () => (await import('./project-file/install.ts')).installProject,
}

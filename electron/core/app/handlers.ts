import type { ChangeOptions } from '#shared/commands/declare.ts'
import type { CommandName, CommandResult, ParsedInput } from '#shared/commands/index.ts'
import { ignoreFullDisk } from '#shared/errors.ts'
import type { ChangeResult } from '#shared/model/plan.ts'
import { Job } from '#core/foundation/base/job.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings, writeSettings } from '#core/foundation/context/settings.ts'
import { expandPath } from '#core/foundation/disk/paths.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { readJournal } from '#core/kernel/journal/journal.ts'
import { keepSettings } from '#core/kernel/journal/trail.ts'
import { requireSkill } from '#core/kernel/skills/skills.ts'
import { rescore } from '#core/services/ranking/rescore.ts'
import { observedPeriods } from '#core/services/usage/summary.ts'
import { keepAgentsCurrent } from '#core/features/connections/upkeep.ts'
import { settleCanaries } from '#core/features/trials/canary-settle.ts'
import { hasScanned } from './scan/scanned.ts'
import { backUpIfDue } from './storage/backups.ts'
import { dismissRecovery, readRecovery } from './storage/recovery-note.ts'

type Handler<Name extends CommandName> = (
  ctx: Context,
  input: ParsedInput<Name>,
) => CommandResult<Name> | Promise<CommandResult<Name>>

/** Declares the handler of a change command by its planning alone. */
const operation =
  <Input>(plan: (draft: Draft, input: Input) => void | Promise<void>) =>
  async (ctx: Context, input: NoInfer<Input> & ChangeOptions): Promise<ChangeResult> => {
    const { runOperation } = await import('#core/kernel/operations/run-operation.ts')
    return runOperation(ctx, input, (draft) => plan(draft, input))
  }

/** A run may show that a canary is worse. It is then withdrawn, even if the run was cancelled. */
const withCanaries =
  <Input, Result>(run: (ctx: Context, input: Input) => Promise<Result>) =>
  async (ctx: Context, input: Input): Promise<Result> => {
    const result = await run(ctx, input)
    await settleCanaries({ ...ctx, job: new Job() })
    return result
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
  'app.scan': async () => {
    const { scan } = await import('./scan/scan.ts')
    return async (ctx, input) => {
      const { report, isWhole } = await scan(ctx, input)
      if (!isWhole) return report
      const uncancelled = { ...ctx, job: new Job() }
      // A command that goes by no search need not compare the whole index after a scan that found nothing.
      const only = ctx.deferral && report.changedSkills === 0 ? [] : undefined
      await keepAgentsCurrent(uncancelled, { wait: !input.quick, only }).catch(ignoreFullDisk)
      if (!input.quick) await backUpIfDue(uncancelled, 'scan')
      return report
    }
  },
  'settings.update': async () => async (ctx, changes) => {
    if (changes.testAgent !== undefined)
      (await import('#core/foundation/clients/require-client.ts')).requireClient('tests', changes.testAgent)
    const settings = writeSettings(ctx, changes)
    keepSettings(ctx.paths, settings)
    if (changes.readPrompts === false) {
      await (await import('#core/features/learning/follow-up.ts')).forgetWhatWasRead(ctx)
      await (await import('#core/services/fit/refresh.ts')).forgetPrompts(ctx)
      const { forgetInferred } = await import('#core/features/misses/inferred.ts')
      forgetInferred(ctx)
    }
    if (changes.weights || changes.readPrompts === false) await ctx.lock.hold(ctx.job, () => rescore(ctx))
    return settings
  },
  'insights.get': async () => (await import('./insights/insights.ts')).getInsights,
  'review.count': async () => (await import('./inbox.ts')).countReview,
  'review.list': async () => (await import('./inbox.ts')).listReview,
  'news.list': async () => (await import('#core/features/library/news.ts')).listNews,
  'news.markSeen': async () => (await import('#core/features/library/news.ts')).markNewsSeen,
  'log.list': async () => {
    const { listLog } = await import('#core/kernel/journal/log.ts')
    const { dependencyRules } = await import('./undo/rules.ts')
    return (ctx, { limit }) => listLog(ctx, limit, dependencyRules(ctx))
  },
  'log.changes': async () => (ctx, input) => readJournal(ctx, input.operation).changes,
  'storage.usage': async () => (await import('./storage/usage.ts')).measureStorage,
  'storage.clean': async () => (await import('./storage/clean.ts')).cleanUp,
  'storage.backUp': async () => (await import('./storage/usage.ts')).backUpNow,
  'storage.dismissRecovery': async () => (ctx) => dismissRecovery(ctx.db),
  'embeddings.status': async () => (await import('#core/features/embeddings/status.ts')).embeddingStatus,
  'embeddings.download': async () => (await import('#core/features/embeddings/manage.ts')).downloadModel,
  'embeddings.choose': async () => (await import('#core/features/embeddings/manage.ts')).chooseDownload,
  'embeddings.remove': async () => (await import('#core/features/embeddings/manage.ts')).removeModel,
  'embeddings.fill': async () => (await import('#core/features/embeddings/background.ts')).fill,
  'log.undo': async () => operation((await import('#core/kernel/operations/undo.ts')).planUndo),

  'skills.list': async () => (await import('#core/features/library/browse.ts')).listSkills,
  'skills.listing': async () => (await import('#core/features/library/listing.ts')).listForWindow,
  'skills.search': async () => (await import('#core/services/matcher/match.ts')).searchLibrary,
  'skills.prepareSearch': async () => (await import('#core/services/matcher/find.ts')).prepareSearch,
  'skills.show': async () => (await import('#core/features/library/show.ts')).showSkill,
  'skills.inspectSource': async () => (await import('#core/features/library/add.ts')).inspectSource,
  'skills.add': async () => (await import('#core/features/library/add.ts')).addSkills,
  'skills.create': async () => operation((await import('#core/features/library/create.ts')).planCreate),
  'skills.remove': async () => operation((await import('./remove-skills.ts')).planRemoveSkills),
  'skills.rename': async () => operation((await import('#core/features/renaming/rename.ts')).planRename),
  'skills.compare': async () => (await import('#core/features/comparing/compare.ts')).compareSkills,
  'skills.keepOne': async () => operation((await import('#core/features/comparing/keep-one.ts')).planKeepOne),
  'skills.annotate': async () => operation((await import('#core/features/library/annotate.ts')).planAnnotate),
  'skills.promote': async () => operation((await import('#core/features/library/annotate.ts')).planPromote),
  'skills.rate': async () => operation((await import('#core/features/library/annotate.ts')).planRate),
  'skills.adopt': async () => (await import('#core/features/library/take-back.ts')).adoptSkills,
  'skills.eject': async () => operation((await import('./homes/eject.ts')).planEject),
  'skills.export': async () => operation((await import('#core/features/export/export.ts')).planExport),
  'trash.list': async () => (await import('#core/features/library/trash.ts')).listTrash,
  'trash.restore': async () => operation((await import('#core/features/library/trash.ts')).planRestore),

  'secrets.find': async () => (await import('#core/features/false-alarms/alarms.ts')).findAlarms,
  'secrets.allow': async () => operation((await import('#core/features/false-alarms/alarms.ts')).planAllow),
  'secrets.allowed': async () => (await import('#core/features/false-alarms/alarms.ts')).listFalseAlarms,
  'secrets.revoke': async () => operation((await import('#core/features/false-alarms/alarms.ts')).planRevoke),

  'discover.search': async () => (await import('#core/services/community/discover.ts')).discover,
  'community.refresh': async () => (await import('#core/services/community/refresh.ts')).refreshCommunity,
  'takeover.find': async () => (await import('./takeover/takeover.ts')).findOtherApps,
  'takeover.apply': async () => operation((await import('./takeover/takeover.ts')).planTakeover),
  'cards.recover': async () =>
    operation((await import('#core/features/editing/lost-cards.ts')).planRecoverCards),

  'agents.match': async () => (await import('#core/services/matcher/match.ts')).matchSkills,

  'fit.get': async () => {
    const { storedFit } = await import('#core/services/fit/suggestions.ts')
    return (ctx) => storedFit(ctx)
  },
  'fit.refresh': async () => (await import('#core/services/fit/suggestions.ts')).freshFit,
  'fit.preset': async () => (await import('#core/features/library/fit-preset.ts')).applyFitPreset,

  'graph.get': async () => (await import('#core/services/graph/graph.ts')).getGraph,
  'graph.skill': async () => (await import('#core/services/graph/graph.ts')).getNeighbourhood,
  'graph.impact': async () => (await import('#core/services/graph/graph.ts')).getImpact,

  'presets.list': async () => (await import('#core/features/targets/presets.ts')).listPresets,
  'presets.create': async () =>
    operation((await import('#core/features/library/edit-presets.ts')).planCreatePreset),
  'presets.edit': async () => {
    const { editPreset } = await import('#core/features/library/edit-presets.ts')
    const { shareAdded } = await import('#core/features/sync/sharing.ts')
    return (ctx, input) => editPreset(ctx, input, shareAdded)
  },
  'presets.delete': async () =>
    operation((await import('#core/features/targets/presets.ts')).planDeletePreset),
  'targets.apply': async () => (await import('#core/features/library/apply-presets.ts')).applyPresets,
  'targets.unapply': async () => operation((await import('#core/features/targets/apply.ts')).planUnapply),
  'targets.switch': async () => {
    const { switchSkills } = await import('#core/features/targets/switch.ts')
    const { makeLinkable } = await import('#core/features/library/preset-members.ts')
    return (ctx, input) => switchSkills(ctx, input, makeLinkable)
  },
  'targets.matrix': async () => (await import('#core/features/targets/matrix.ts')).skillMatrix,
  'targets.status': async () => (await import('#core/features/targets/status.ts')).listTargets,
  'tools.list': async () => (await import('#core/features/library/manage-tools.ts')).listTools,
  'tools.add': async () => operation((await import('#core/features/library/manage-tools.ts')).planAddTool),
  'tools.remove': async () =>
    operation((await import('#core/features/library/manage-tools.ts')).planRemoveTool),
  'tools.allowRead': async () =>
    operation((await import('#core/features/connections/allow-read.ts')).planAllowRead),
  'projects.list': async () => (await import('#core/features/library/projects.ts')).listProjects,
  'projects.add': async () => operation((await import('#core/features/library/projects.ts')).planAddProject),
  'projects.remove': async () =>
    operation((await import('#core/features/library/projects.ts')).planRemoveProject),
  'doctor.check': async () => (await import('./doctor/checks.ts')).runChecks,
  'doctor.fix': async () => operation((await import('./doctor/fix.ts')).planFix),

  'zones.revise': async () => operation((await import('#core/features/editing/immutable.ts')).planRevise),
  'zones.approve': async () => operation((await import('#core/features/editing/immutable.ts')).planApprove),
  'zones.revert': async () => operation((await import('#core/features/editing/immutable.ts')).planRevert),
  'zones.protect': async () => operation((await import('#core/features/editing/immutable.ts')).planProtect),
  'zones.addPointer': async () =>
    operation((await import('#core/features/editing/pointer.ts')).planAddPointer),
  'zones.dismissPointer': async () =>
    operation((await import('#core/features/editing/pointer.ts')).planDismissPointer),
  'files.read': async () => (await import('#core/features/editing/files.ts')).readSkillFile,
  'files.list': async () => (await import('#core/features/library/skill-files.ts')).listFiles,
  'files.save': async () => operation((await import('#core/features/editing/files.ts')).planSaveFile),
  'files.delete': async () => operation((await import('#core/features/editing/files.ts')).planDeleteFile),
  'cards.list': async () => {
    const { listCards } = await import('#core/features/learning/all-cards.ts')
    return (ctx, { id }) => listCards(ctx, requireSkill(ctx, id))
  },
  'cards.all': async () => (await import('#core/features/learning/all-cards.ts')).allCards,
  'cards.add': async () => operation((await import('#core/features/lessons/card-commands.ts')).planAddCard),
  'cards.edit': async () => operation((await import('#core/features/lessons/card-commands.ts')).planEditCard),
  'cards.retire': async () =>
    operation((await import('#core/features/lessons/card-commands.ts')).planRetireCard),
  'history.list': async () => {
    const { listIterations } = await import('#core/kernel/history/iterations.ts')
    return (ctx, { id }) => listIterations(ctx, requireSkill(ctx, id).uid)
  },
  'history.diff': async () => {
    const { diffAsAsked } = await import('#core/kernel/history/iterations.ts')
    return (ctx, { id, from, to }) => diffAsAsked(ctx, requireSkill(ctx, id), from, to)
  },
  'history.rollback': async () =>
    operation((await import('#core/features/editing/rollback.ts')).planRollback),
  'history.principles': async () => {
    const { principleHistory } = await import('#core/features/editing/principles.ts')
    return (ctx, { id }) => principleHistory(ctx, requireSkill(ctx, id))
  },
  'releases.list': async () => {
    const { listReleases } = await import('#core/features/releases/release.ts')
    return (ctx, { id }) => listReleases(ctx, requireSkill(ctx, id))
  },
  'releases.offer': async () => (await import('#core/features/releases/release.ts')).releaseOffer,
  'releases.create': async () => operation((await import('#core/features/releases/release.ts')).planRelease),
  'releases.rollback': async () =>
    operation((await import('#core/features/releases/rollback.ts')).planRollbackToRelease),
  'checks.plan': async () => (await import('#core/features/releases/check.ts')).planCheck,
  'checks.run': async () => (await import('#core/features/releases/check.ts')).runCheck,

  'notes.add': async () => operation((await import('#core/features/lessons/notes.ts')).planAddNote),
  'notes.remove': async () => operation((await import('#core/features/lessons/notes.ts')).planRemoveNote),
  'notes.mark': async () => operation((await import('#core/features/lessons/notes.ts')).planMarkNote),
  'lessons.list': async () => (await import('#core/features/lessons/note-rows.ts')).listLessons,
  'lessons.plan': async () => (await import('#core/features/lessons/distill.ts')).planDistill,
  'lessons.distill': async () => (await import('#core/features/lessons/distill.ts')).distill,
  'lessons.save': async () => operation((await import('#core/features/lessons/save.ts')).planSaveLessons),
  'learning.find': async () => (await import('#core/features/learning/follow-up.ts')).learnFromEverything,
  'learning.list': async () => (await import('#core/features/learning/suggestions.ts')).listSuggestions,
  'learning.plan': async () => (await import('#core/features/learning/model-draft.ts')).planModelDraft,
  'learning.draft': async () => (await import('#core/features/learning/model-draft.ts')).draftWithModel,
  'learning.keep': async () => operation((await import('#core/features/learning/decide.ts')).planKeep),
  'learning.dismiss': async () => operation((await import('#core/features/learning/decide.ts')).planDismiss),
  'misses.list': async () => (await import('#core/features/misses/list.ts')).listMisses,
  'misses.save': async () => operation((await import('#core/features/misses/save.ts')).planSaveMiss),
  'lessons.addSkill': async () => {
    const { planAddBundled } = await import('#core/features/library/bundled.ts')
    return operation((draft) => planAddBundled(draft, 'dev-lessons'))
  },
  'cards.contradict': async () => operation((await import('#core/features/lessons/notes.ts')).planContradict),
  'cards.show': async () => (await import('#core/features/learning/all-cards.ts')).showCard,
  'cards.promote': async () => operation((await import('#core/features/lessons/notes.ts')).planPromote),
  'cards.count': async () => (await import('#core/features/learning/follow-up.ts')).learnBriefly,
  'cards.toCase': async () => operation((await import('#core/features/lessons/to-case.ts')).planCardToCase),

  'commandLine.status': async () =>
    (await import('#core/features/connections/command-line.ts')).commandLineTool,
  'commandLine.install': async () =>
    operation((await import('#core/features/connections/command-line.ts')).planInstallCommandLine),
  'commandLine.remove': async () =>
    operation((await import('#core/features/connections/command-line.ts')).planRemoveCommandLine),
  'commandLine.addSkill': async () => {
    const { planAddBundled } = await import('#core/features/library/bundled.ts')
    return operation((draft) => planAddBundled(draft, 'skill-librarian'))
  },
  'connections.list': async () => (await import('#core/features/connections/state.ts')).listConnections,
  'connections.connect': async () => {
    const { withDownloadStep } = await import('#core/features/embeddings/status.ts')
    return withDownloadStep(operation((await import('#core/features/connections/connect.ts')).planConnect))
  },
  'connections.disconnect': async () =>
    operation((await import('#core/features/connections/connect.ts')).planDisconnect),
  'tools.tidy': async () => {
    const { withDownloadStep } = await import('#core/features/embeddings/status.ts')
    return withDownloadStep((await import('#core/features/tidy/tidy.ts')).tidy)
  },
  'connections.slim': async () => (await import('#core/features/tidy/tidy.ts')).slim,
  'agents.top': async () => {
    const { topList } = await import('#core/features/agents/top.ts')
    const { askerOf } = await import('#core/features/agents/asker.ts')
    return (ctx, { tool, cwd, count }) =>
      topList(askerOf(ctx, tool, cwd && expandPath(ctx.paths.home, cwd)), count)
  },
  'agents.search': async () => (await import('#core/features/agents/serve.ts')).searchForAgent,
  'agents.load': async () => (await import('#core/features/agents/serve.ts')).loadForAgent,
  'agents.outcome': async () => (await import('#core/features/agents/serve.ts')).takeOutcome,
  'agents.runnables': async () =>
    (await import('#core/features/runnable/routing/for-agents.ts')).listForAgent,
  'agents.route': async () => (await import('#core/features/runnable/routing/for-agents.ts')).routeForAgent,
  'agents.run': async () =>
    withCanaries((await import('#core/features/runnable/run-command.ts')).runForAgent),
  'proposals.add': async () => operation((await import('#core/features/review/propose.ts')).planPropose),
  'proposals.approve': async () =>
    operation((await import('#core/features/review/proposals.ts')).planApproveProposal),
  'proposals.reject': async () =>
    operation((await import('#core/features/review/proposals.ts')).planRejectProposal),

  'sources.attach': async () => (await import('#core/features/sources/attach.ts')).attachSource,
  'sources.detach': async () =>
    operation((await import('#core/features/sources/attach.ts')).planDetachSource),
  'updates.check': async () => (await import('#core/features/sources/update.ts')).checkUpdates,
  'updates.apply': async () => (await import('#core/features/library/take-back.ts')).applyUpdates,
  'incoming.accept': async () => operation((await import('./inbox.ts')).planAcceptIncoming),
  'incoming.reject': async () => operation((await import('./inbox.ts')).planRejectIncoming),
  'risks.dismiss': async () => operation((await import('#core/services/risks/hold.ts')).planDismissRisks),

  'tests.cases': async () => (await import('#core/features/testing/layers.ts')).listCases,
  'tests.plan': async () => (await import('#core/features/testing/layers.ts')).planTests,
  'tests.trigger': async () => {
    const { oneLayer } = await import('#core/features/testing/layers.ts')
    const { runTrigger } = await import('#core/features/testing/trigger/run-trigger.ts')
    return oneLayer(runTrigger)
  },
  'tests.behavior': async () => {
    const { oneLayer } = await import('#core/features/testing/layers.ts')
    const { runBehavior } = await import('#core/features/testing/behavior/run-behavior.ts')
    return oneLayer(runBehavior)
  },
  'tests.benchmark': async () => {
    const { oneLayer } = await import('#core/features/testing/layers.ts')
    const { runBenchmark } = await import('#core/features/testing/benchmark/run-benchmark.ts')
    return oneLayer(runBenchmark)
  },
  'tests.all': async () => (await import('#core/features/testing/layers.ts')).runAll,
  'tests.history': async () => {
    const { runsOf } = await import('#core/features/testing/common/runs.ts')
    const { subjectOf } = await import('#core/features/testing/common/subject.ts')
    return async (ctx, { target }) => runsOf(ctx, await subjectOf(ctx, target))
  },
  'tests.addTester': async () => {
    const { planAddBundled } = await import('#core/features/library/bundled.ts')
    return operation((draft) => planAddBundled(draft, 'skill-tester'))
  },
  'tests.draft': async () => (await import('#core/features/testing/drafts/draft.ts')).draftCases,
  'tests.selftest': async () => (await import('#core/features/testing/selftest.ts')).selfTest,
  'tests.saveDrafts': async () =>
    operation((await import('#core/features/testing/drafts/save.ts')).planSaveDrafts),

  'optimize.plan': async () => (await import('#core/features/optimize/optimize.ts')).planOptimize,
  'optimize.start': async () => (await import('#core/features/optimize/optimize.ts')).startOptimize,
  'optimize.resume': async () => (await import('#core/features/optimize/optimize.ts')).resumeOptimize,
  'optimize.list': async () => (await import('#core/features/optimize/store.ts')).listRuns,

  'patrols.list': async () => (await import('#core/features/regression/patrols.ts')).listPatrols,
  'patrols.set': async () => operation((await import('#core/features/regression/patrols.ts')).planSetPatrol),
  'patrols.run': async () => (await import('#core/features/regression/patrols.ts')).runPatrols,

  'health.list': async () => (await import('#core/features/runnable/health/health.ts')).listHealth,
  'health.call': async () => (await import('#core/features/runnable/health/health.ts')).findCall,

  'trials.start': async () => operation((await import('#core/features/trials/manage.ts')).planStartTrial),
  'trials.list': async () => (await import('#core/features/trials/report.ts')).listTrials,
  'trials.promote': async () => operation((await import('#core/features/trials/manage.ts')).planPromoteTrial),
  'trials.withdraw': async () =>
    operation((await import('#core/features/trials/manage.ts')).planWithdrawTrial),

  'runnables.list': async () => (await import('#core/features/runnable/list.ts')).listRunnables,

  'runnables.trust': async () =>
    operation((await import('#core/features/runnable/trust/grant.ts')).planTrust),
  'runnables.onPrompt': async () =>
    operation((await import('#core/features/runnable/trust/grant.ts')).planOnPrompt),
  'runnables.run': async () =>
    withCanaries((await import('#core/features/runnable/run-command.ts')).runCommand),
  'runnables.route': async () => (await import('#core/features/runnable/routing/ask.ts')).routeRequest,
  'runnables.ask': async () => withCanaries((await import('#core/features/runnable/routing/ask.ts')).ask),

  'ready.check': async () => (await import('#core/features/ready/check.ts')).checkReady,

  'lint.run': async () => (await import('#core/features/lint/lint-skills.ts')).lintTargets,
  'lint.fix': async () => operation((await import('#core/features/editing/fix-lint.ts')).planLintFix),
  'lint.installHook': async () => operation((await import('#core/features/lint/hook.ts')).planInstallHook),
  'sync.status': async () => (await import('#core/features/sync/status.ts')).syncStatus,
  'sync.run': async () => (await import('#core/features/sync/sync.ts')).runSync,
  'sync.stop': async () => operation((await import('#core/features/sync/sync.ts')).planStopSync),
  'projects.pin': async () => operation((await import('#core/features/project-file/pin.ts')).planPin),
  'projects.unpin': async () => operation((await import('#core/features/project-file/hold.ts')).planUnpin),
  'projects.install': async () => (await import('#core/features/project-file/install.ts')).installProject,
}

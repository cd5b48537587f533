// The kinds of evidence for and against a correction. None decides alone: weights.json holds what each is worth.
import type { Exchange } from './lesson.ts'

/** A pattern from English alternatives, which match whole words, and Chinese ones. */
const anywhere = (english: string, chinese: string): RegExp =>
  new RegExp(`\\b(?:${english})\\b|${chinese}`, 'i')
const opening = (english: string, chinese: string): RegExp =>
  new RegExp(`^[^\\w\\u4e00-\\u9fff]*(?:(?:${english})\\b|${chinese})`, 'i')

/** Phrases that sound like an objection and are none. They are taken out before the other cues are looked for. */
const HARMLESS = anywhere(
  "no (?:rush|hurry|worries|problems?|issues?|errors?|idea|kidding|way|need|pressure|complaints?|notes|thanks|more questions)|not (?:bad|urgent|sure|yet|now|right now|a problem|your fault)|never ?mind|don't (?:worry|mind|know|care|bother|change a thing)|can't (?:wait|believe|complain)|nothing wrong|why not|shouldn't be a problem|should be (?:fine|ok|enough|good)",
  '不错|没错|没问题|没毛病|不着急|不急|别急|没事|没关系|不客气|不好意思|不用(?:了|管|谢|急|不用)|不要紧|不得不|别说|差不多|不容易|不知道|不愧|(?<!不)对不对|是不是|要不要|能不能|可不可以|特别|区别|分别|级别|类别|识别|别人|别的',
)
const ALL_HARMLESS = new RegExp(HARMLESS, 'gi')

const IN_WORDS = {
  refuses: opening(
    '(?:(?:uh+|um+|hm+|oh|ugh|wait)\\W+)?(?:no+|nope|nah|wrong|stop|whoa|not (?:like )?that|not quite|absolutely not)',
    '(?:[哎唉呃嗯诶喂啊][，, ]?)?(?:不[对對]|不是|不行|错了|错啦|停|不不|打住)',
  ),
  forbids: anywhere(
    "(?<!\\b(?:i|they|i really) )(?:don't|dont|do not|never)|stop \\w+ing|quit \\w+ing|avoid|mustn't|must not|shouldn't|should not|not allowed|banned|forbidden|off limits|no more|(?:you|we) can't",
    '不要|别|不能|不许|不准|不让|不允许|禁止|严禁|不可以|不应|不该|不得|少用|不用',
  ),
  obliges: anywhere(
    'must|should|ha(?:ve|s) to|needs?|supposed to|meant to|ought|required?|belongs?|goes|go (?:in|under|through|on|to)|lives? (?:in|under)|stays?|gets? \\w+ed',
    '必须|应该|应当|务必|一定要|(?<![觉记懂值显变写做说改弄跑长])得(?!很|真|挺)|(?<![不想主只重摘纪需])要(?!是)|只能|才行|才对|才能|需要',
  ),
  general: anywhere(
    '(?<!\\bi )(?:always|never)|every(?:thing|where)?|all (?:of )?(?:our|the|my)|any(?:thing)?|ever|throughout|only|whenever|whole|by default|normally|usually',
    '一律|一直|从来|从不|统一|所有|永远|一向|向来|一般|默认|都|每[个条张页篇]|凡是|任何|只用|只认',
  ),
  future: anywhere(
    'from now on|in (?:the )?future|going forward|next time|remember|keep in mind|for (?:future )?reference|fyi|note that|heads up|make sure',
    '以后|今后|往后|下次|下回|记住|记得|注意|留意|牢记',
  ),
  ours: anywhere(
    "we(?! did| had| went| were)|my \\w+s|our|ours|(?:this|the) (?:repo|project|codebase|team|company|office|house|shop)|around here|here(?!'s| is| it| are|:)",
    '我[们們]|咱们?|我司|本项目|项目里|这个项目|仓库|团队|公司|单位|组里|这边|这里|部门|店里|我院|本刊',
  ),
  norm: anywhere(
    'conventions?|policy|rules?|standards?|style|guidelines?|guide|template|practice|requirement|compliance|legal|brand|deprecated|prefer|rather you|by hand|manually|directly|hard-?cod\\w+|generated',
    '规范|规定|约定|惯例|规矩|习惯|标准|口径|要求|模板|风格|制度|红线|原则|废弃|手动|手改|写死|硬编码|直接|生成的',
  ),
  contrast: anywhere(
    "instead|rather than|(?<=[,;-] ?|and )not|not \\S+(?: \\S+)?(?:,| but)|isn't|aren't|doesn't|won't",
    '而不是|而非|不是|不叫|不算|不含|不走|不写|不放|不加|不带|不认|不支持',
  ),
  directs: anywhere(
    '(?<=^|[.,;:!?-] ?|please |just |so )(?:use|keep|put|leave|revert|undo|take|remove|drop|stick|follow|ask|check|redo|cut)',
    '(?:^|[，。,！ ])(?:请|要)?(?:用|走|按|放)|改回|撤[回销掉]|删掉|去掉|重[写做来新]',
  ),
  blames: anywhere(
    "you(?:'ve|'re| have| just| are)? (?:\\w+ed|\\w+ing|forgot|left|put|broke|wrote|made|took|ran|did|didn't|went|keep|sent|gave|set|got|were)",
    '你(?:又|怎么|把|这|没|给|刚|漏|忘|写|改|用|删|加|咋|干嘛|直接|少|多)',
  ),
  challenges: anywhere(
    "why (?:did|are|would|is (?:this|there|it|that)|on earth|have)|who (?:said|told|asked)|where did|did you (?:even|just|really|actually)|is there a reason|what(?:'s| is) (?:this|with)|seriously|since when",
    '怎么(?:又|还|把|能|是|没|用|全|直接|成)|谁让|谁叫|谁说|干嘛|为什么(?:要|把|用|不|没)|哪来的|咋|搞什么',
  ),
  repeats: anywhere(
    "(?<!same |try |it )again|still|already|told you|i (?:said|asked)|i didn't (?:ask|say)|as i said|how many times|(?:second|third) time|you keep",
    '又|还是|说过|说了|多少[次遍]|讲过|提过|强调|我要的是|我让你|老是|已经有|现成|没让你|我说的是',
  ),
  faults: anywhere(
    "wrong|incorrect|not (?:right|how|what|the|ok|acceptable)|too (?:\\w+)|way too|missing|missed|breaks?|broke|backwards|useless|unreadable|nobody|no one|overkill|mess|rejects?|rejected|bounces?|leaks?|can't|cannot",
    '不对|错|不行|太.{1,5}了|太[长多短大小]|漏|反了|乱|没法|没人|看不[懂清]|不合|不符|打回|退回|会[被挂崩卡炸丢出]|糊弄|少了|啰嗦',
  ),
  pointsAtWork: opening(
    "(?:\\w+[,.!] )?(?:that|this|those|these)(?:'s|'ll| is| are| will| was| just| \\w+s)|it's not|you",
    '(?:.{1,3}[，。！])?(?:这样|这么|这种|这不|这是|那是|你)',
  ),
  warns: anywhere(
    "otherwise|or (?:else|the|it|they|nothing)|(?:it|that|they)(?:'ll| will| would)|won't|fails?|because|unless",
    '不然|否则|会(?![议员计儿不])|不了|因为|怎么[查跑办]',
  ),
  limits: anywhere(
    'max|at most|at least|no (?:more|longer) than|limit|tops|per|before|first|each',
    '最多|至少|不超过|不低于|以内|限制|之前先|先.{1,8}再|只',
  ),
  softens: anywhere(
    "but|though|one (?:small |little )?(?:thing|note|nit)|nit|i'm afraid|close|almost|hmm+",
    '但|不过|只是|就是|有一点|有个小|提醒|其实',
  ),
  praises: anywhere(
    'thanks?|thank you|cheers|great|perfect|nice|lovely|love|good|excellent|brilliant|exactly|cool|awesome|(?:it|that) works(?=[,.!]|$)|works now|lgtm|spot on|beautiful|wow|ha(?:ha)*|lol',
    '谢|很好|挺好|真好|完美|漂亮|厉害|棒|喜欢|辛苦|哈哈|可以了|靠谱|满意|就这样|好看',
  ),
  agrees: opening(
    'yes|yep|yeah|ok(?:ay)?|sure|right|fine|agreed|go ahead|makes sense',
    '好|行|可以|对|嗯|是的|没',
  ),
  movesOn: anywhere(
    "(?<=^|[.,!] ?|ok |and )(?:now(?! the(?:re| \\w+ (?:is|are))| it| we| i)|next(?! time)|also|add|write|create)|as well|too(?=\\W*$)|any ?more|another|one more|same (?:for|again)|while you're|meanwhile|by the way|btw|unrelated|separately|carry on|continue|(?:can|could) you",
    '(?<!先.{1,8})再[来加写做帮给出补看]|接下来|然后|顺便|另外|下一|继续|帮我|加[个一上]|也[加要做改来]|对了|现在',
  ),
  changesMind: anywhere(
    "actually|second thoughts?|changed? (?:my|her|his|their|of) (?:mind|plans?)|let's|after all|scratch that|forget (?:it|that)|(?:want|like) to see|try|compare|what if|maybe|come to think|decided|thinking about it",
    '算了|想了想|想想|改主意|还是.{1,14}吧|试试|试一下|对比|换个|我看看|(?:^|[，。])要不|改需求|需求变|有变|如果|[改换调删去][^，。]{0,10}吧',
  ),
  ownFault: anywhere(
    "my (?:bad|fault|mistake|typo|end|side)|i (?:meant|forgot|mis\\w+|typed|gave|pasted|sent|got|was wrong|should(?:'ve| have)|didn't (?:mention|tell|think|realise|realize|notice)|wrote|had|told you (?:the )?wrong|know i (?:said|asked)|just remembered)|oops|sorry(?!,? but)|ignore me|(?:that's|that was) (?:on )?me",
    '我(?:刚才?|之前|自己)?(?:[说打写看记发给搞弄填贴开]错|[说看记搞]反|忘|没说|漏|没讲)|忘了[说跟告]|是我|我的(?:错|锅|问题)|怪我|抱歉',
  ),
  news: anywhere(
    "just (?:heard|got|called|told|said|wrote|changed|moved|emailed|came|found)|(?:client|customer|boss|manager|she|he|they|product|marketing)(?:'s| has| have| now| just)? (?:wants?|said|says|asked|changed|moved|decided)|turns out|cancell?ed|postponed|been moved|this morning",
    '(?:客户|老板|领导|甲方|产品|对方|运营|他|她)们?(?:刚|又|说|想|要|临时|改|那边)|刚[刚才]?(?:通知|接到|收到|说|得知|开)|取消|推迟|改期|改到|突然',
  ),
  thisOnce: anywhere(
    'for now|this (?:once|time|one)|today|tomorrow|tonight|later|for (?:a|the) moment|yet|this week|hold (?:on|off)|hang on',
    '这次|这回|暂时|临时|今天|明天|回头|等会|待会|稍后|先(?:别|不|放|停|这样)|等[一下等]',
  ),
  aboutSelf: anywhere(
    "i(?:'ll|'m| will| am| always| never| keep| was| thought| used| think| can)|myself",
    '我(?:自己|以为|还以为|以前|每次|总|老|来|去|先|等|也|一直|都|从)',
  ),
  curious: anywhere(
    'curious|wonder\\w*|explain|what (?:does|is|are|happens)|how (?:does|do|long|many|much|would)|difference|just (?:checking|asking)|do you (?:think|know)',
    '好奇|请教|问[一下问]|啥意思|什么意思|是什么|原理|解释|讲讲|确认一下|多少|多久',
  ),
  dictates: anywhere(
    '(?:should|to|it) (?:say|read)|saying|says|titled?|label|caption|translate|reply|line for|wrote|headline|slogan',
    '文案|台词|翻译|回复|写上|写一?句|加一?句|提示语|标题|留言',
  ),
  oldFault: anywhere(
    'whoever|legacy|previous|predecessor|for (?:years|months|ages)|since last|pre-?existing|users? (?:are|report\\w*)|bug|old',
    '祖传|前任|以前|之前的|老代码|历史|用户反馈|同事|上一任|报错|bug',
  ),
}

const IN_REPLY = {
  apologizes: anywhere(
    "sorry(?! to hear)|apolog\\w+|my (?:mistake|error|bad|fault|oversight)|i (?:should(?:n't| not)? have|missed|overlooked|assumed|forgot|mis\\w+|was wrong|didn't|got that)|shouldn't have|oops",
    '抱歉|对不起|不好意思|是我|我的(?:错|问题|疏忽|失误)|疏忽|不该|我[搞弄写理用看记].?[错反]|我漏|我没|我忽略|欠考虑',
  ),
  concedes: anywhere(
    "(?:you're|you are) (?:\\w+ )?(?:right|correct)|good (?:catch|point|call)|fair(?: point| enough)?|^(?:ah|right|agreed|true|indeed)|thanks for (?:catching|flagging|pointing|the correction)",
    '说得对|说的对|确实|有道理|指正|提醒|指出|^对[，,]',
  ),
  takesNote: anywhere(
    "understood|noted|got it|will do|from now on|going forward|in future|won't|i'll (?:keep|use|stick|remember)",
    '明白|收到|了解|记住|记下|以后|今后|后续|不再|下次|懂了',
  ),
  redoes: anywhere(
    'switch\\w*|replac\\w+|revert\\w*|remov\\w+|mov(?:ed|ing)|chang\\w+|convert\\w*|rew(?:rit|ork|ord|rot)\\w+|re-?(?!ad|ach|ceiv|port|turn|quir|quest|main|cord|view|nder|sult|ally|gist|leas|pli|new)\\w{2,}(?:ed|ing)|re(?:do|did|run|ran|built|drawn|written|cast|work)\\w*|delet\\w+|using|uses|fix(?:ed|ing)|amend\\w+|split|restor\\w+|correct(?:ed|ing)|undo\\w*|dropp\\w+|swapp\\w+|instead|back|taken?|trimm\\w+|cut',
    '改[成为用回到好正]|已改|换[成为回用]|已换|重[新写做排算]|撤|恢复|还原|去掉|删|移[到除至]|挪|调整|更正|修正|替换|统一|回滚|改了|已补|精简|已[拆抽迁转调]',
  ),
  reportsChange: opening('(?:\\w+[,.] )?(?:\\w+(?:ed|ing)|now|done)', '(?:.{1,3}[，。])?.{0,4}已'),
  adds: anywhere(
    "add(?:ed|ing)|creat(?:ed|ing)|here(?:'s| is| are| it)|too|as well|also|saved|sent",
    '已?加[上好了入]|已加|添加|新增|也|写好|如下',
  ),
  reassures: anywhere(
    'no (?:problem|worries|trouble)|glad|welcome|happy to|sure|sounds good|any ?time|good luck|thank you|enjoy',
    '没关系|没事|没问题|不客气|随时|高兴|太好了|谢谢夸|祝',
  ),
}

const QUOTED = /"[^"]{16,}"|“[^”]{7,}”|「[^」]{7,}」/g
const SPEAKER_LINE = /^[^\s:：]{1,12}[:：].*\n[^\s:：]{1,12}[:：]/m
const PERSONAL = anywhere('i|me|my|he|she|him|her', '我(?!们)|[他她]')
const STATES = anywhere(
  "is|are|\\w+'s|goes|go|uses?|takes?|has|have|gets?|needs?|comes?",
  '是|都|用|走|得|要|按|的$',
)
const ASKS = /[?？]\s*$/
const ASKS_FOR_TEXT = anywhere('paste|send (?:me|it)|go ahead|share', '请[贴发]|发来|贴出|发我|发给我|贴过来')
const MANY_TERMS = 20
const COMMON_WORDS = new Set(
  'the and for with that this you are was has have its not but all now from into can our your please in is it if to on of or as at an we me be my by do so no go up'.split(
    ' ',
  ),
)

/** Stems of words, numbers, and pairs of Chinese characters. */
export function termsIn(text: string): Set<string> {
  const lower = text.toLowerCase()
  const words = (lower.match(/[a-z]{2,}|\d+/g) ?? []).filter((word) => !COMMON_WORDS.has(word))
  const pairs = Array.from(lower.matchAll(/(?=(\p{sc=Han}{2}))/gu), ([, pair = '']) => pair)
  return new Set([...words.map((word) => word.replace(/s$/, '').slice(0, 5)), ...pairs])
}

const matching = (patterns: Record<string, RegExp>, text: string): string[] =>
  Object.entries(patterns).flatMap(([name, pattern]) => (pattern.test(text) ? name : []))

/** The names of the cues that some words of the agent's show. */
export const replyCuesOf = (reply: string): string[] => matching(IN_REPLY, reply)

/** The names of the cues that an exchange shows. */
export function cuesOf(exchange: Exchange): string[] {
  const { request, report, actions, said, reply, actionsAfter } = exchange
  const unquoted = said.replaceAll(QUOTED, ' ')
  const words = unquoted.replaceAll(ALL_HARMLESS, '~')
  const found = [...matching(IN_WORDS, words), ...replyCuesOf(reply)]
  const has = (...names: string[]) => names.some((name) => found.includes(name))

  const [asked, spoken, answered] = [termsIn(request), termsIn(words), termsIn(reply)]
  const chosen = [...termsIn([report, ...actions].join(' '))].filter((term) => !asked.has(term))
  const wasAsked = ASKS.test(report)
  const isShort = spoken.size < 4
  const objects = has('refuses', 'forbids', 'contrast', 'blames', 'challenges', 'faults', 'repeats')
  const statesRule = has('obliges', 'general', 'future', 'ours', 'norm')
  const givesWay = has('apologizes', 'concedes', 'takesNote', 'redoes')
  const isExcused = has('changesMind', 'ownFault', 'news', 'thisOnce')
  const shape = {
    baseline: true,
    harmless: words !== unquoted,
    quotes: unquoted !== said || SPEAKER_LINE.test(said),
    asks: ASKS.test(said),
    isShort,
    // A flat statement, with no "I" and no request in it, mostly tells how things are done.
    declares:
      !PERSONAL.test(words) && STATES.test(words) && !ASKS.test(said) && !isExcused && !has('movesOn'),
    givesFigure: /(?<![a-z])\d/i.test(words) && !objects && !statesRule,
    wasAsked,
    // A question that follows a report, such as "Shall I commit?", is often ignored.
    wasOnlyAsked: wasAsked && !/[.。!！\n]\s*\S/.test(report),
    declines: wasAsked && has('refuses', 'forbids'),
    wasAskedForText: report.length < 60 && ASKS_FOR_TEXT.test(report),
    interrupted: exchange.interrupted,
    // Almost any answer shares a word with a long report.
    namesAgentsChoice:
      chosen.some((term) => spoken.has(term)) && (chosen.length < MANY_TERMS || objects || statesRule),
    namesOwnRequest:
      [...asked].some((term) => spoken.has(term)) && (asked.size < MANY_TERMS || objects || statesRule),
    longReport: chosen.length >= MANY_TERMS,
    replyNamesChoice: chosen.length < MANY_TERMS && chosen.some((term) => answered.has(term)),
    replyEchoes: [...spoken].some((term) => answered.has(term)),
    editsAgain: actionsAfter.some((action) => actions.includes(action)),
    onlyTalks: reply !== '' && !givesWay && actionsAfter.length === 0,
    objects,
    statesRule,
    givesWay,
    isExcused,
    objectsWithRule: objects && statesRule,
    unexcusedRedo: givesWay && !isExcused && !has('movesOn'),
    ruleAccepted: givesWay && statesRule,
    objectionAccepted: givesWay && objects,
    admitsFault: has('apologizes', 'concedes') && (objects || statesRule) && !isExcused,
    neitherObjectsNorRules: !objects && !statesRule,
    plainObjection: objects && !isExcused && !wasAsked,
    plainRule: statesRule && !isExcused && !wasAsked && !has('movesOn', 'agrees'),
  }
  return [...found, ...Object.entries(shape).flatMap(([name, holds]) => (holds ? name : []))]
}

import { defaultKeymap, history, historyKeymap } from '@codemirror/commands'
import { markdown } from '@codemirror/lang-markdown'
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language'
import { search, searchKeymap } from '@codemirror/search'
import { Annotation, EditorState } from '@codemirror/state'
import { Decoration, EditorView, highlightActiveLineGutter, keymap, lineNumbers } from '@codemirror/view'
import { tags } from '@lezer/highlight'
import { useEffect, useEffectEvent, useRef } from 'react'
import { MARKER_LINE } from '#shared/conflict-markers.ts'
import { t } from '../text/language.ts'

interface Props {
  path: string
  text: string
  readOnly: boolean
  takesFocus?: boolean
  onChange: (text: string) => void
  onSave?: () => void
  /** A position to scroll to, when it changes and the person is not typing. */
  reveal?: number
  /** A line to put the cursor on, each time that another object is given. */
  goTo?: { line: number }
}

const fromOutside = Annotation.define<true>()

const theme = EditorView.theme({
  '&': { height: '100%', fontSize: '12px' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--mono)', lineHeight: '1.65' },
  '.cm-content': { caretColor: 'var(--text)', padding: '10px 0' },
  '.cm-gutters': { background: 'none', color: 'var(--muted)', border: 'none', padding: '0 6px' },
  '.cm-activeLineGutter': { background: 'none' },
  '&.cm-focused .cm-activeLineGutter': { color: 'var(--accent-text)', fontWeight: '700' },
  '.cm-panels': { background: 'var(--sunken)', color: 'var(--text)', borderColor: 'var(--line)' },
  '.cm-button, .cm-textfield': {
    background: 'var(--surface)',
    color: 'var(--text)',
    border: '1px solid var(--line-strong)',
    borderRadius: 'var(--radius)',
    fontSize: '12px',
    outlineColor: 'var(--accent-text)',
  },
  '.cm-search label': { display: 'inline-flex', alignItems: 'center', fontSize: '12px !important' },
  '.cm-search [name=close]': { color: 'var(--muted)' },
  '.cm-marker': { background: 'var(--warning-soft)' },
  '.cm-searchMatch': { background: 'var(--warning-soft)' },
})

const highlighting = HighlightStyle.define([
  { tag: [tags.heading, tags.strong], fontWeight: '600' },
  { tag: tags.emphasis, fontStyle: 'italic' },
  { tag: [tags.link, tags.url, tags.monospace], color: 'var(--accent-text)' },
  { tag: [tags.processingInstruction, tags.comment, tags.contentSeparator], color: 'var(--muted)' },
])

const markerLine = Decoration.line({ class: 'cm-marker' })
const conflictMarkers = EditorView.decorations.compute(['doc'], ({ doc }) => {
  const text = doc.toString()
  const markers = text.includes('<<<<<<<') || text.includes('>>>>>>>') ? text.matchAll(MARKER_LINE) : []
  return Decoration.set(Array.from(markers, ({ index }) => markerLine.range(index)))
})

const searchPhrases = () => ({
  Find: t('editor.find'),
  Replace: t('editor.replace'),
  replace: t('editor.replace'),
  'replace all': t('editor.replaceAll'),
  next: t('editor.next'),
  previous: t('editor.previous'),
  all: t('picker.all'),
  'match case': t('editor.matchCase'),
  regexp: t('editor.pattern'),
  'by word': t('editor.wholeWord'),
  close: t('common.close'),
})

export default function CodeEditor({
  path,
  text,
  readOnly,
  onChange,
  onSave,
  reveal,
  goTo,
  takesFocus,
}: Props) {
  const host = useRef<HTMLDivElement>(null)
  const view = useRef<EditorView>(null)
  const initialText = useEffectEvent(() => text)
  const changed = useEffectEvent(onChange)
  const save = useEffectEvent(() => onSave?.())

  useEffect(() => {
    if (!host.current) return undefined
    // In a shadow root CodeMirror adopts its style sheets, so the page needs no inline styles.
    const root = host.current.shadowRoot ?? host.current.attachShadow({ mode: 'open' })
    const editor = new EditorView({
      parent: root,
      root,
      doc: initialText(),
      extensions: [
        theme,
        lineNumbers(),
        highlightActiveLineGutter(),
        history(),
        conflictMarkers,
        search({ top: true }),
        EditorView.lineWrapping,
        /\.md$/i.test(path) ? [markdown(), syntaxHighlighting(highlighting)] : [],
        keymap.of([
          { key: 'Mod-s', run: () => (save(), true) },
          ...defaultKeymap,
          ...historyKeymap,
          ...searchKeymap,
        ]),
        EditorState.readOnly.of(readOnly),
        EditorState.phrases.of(searchPhrases()),
        EditorView.contentAttributes.of({ 'aria-label': path, tabindex: '0' }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((change) => change.annotation(fromOutside)))
            changed(state.doc.toString())
        }),
      ],
    })
    view.current = editor
    return () => editor.destroy()
  }, [path, readOnly])

  useEffect(() => {
    const editor = view.current
    if (!editor || editor.state.doc.toString() === text) return
    editor.dispatch({
      changes: { from: 0, to: editor.state.doc.length, insert: text },
      selection: { anchor: Math.min(editor.state.selection.main.anchor, text.length) },
      annotations: fromOutside.of(true),
    })
  }, [text])

  useEffect(() => {
    if (reveal === undefined || view.current?.hasFocus) return
    view.current?.dispatch({ effects: EditorView.scrollIntoView(reveal, { y: 'start', yMargin: 20 }) })
  }, [reveal])

  useEffect(() => {
    const editor = view.current
    if (!editor || !goTo) return
    const { from, to } = editor.state.doc.line(Math.min(Math.max(goTo.line, 1), editor.state.doc.lines))
    editor.dispatch({
      selection: { anchor: from },
      effects: EditorView.scrollIntoView(to, { y: 'center' }),
    })
    editor.focus()
  }, [goTo])

  useEffect(() => {
    if (takesFocus) view.current?.focus()
  }, [takesFocus])

  return <div ref={host} className="code-editor" />
}

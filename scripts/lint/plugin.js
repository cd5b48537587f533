// The project's own lint rules. docs/developers/architecture.md says what each is for.
import { clientIds } from './client-ids.js'
import { coreIndex } from './core-index.js'
import { layerOrder } from './layer-order.js'
import { systemAccess } from './system-access.js'
import { tableWriter } from './table-writer.js'

export default {
  meta: { name: 'architecture' },
  rules: {
    'client-ids': clientIds,
    'core-index': coreIndex,
    'layer-order': layerOrder,
    'system-access': systemAccess,
    'table-writer': tableWriter,
  },
}

export { remove } from '../../../../bin/remove.cjs'

import { Ellipsis } from 'lucide-react'
import { t } from '../text/language.ts'
import { Button } from './Button.tsx'
import { showMenu, type MenuItem } from './menu.ts'

export function MoreButton({ groups }: { groups: (MenuItem | false)[][] }) {
  return (
    <Button
      look="quiet"
      icon={Ellipsis}
      label={t('common.more')}
      onClick={(event) => showMenu(event, ...groups)}
    />
  )
}

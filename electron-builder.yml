appId: app.skills-manager.desktop
productName: Skills Manager
directories:
  output: dist
  buildResources: resources/icons
files:
  - out
  - NOTICE
  - resources/icons/icon.png
  - resources/skills/**
# better-sqlite3 ships Node-API prebuilds, which load in Electron as they are.
npmRebuild: false
publish: null
linux:
  target: tar.gz
  category: Development
  executableName: skills-manager-app
mac:
  target: dmg
  category: public.app-category.developer-tools
win:
  target: nsis

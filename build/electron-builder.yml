appId: app.reins.desktop
artifactName: reins-${version}-${os}-${arch}.${ext}
icon: build/icon.png
directories:
  output: dist
  buildResources: build

files:
  - out/**
  - '!out/{types,uri,*.tsbuildinfo}'
  - '!node_modules/node/node_modules' # a second copy of bin/node
  - '!node_modules/better-sqlite3/{deps,src}'

# The addons ship Node-API binaries. Node and ripgrep are installed for one platform, so build each on its own.
npmRebuild: false

# Every dependency that is not bundled is an addon, a program (Node, ripgrep, apply-seccomp) or serves one.
asarUnpack:
  - node_modules/**

afterPack: build/after-pack.js
extraResources:
  - { from: build/bin, to: bin }
  - { from: LICENSE, to: LICENSE }

# No other program can borrow the app's identity, and with it its keychain items, by making it run other code.
electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  enableCookieEncryption: true
  grantFileProtocolExtraPrivileges: false
  resetAdHocDarwinSignature: true

# Clients' settings hold the path of the command, so no target may move between runs, as an AppImage does.
linux:
  target: [deb, tar.gz]
  executableName: reins-desktop
  syncDesktopName: true # a dock matches the window to its entry by `desktopName` in package.json
  category: Development
  maintainer: Reins
  vendor: Reins

mac:
  target: dmg
  category: public.app-category.developer-tools

win:
  target: nsis

@echo off
rem The `reins` command of the packaged app, on Windows.
setlocal
set "REINS_DESKTOP_APP=%~dp0..\..\Reins.exe"
"%~dp0..\app.asar.unpacked\node_modules\node\bin\node.exe" "%~dp0..\app.asar.unpacked\out\main\reins.cjs" %*

@echo off
rem The `reins` command of the packaged app, on Windows.
"%~dp0..\app.asar.unpacked\node_modules\node\bin\node.exe" "%~dp0..\app.asar.unpacked\out\main\reins.cjs" %*

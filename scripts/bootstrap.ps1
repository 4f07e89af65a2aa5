<#
.SYNOPSIS
Takes a Windows machine that has nothing on it to "woa bootstrap".

.DESCRIPTION
Finds or installs a native Python, installs woa into WOA_HOME\venv from the checkout or the bundle
that this script lies in, and starts "woa bootstrap". It is safe to run again.

    bootstrap.ps1 [BUNDLE.7z] [RECIPE] [options of woa bootstrap]

.EXAMPLE
powershell -ExecutionPolicy Bypass -File scripts\bootstrap.ps1 tensorflow --install-visual-studio
#>
# Written for Windows PowerShell 5.1, which reads a file without a BOM as ANSI: keep it ASCII.
Set-StrictMode -Version 2
$ErrorActionPreference = 'Stop'
if ($ExecutionContext.SessionState.LanguageMode -ne 'FullLanguage') {
    Write-Host 'error: a policy restricts PowerShell here. Follow "Without the script" in docs/dev-kit.md.'
    exit 1
}

# The same pin as python-installer in toolchains/pins.toml.
$PythonUrl = 'https://www.python.org/ftp/python/3.11.9/python-3.11.9-arm64.exe'
$PythonSha256 = '58f3a4e91b63d5a680ecc77c1db4565a1e3966e8656d4c8b89200d58c1f5c4f3'
$PythonFile = $PythonUrl.Split('/')[-1]
# The last Python 3 for which all of woa's dependencies have wheels. Bundles need py7zr's.
$NewestMinor = 14

$Kit = Join-Path $PSScriptRoot 'woa-kit'
$InBundle = Test-Path -LiteralPath $Kit
# Variables for children alone, so that the user's session stays as it was.
$ChildVariables = @{}

function Get-FullPath([string]$Path) {
    $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Path)
}

function Get-Setting([string]$Name) {
    "$([Environment]::GetEnvironmentVariable($Name))".Trim().Trim('"')
}

function Get-RegistryValue([string]$Key, [string]$Name) {
    $values = Get-ItemProperty -LiteralPath $Key -ErrorAction SilentlyContinue
    if ($values -and $values.PSObject.Properties[$Name]) { $values.$Name }
}

function Get-TypedArguments([object[]]$Parsed) {
    # Under -File, PowerShell cuts --source=C:\tf at the colon. The command line still has it whole.
    $line = @([Environment]::GetCommandLineArgs())
    for ($i = 1; $i -lt $line.Count; $i++) {
        if ($line[$i - 1] -match '^[-/]f(i|il|ile)?$' -and (Get-FullPath $line[$i]) -eq $PSCommandPath) {
            return $line | Select-Object -Skip ($i + 1)
        }
    }
    # At the prompt, a,b arrives as an array.
    $Parsed | ForEach-Object { $_ -join ',' }
}

function Invoke-Program([string]$Program, [string[]]$Arguments, [switch]$Capture) {
    # PowerShell 5.1 drops quotes and empty arguments, so the command line is made here.
    $words = $Arguments | ForEach-Object {
        if ($_ -match '^[^\s"]+$') { $_ }
        else { '"' + ($_ -replace '(\\*)"', '$1$1\"' -replace '(\\+)$', '$1$1') + '"' }
    }
    $start = New-Object Diagnostics.ProcessStartInfo $Program, ($words -join ' ')
    $start.UseShellExecute = $false
    $start.RedirectStandardOutput = [bool]$Capture
    $start.WorkingDirectory = (Get-Location -PSProvider FileSystem).ProviderPath
    foreach ($name in 'PYTHONHOME', 'PYTHONPATH') { $start.EnvironmentVariables.Remove($name) }
    foreach ($name in $ChildVariables.Keys) { $start.EnvironmentVariables[$name] = $ChildVariables[$name] }
    $process = [Diagnostics.Process]::Start($start)
    $output = if ($Capture) { $process.StandardOutput.ReadToEnd() }
    $process.WaitForExit()
    @{ Code = $process.ExitCode; Output = $output }
}

function Invoke-Step([string]$Failure, [string]$Program, [string[]]$Arguments) {
    $code = (Invoke-Program $Program $Arguments).Code
    if ($code -ne 0) { throw "$Failure (exit code $code)" }
}

function Initialize-Home {
    $setting = Get-Setting WOA_HOME
    $folder = if ($setting) { Get-FullPath $setting } else { "$env:SystemDrive\woa" }
    if (-not (Test-Path -LiteralPath $folder)) {
        $created = [IO.Directory]::CreateDirectory($folder)
        if ($created.Parent.FullName -eq $created.Root.FullName) {
            # A folder at a drive's root inherits write access for every user, and this one holds programs.
            $user = [Security.Principal.WindowsIdentity]::GetCurrent().User.Value
            $grants = $user, 'S-1-5-18', 'S-1-5-32-544' | ForEach-Object { "*${_}:(OI)(CI)F" }
            $icacls = Join-Path $env:SystemRoot 'System32\icacls.exe'
            if ((Invoke-Program $icacls (@($folder, '/inheritance:r', '/grant:r') + $grants) -Capture).Code) {
                $created.Delete()
                throw "cannot keep $folder to its owner. Set WOA_HOME to a folder on an NTFS drive."
            }
        }
    }
    $folder
}

function Get-Login([uri]$Url) {
    if (-not $Url.UserInfo) { return [Net.CredentialCache]::DefaultNetworkCredentials }
    $user, $password = $Url.UserInfo.Split(':', 2) | ForEach-Object { [uri]::UnescapeDataString($_) }
    New-Object Net.NetworkCredential $user, $password
}

function Get-Proxy([uri]$Url) {
    $setting = Get-Setting "$($Url.Scheme)_proxy".ToUpperInvariant()
    if (-not $setting) {
        $system = [Net.WebRequest]::GetSystemWebProxy()
        if (-not $system.IsBypassed($Url)) { $system.GetProxy($Url) }
        return
    }
    foreach ($exempt in (Get-Setting NO_PROXY).Split(',') | ForEach-Object { $_.Trim().TrimStart('.') }) {
        if ($exempt -and ".$($Url.Host)" -like "*.$exempt") { return }
    }
    if ($setting -match '://') { [uri]$setting } else { [uri]"http://$setting" }
}

function Share-SystemProxy {
    # pip and woa read a fixed proxy from the registry, but cannot run a proxy script (PAC).
    $settings = 'HKCU:\Software\Microsoft\Windows\CurrentVersion\Internet Settings'
    if ((Get-Setting HTTPS_PROXY) -or (Get-RegistryValue $settings ProxyEnable)) { return }
    $proxy = Get-Proxy $PythonUrl
    if (-not $proxy) { return }
    $ChildVariables.HTTPS_PROXY = $proxy.GetLeftPart('Authority')
    $mirror = Get-Setting WOA_MIRROR
    if ($mirror -match '^https://' -and -not (Get-Proxy $mirror)) {
        $ChildVariables.NO_PROXY = "$(Get-Setting NO_PROXY),$(([uri]$mirror).Host)".TrimStart(',')
    }
}

function Save-Download([uri]$Url, [string]$Target) {
    [Net.ServicePointManager]::SecurityProtocol = [Net.ServicePointManager]::SecurityProtocol -bor 'Tls12'
    $client = New-Object Net.WebClient
    if ($Url.UserInfo) { $client.Credentials = Get-Login $Url }
    $client.Proxy = $null
    if ($proxy = Get-Proxy $Url) {
        $client.Proxy = New-Object Net.WebProxy $proxy
        $client.Proxy.Credentials = Get-Login $proxy
    }
    try { $client.DownloadFile($Url, $Target) } finally { $client.Dispose() }
}

function Get-PythonInstaller([string]$Target, [bool]$Offline) {
    $sources = @(if ($InBundle) { Join-Path $Kit $PythonFile })
    $mirror = Get-Setting WOA_MIRROR
    if ($mirror -match '^file:') { $mirror = ([uri]$mirror).LocalPath }
    if ($mirror) { $sources += "$($mirror.TrimEnd('/', '\'))/$PythonFile" }
    $sources += $PythonUrl
    $failures = @()
    foreach ($source in $sources) {
        $remote = $source -match '^https?://'
        if ($remote -and $Offline) { continue }
        try {
            if ($remote) { Save-Download $source $Target }
            else { Copy-Item -LiteralPath $source -Destination $Target -Force }
            $found = (Get-FileHash -LiteralPath $Target -Algorithm SHA256).Hash.ToLowerInvariant()
            if ($found -eq $PythonSha256) { return }
            $failures += "${source}: its sha256 is $found, not $PythonSha256"
        }
        catch { $failures += "${source}: $($_.Exception.GetBaseException().Message)" }
    }
    $advice = "Put $PythonUrl in a folder and set WOA_MIRROR to that folder, or set HTTPS_PROXY."
    throw (@("cannot get $PythonFile") + $failures + $advice -join "`n  ")
}

function Test-Python([string]$Program, [string]$Platform) {
    # The Store's python.exe is an advertisement.
    if ($Program -match 'WindowsApps' -or -not (Test-Path -LiteralPath $Program -PathType Leaf)) { return $false }
    # A bundle's wheels are for 3.11 alone.
    $newest = if ($InBundle) { 11 } else { $NewestMinor }
    # Some dependencies have no free-threaded wheels, and the embeddable Python has no venv.
    $probe = 'import sys, sysconfig, importlib.util; ' +
        "fits = (3, 11) <= sys.version_info[:2] <= (3, $newest) and not sysconfig.get_config_var('Py_GIL_DISABLED'); " +
        "print(fits and bool(importlib.util.find_spec('ensurepip')), sysconfig.get_platform())"
    try { "$((Invoke-Program $Program '-I', '-c', $probe -Capture).Output)".Trim() -eq "True $Platform" }
    catch { $false }
}

function Get-PipVersion([string]$Python) {
    $answer = Invoke-Program $Python '-m', 'pip', '--version' -Capture
    if ($answer.Code -eq 0) { $answer.Output }
}

function Find-Python([string]$Platform) {
    $candidates = @(Join-Path $env:LOCALAPPDATA 'Programs\Python\Python311-arm64\python.exe')
    foreach ($hive in 'HKCU', 'HKLM') {
        foreach ($key in Get-ChildItem "${hive}:\Software\Python\PythonCore" -ErrorAction SilentlyContinue) {
            $candidates += @(Get-RegistryValue "$($key.PSPath)\InstallPath" ExecutablePath)
        }
    }
    $candidates += @(Get-Command python.exe -All -CommandType Application -ErrorAction SilentlyContinue |
            ForEach-Object { $_.Path })
    foreach ($candidate in $candidates) {
        if ($candidate -and (Test-Python $candidate $Platform)) { return $candidate }
    }
}

function Install-Python([string]$WoaHome, [bool]$Offline) {
    Write-Host "Installing $PythonFile for this user"
    $installer = Join-Path $WoaHome $PythonFile
    try {
        Get-PythonInstaller $installer $Offline
        # The launcher is the one part that would ask for an administrator.
        $options = '/passive', 'InstallAllUsers=0', 'Include_launcher=0', 'Include_test=0', 'PrependPath=0'
        $code = (Invoke-Program $installer $options).Code
    }
    finally { Remove-Item -LiteralPath $installer -Force -ErrorAction SilentlyContinue }
    $python = Find-Python 'win-arm64'
    if (-not $python) { throw "Python's installer ended with exit code $code and left no Python. Its logs are in $env:TEMP." }
    $python
}

function Initialize-Venv([string]$WoaHome, [bool]$Offline) {
    # This process may be emulated, and its own variables then say AMD64 or x86.
    $machine = Get-RegistryValue 'HKLM:\SYSTEM\CurrentControlSet\Control\Session Manager\Environment' PROCESSOR_ARCHITECTURE
    $platform = "win-$machine".ToLowerInvariant()
    if ($InBundle -and $machine -ne 'ARM64') { throw "the woa-kit folder is for an ARM64 machine, and this one is $machine." }
    $venv = Join-Path $WoaHome 'venv'
    $python = Join-Path $venv 'Scripts\python.exe'
    if ((Test-Python $python $platform) -and (Get-PipVersion $python)) { return $python }
    # venv --clear deletes all that is there. Include, Lib and Scripts come before its pyvenv.cfg.
    $foreign = Get-ChildItem -LiteralPath $venv -ErrorAction SilentlyContinue |
        ForEach-Object { $_.Name } | Where-Object { $_ -notin 'Include', 'Lib', 'Scripts' }
    if ($foreign -and $foreign -notcontains 'pyvenv.cfg') {
        throw "$venv is in the way, and is no virtual environment. Move it, or set WOA_HOME to another folder."
    }
    $base = Find-Python $platform
    if (-not $base -and $machine -ne 'ARM64') {
        throw "this machine needs a Python from 3.11 to 3.$NewestMinor. Run: winget install --id Python.Python.3.11 --exact"
    }
    if (-not $base) { $base = Install-Python $WoaHome $Offline }
    Invoke-Step "$base could not make $venv" $base '-I', '-m', 'venv', '--clear', $venv
    $python
}

function Install-Woa([string]$Python, [bool]$Offline) {
    $woa = Join-Path (Split-Path $Python) 'woa.exe'
    # By path and never by name: a package called woa on an index is somebody else's.
    if ($InBundle) {
        $wheels = Join-Path $Kit 'wheels'
        $wheel = Get-ChildItem -LiteralPath $wheels -Filter 'woa-*.whl' | Sort-Object LastWriteTime | Select-Object -Last 1
        if (-not $wheel) { throw "$wheels has no wheel of woa. Copy the whole bundle folder again." }
        $what = '--no-index', '--find-links', $wheels, '--force-reinstall', $wheel.FullName
    }
    elseif ($Offline -and (Test-Path -LiteralPath $woa)) { return $woa }
    else {
        $what = @(if ($Offline) { '--no-index' }) + (Split-Path $PSScriptRoot)
        # These versions of pip have to be told to trust the certificates that Windows trusts.
        if ((Get-PipVersion $Python) -match '^pip (23\.3|24\.[01])\b') { $ChildVariables.PIP_USE_FEATURE = 'truststore' }
    }
    Write-Host "Installing woa beside $Python"
    $install = '-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', '--only-binary', ':all:'
    Invoke-Step 'pip could not install woa' $Python ($install + $what)
    $ChildVariables.Remove('PIP_USE_FEATURE')
    $woa
}

function Find-Bundle {
    $files = @(Get-ChildItem -LiteralPath $PSScriptRoot -Filter '*.7z' -File)
    if ($files.Count -eq 1) { return $files[0].FullName }
    throw "$PSScriptRoot holds $($files.Count) .7z files. Name the bundle: bootstrap.ps1 FILE.7z"
}

function Show-AppControl {
    # 0 is off, and 2 only evaluates. This comes first, as woa itself may be what is blocked.
    $state = Get-RegistryValue 'HKLM:\SYSTEM\CurrentControlSet\Control\CI\Policy' VerifiedAndReputablePolicyState
    if ($state -ne 1) { return }
    [Console]::Error.WriteLine('warning: Smart App Control is on. It blocks unsigned programs, such as woa and all that it builds.')
    [Console]::Error.WriteLine('  Use another machine, or turn it off in Windows Security, under App & browser control.')
    [Console]::Error.WriteLine('  Turning it on again may take a reset of Windows.')
}

function Start-Woa([string[]]$Words) {
    if (-not $InBundle -and -not (Test-Path -LiteralPath (Join-Path $PSScriptRoot '..\woa\__init__.py'))) {
        throw "this script must lie in the scripts folder of woa's source, or beside a bundle's woa-kit folder."
    }
    $bundle = $null
    if ($Words.Count -and $Words[0] -like '*.7z') {
        $bundle = Get-FullPath $Words[0]
        $Words = @($Words | Select-Object -Skip 1)
    }
    elseif ($InBundle) { $bundle = Find-Bundle }
    $recipe = @(if (-not (Test-Path -LiteralPath 'woa.toml')) { 'tensorflow' })
    $named = $Words.Count -and $Words[0] -notlike '-*'
    if ($named) {
        $recipe = @($Words[0])
        $Words = @($Words | Select-Object -Skip 1)
    }
    if ($InBundle -and $Words -notcontains '--offline') { $Words = @('--offline') + $Words }
    $offline = $Words -contains '--offline'
    if (-not $offline) { Share-SystemProxy }

    Show-AppControl
    $woaHome = Initialize-Home
    if (Get-Setting WOA_HOME) { $ChildVariables.WOA_HOME = $woaHome }
    $woa = Install-Woa (Initialize-Venv $woaHome $offline) $offline
    try {
        if ($bundle) {
            $import = Invoke-Program $woa 'bundle', 'import', $bundle, '--json' -Capture
            if ($import.Code) { return $import.Code }
            if (-not $named) {
                # A recipe of the user's own is named by its file, which travels beside the bundle.
                $name = (ConvertFrom-Json $import.Output).recipe
                $beside = Join-Path (Split-Path $bundle) $name
                $recipe = @(if (Test-Path -LiteralPath $beside -PathType Leaf) { $beside } else { $name })
            }
        }
        (Invoke-Program $woa (@('bootstrap') + $recipe + $Words)).Code
    }
    finally {
        $quote = { "'" + [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($args[0]) + "'" }
        Write-Host "`nTo call woa from PowerShell:"
        foreach ($name in $ChildVariables.Keys) { Write-Host "  `$env:$name = $(& $quote $ChildVariables[$name])" }
        Write-Host "  Set-Alias woa $(& $quote $woa)"
    }
}

try { exit (Start-Woa @(Get-TypedArguments $args)) }
catch {
    [Console]::Error.WriteLine('error: ' + ($_.Exception.Message -replace '(?<=://)[^/\s]+(?=@)', '***'))
    exit 1
}

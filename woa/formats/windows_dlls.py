"""Where a DLL comes from, by its name: Windows, Python, or Visual C++."""

import re

_WINDOWS = """
    aclui activeds adsldpc advapi32 advpack amsi apphelp atl authz avicap32 avifil32 avrt bcp47langs
    bcrypt bcryptprimitives bluetoothapis bthprops.cpl cabinet certcli cfgmgr32 chakra cldapi
    clfsw32 clusapi combase comctl32 comdlg32 compstui computecore computenetwork computestorage
    comsvcs coremessaging credui crypt32 cryptbase cryptdll cryptnet cryptsp cryptui cryptxml cscapi
    d2d1 d3d10 d3d10_1 d3d10core d3d10warp d3d11 d3d12 d3d9 d3dcompiler_47 davclnt dbgcore dbgeng
    dbghelp dbgmodel dciman32 dcomp ddraw devobj dhcpcsvc dhcpcsvc6 dinput dinput8 directml dnsapi
    dpapi dsound dsparse dsprop dsrole dssec dsuiext dwmapi dwrite dxcore dxgi dxva2 eappcfg elscore
    esent evr faultrep fltlib fontsub fwpuclnt gdi32 gdiplus glu32 hid hlink hrtfapo httpapi icm32
    icmp icu icuin icuuc ieframe iertutil imagehlp imm32 inetcomm iphlpapi iscsidsc kernel32
    kernelbase ksuser ktmw32 loadperf logoncli lz32 magnification mapi32 mf mfc42 mfc42u mfcore
    mfplat mfplay mfreadwrite mfsensorgroup mfsrcsnk mmdevapi mpr mprapi msacm32 msasn1 mscms
    mscoree msctf msdelta msdmo msdrm msftedit mshtml msi msimg32 mspatcha msports mstask msvcirt
    msvcp60 msvcp_win msvcrt msvfw32 mswsock msxml3 msxml6 ncrypt ndfapi netapi32 netutils newdev
    ninput normaliz nsi ntdll ntdsapi ntmarta odbc32 odbcbcp odbccp32 ole32 oleacc oleaut32 oledlg
    opengl32 pdh portabledeviceapi powrprof prntvpt profapi projectedfslib propsys psapi quartz
    query qwave rasapi32 rasdlg resutils riched20 riched32 rometadata rpcns4 rpcrt4 rstrtmgr rtm
    rtutils rtworkq samcli scarddlg schannel sechost secur32 security sensapi sensorsapi setupapi
    sfc shcore shdocvw shell32 shfolder shlwapi slc snmpapi srvcli sspicli sti sxs t2embed tapi32
    tbs tdh traffic twinapi txfw32 ucrtbase uiautomationcore urlmon user32 userenv usp10 uxtheme
    version virtdisk vssapi webauthn webservices websocket wecapi wer wevtapi win32u winbio
    windowscodecs winhttp winhvemulation winhvplatform wininet winmm winscard winspool.drv
    winsqlite3 winsta wintrust wintypes winusb wkscli wlanapi wldap32 wldp wmi wmvcore wofutil
    ws2_32 wscapi wsdapi wsmsvc wsnmp32 wsock32 wtsapi32 xaudio2_8 xaudio2_9 xinput1_4 xinput9_1_0
    xinputuap xmllite xolehlp xpsprint
"""
_API_SET = re.compile(r"(api|ext)-ms-.+-l\d+-\d+-\d+\.dll")
_DEBUG_RUNTIME = re.compile(
    r"(ucrtbased|msvcrtd|python\d+t?_d"
    r"|(vcruntime|msvcp|msvcr|concrt|vcomp|vcamp|vccorlib|libomp|mfcm?)\d+(_\d|_threads|u)?d"
    r"(_atomic_wait|_codecvt_ids|\.\w+)?)\.dll"
)
_REDISTRIBUTABLE = re.compile(
    r"(vcruntime|msvcp|msvcr|concrt|vcomp|vcamp|vccorlib|mfcm?)(80|90|1[0-4]0)"
    r"(_\d|_threads|_atomic_wait|_codecvt_ids|u)?\.dll"
)
_PYTHON = re.compile(r"python(\d)(\d*)(t?)\.dll")
# CPython's installers put these beside python.exe.
_WITH_PYTHON = ("vcruntime140.dll", "vcruntime140_1.dll")


def loader_name(name: str) -> str:
    """A name as the loader compares it."""
    return name.lower() if "." in name else f"{name.lower()}.dll"


_WINDOWS_DLLS = frozenset(map(loader_name, _WINDOWS.split()))


def is_windows_dll(name: str) -> bool:
    """Whether it ships with Windows 10 and 11."""
    name = loader_name(name)
    return name in _WINDOWS_DLLS or bool(_API_SET.fullmatch(name))


def is_debug_runtime(name: str) -> bool:
    return bool(_DEBUG_RUNTIME.fullmatch(loader_name(name)))


def is_redistributable(name: str) -> bool:
    """Whether a Visual C++ redistributable installs it."""
    return bool(_REDISTRIBUTABLE.fullmatch(loader_name(name)))


def comes_with_python(name: str) -> bool:
    return loader_name(name) in _WITH_PYTHON


def python_version(name: str) -> tuple[str, ...] | None:
    """For Python's own DLL, its major and minor version and a "t" if it is free-threaded."""
    match = _PYTHON.fullmatch(loader_name(name))
    return match.groups() if match else None

"""Questions for the Windows API. Import this module on Windows only."""

import sys

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
    _MACHINES = {0xAA64: "arm64", 0x8664: "x64", 0x14C: "x86"}

    def native_architecture() -> str | None:
        """The processor's own architecture. To an emulated Python, `platform` says AMD64."""
        ask = getattr(_kernel32, "IsWow64Process2", None)
        process, machine = wintypes.USHORT(), wintypes.USHORT()
        if ask and ask(wintypes.HANDLE(-1), ctypes.byref(process), ctypes.byref(machine)):
            return _MACHINES.get(machine.value)
        return None

    def physical_memory() -> int:
        # MEMORYSTATUSEX: its length and the load, then seven 64-bit sizes.
        status = (ctypes.c_uint64 * 8)(64)
        _kernel32.GlobalMemoryStatusEx(status)
        return int(status[1])

    def is_elevated() -> bool:
        """Whether this process has an administrator's rights, and not only the account."""
        return bool(ctypes.WinDLL("shell32").IsUserAnAdmin())

    _kernel32.CreateJobObjectW.restype = wintypes.HANDLE
    KILL_ON_CLOSE, BREAKAWAY_OK = 0x2000, 0x800

    def join_new_job() -> wintypes.HANDLE:
        """Put this process, and so all that it starts, into a job that only it has open."""
        job = wintypes.HANDLE(_kernel32.CreateJobObjectW(None, None))
        _kernel32.AssignProcessToJobObject(job, wintypes.HANDLE(-1))
        return job

    def set_job_limits(job: wintypes.HANDLE, flags: int) -> None:
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, class 9: two 64-bit times, then the flags.
        limits = (ctypes.c_uint32 * (36 if sys.maxsize > 1 << 32 else 28))(0, 0, 0, 0, flags)
        _kernel32.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))

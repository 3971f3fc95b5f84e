"""NVIDIA's driver, asked directly: importing torch takes seconds."""

import ctypes
import sys

BLOCKING_SYNC = 4  # CU_CTX_SCHED_BLOCKING_SYNC


def memory_bytes() -> int:
    """Of the first card, or 0 if there is none."""
    total = ctypes.c_size_t()
    if driver := _driver():
        driver.cuDeviceTotalMem_v2(ctypes.byref(total), 0)
    return total.value


def sleep_while_waiting() -> None:
    """Or each process would spin on a core that its other threads need."""
    if driver := _driver():
        driver.cuDevicePrimaryCtxSetFlags_v2(0, BLOCKING_SYNC)


def _driver() -> ctypes.CDLL | None:
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return None
    return None if driver.cuInit(0) else driver

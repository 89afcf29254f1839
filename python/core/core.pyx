# cython: language_level=3, binding=False, auto_pickle=False
"""halo's C calls, under their own names. The classes of halo4py are built on these; halo4py/_core.pyi has the types."""

cimport cython
from cpython cimport array
from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_FillInfo, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_IsValid
from cpython.ref cimport Py_INCREF
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport strchr
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

import threading

from halo4py import _devices, _errors

include "declarations.pxi"
include "waits.pxi"
include "handles.pxi"
include "arrays.pxi"
include "updates.pxi"
include "grids.pxi"
include "audits.pxi"
include "plans.pxi"
include "contexts.pxi"

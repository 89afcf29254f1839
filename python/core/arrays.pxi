# From the buffer protocol and DLPack to views. A type that halo does not know is a record: bytes with one more axis.


cdef int doublings(Py_ssize_t size) noexcept:
    return 0 if size == 1 else 1 if size == 2 else 2 if size == 4 else 3 if size == 8 else 4 if size == 16 else -1


cdef int number_type(int code, Py_ssize_t size) noexcept:
    """halo's type for one of DLPack's kinds of number. The sizes of each kind follow one another in halo_datatype."""
    cdef int step = doublings(size)
    if (code == DLPACK_INT or code == DLPACK_UINT or code == DLPACK_BOOL) and 0 <= step <= 3:
        return (HALO_TYPE_I8 if code == DLPACK_INT else HALO_TYPE_U8) + step
    if code == DLPACK_FLOAT and 1 <= step <= 3:
        return HALO_TYPE_F16 + step - 1
    if code == DLPACK_COMPLEX and step >= 3:
        return HALO_TYPE_C64 + step - 3
    return HALO_TYPE_BYTE


cdef int code_of_format(const char *format) except -2:
    """DLPack's kind of number for a format of the module struct, or -1."""
    cdef bint in_name = False
    if format[0] == b"@" or format[0] == b"=" or format[0] == b"^" or format[0] == (b"<" if PY_LITTLE_ENDIAN else b">"):
        format += 1
    if format[0] == b"Z" and (format[1] == b"f" or format[1] == b"d") and format[2] == 0:
        return DLPACK_COMPLEX
    if format[0] != 0 and format[1] == 0:
        if strchr(b"dfe", format[0]):
            return DLPACK_FLOAT
        if strchr(b"lqihbn", format[0]):
            return DLPACK_INT
        if strchr(b"LQIHBN", format[0]):
            return DLPACK_UINT
        if format[0] == b"?":
            return DLPACK_BOOL
    while format[0] != 0:
        if format[0] == b"O" and not in_name:
            raise _errors.ArgumentError("holds Python objects")
        in_name ^= format[0] == b":"
        format += 1
    return -1


@cython.no_gc
@cython.final
@cython.freelist(16)
cdef class Array:
    """A view, and a claim on its memory. Its errors go on from the array's name, as in "holds Python objects"."""

    cdef halo_view view
    cdef Py_buffer buffer
    cdef object capsule
    cdef int code
    cdef readonly object source
    cdef readonly int ndim
    cdef readonly Py_ssize_t itemsize
    cdef readonly bint read_only
    cdef readonly object stream  # None on the host

    def __init__(self, source, stream=None):
        self.read(source, stream)

    def __dealloc__(self):
        PyBuffer_Release(&self.buffer)

    cdef int read(self, source, stream) except -1:
        self.source = source
        try:
            PyObject_GetBuffer(source, &self.buffer, PyBUF_RECORDS_RO)
        except Exception:
            exported, self.stream = _devices.export(source, stream)
            if not isinstance(exported, memoryview):
                return self.read_capsule(exported)
            PyObject_GetBuffer(exported, &self.buffer, PyBUF_RECORDS_RO)
        self.code = DLPACK_UINT if self.buffer.format == NULL else code_of_format(self.buffer.format)
        self.read_only = self.buffer.readonly
        self.describe(self.buffer.buf, self.buffer.ndim, self.buffer.itemsize)
        cdef int64_t dense = self.itemsize
        for axis in reversed(range(self.ndim)):
            self.view.extent[axis] = self.buffer.shape[axis]
            self.view.stride[axis] = dense if self.buffer.strides == NULL else self.buffer.strides[axis]
            dense *= self.buffer.shape[axis]
        return 0

    cdef int read_capsule(self, capsule) except -1:
        cdef dlpack_versioned *versioned
        cdef dlpack_tensor *tensor
        self.capsule = capsule  # it stays unconsumed, so that its own destructor tells the producer
        if PyCapsule_IsValid(capsule, b"dltensor_versioned"):
            versioned = <dlpack_versioned *>PyCapsule_GetPointer(capsule, b"dltensor_versioned")
            if versioned.major != 1:
                raise _errors.ArgumentError(f"comes by DLPack {versioned.major}, not 1")
            if versioned.flags & DLPACK_IS_COPY:
                raise _errors.ArgumentError("gives DLPack only a copy of itself")
            tensor, self.read_only = &versioned.tensor, versioned.flags & DLPACK_READ_ONLY != 0
        elif PyCapsule_IsValid(capsule, b"dltensor"):
            tensor = <dlpack_tensor *>PyCapsule_GetPointer(capsule, b"dltensor")
        else:
            raise _errors.ArgumentError("gives no DLPack capsule")
        if tensor.bits * tensor.lanes % 8 != 0:
            raise _errors.ArgumentError(f"has elements of {tensor.bits * tensor.lanes} bits")
        self.code = tensor.code if tensor.lanes == 1 else -1
        self.describe(tensor.data + tensor.byte_offset, tensor.ndim, tensor.bits * tensor.lanes // 8)
        cdef int64_t dense = self.itemsize
        for axis in reversed(range(self.ndim)):
            self.view.extent[axis] = tensor.shape[axis]
            self.view.stride[axis] = dense if tensor.strides == NULL else tensor.strides[axis] * self.itemsize
            dense *= tensor.shape[axis]
        return 0

    cdef int describe(self, void *data, int ndim, Py_ssize_t itemsize) except -1:
        self.view.type = number_type(self.code, itemsize)
        cdef int record = self.view.type == HALO_TYPE_BYTE
        if ndim + record > HALO_MAX_DIMS:
            raise _errors.ArgumentError(f"has {ndim} axes, and halo takes {HALO_MAX_DIMS - record} with its type")
        self.view.data, self.view.ndim, self.ndim, self.itemsize = data, ndim + record, ndim, itemsize
        self.view.memory = HALO_MEMORY_HOST if self.stream is None else HALO_MEMORY_DEVICE
        if record:
            self.view.extent[ndim], self.view.stride[ndim] = itemsize, 1
        return 0

    @property
    def shape(self):
        return tuple([self.view.extent[axis] for axis in range(self.ndim)])

    @property
    def strides(self):
        return tuple([self.view.stride[axis] for axis in range(self.ndim)])

    @property
    def kind(self):
        """As NumPy's dtype.kind, with "V" for any record and "E" for bfloat16."""
        if self.view.type == HALO_TYPE_BYTE:
            return "E" if self.code == DLPACK_BFLOAT and self.itemsize == 2 else "V"
        return "iuf??cb"[self.code]

    @property
    def address(self):
        return <size_t>self.view.data

    @property
    def span(self):
        cdef int64_t offset, size
        check(halo_view_span(&self.view, &offset, &size))
        return range(self.address + offset, self.address + offset + size)


@cython.no_gc
@cython.final
cdef class Room:
    """Zeroed memory for the arguments of one call."""

    cdef void *data

    def __dealloc__(self):
        PyMem_Free(self.data)


cdef Room new_room(size_t size):
    cdef Room room = Room.__new__(Room)
    room.data = PyMem_Calloc(1, size)
    if room.data == NULL:
        raise MemoryError
    return room


cdef Room views_of(list arrays):
    """NULL for no arrays."""
    if not arrays:
        return Room.__new__(Room)
    cdef Room room = new_room(len(arrays) * sizeof(halo_view))
    for i in range(len(arrays)):
        (<halo_view *>room.data)[i] = (<Array?>arrays[i]).view
    return room

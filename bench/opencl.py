"""The little of OpenCL that a bare host loop needs. It takes no headers and no packages."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p

import numpy as np
from numpy.typing import NDArray

from .errors import BenchError

PLATFORM_NAME, DEVICE_NAME, ALL_DEVICES = 0x0902, 0x102B, 0xFFFFFFFF
PROFILING_ENABLE, COPY_HOST_PTR = 1 << 1, 1 << 5
COMMAND_START, COMMAND_END = 0x1282, 0x1283
MOST_LISTED = 64

Handle = c_void_p
Floats = NDArray[np.float32]


class Host:
    def __init__(self, platform_name: str, device_name: str) -> None:
        try:
            self._library = ctypes.CDLL("libOpenCL.so.1")
        except OSError as error:
            raise BenchError(f"cannot load OpenCL: {error}") from None
        self.platform_index, self.device_index, self._device = self._find(platform_name, device_name)
        self._context = self._create("clCreateContext", None, 1, byref(self._device), None, None)
        self._queue = self._create(
            "clCreateCommandQueue", self._context, self._device, c_uint64(PROFILING_ENABLE)
        )

    @contextmanager
    def buffer(self, values: Floats) -> Iterator[Handle]:
        contents = c_size_t(values.nbytes), c_void_p(values.ctypes.data)
        buffer = self._create("clCreateBuffer", self._context, c_uint64(COPY_HOST_PTR), *contents)
        try:
            yield buffer
        finally:
            self._call("clReleaseMemObject", buffer)

    @contextmanager
    def kernel(self, source: str, options: str, name: str, *arguments: Handle | c_int) -> Iterator[Handle]:
        text = c_char_p(source.encode())
        program = self._create("clCreateProgramWithSource", self._context, 1, byref(text), None)
        self._call("clBuildProgram", program, 1, byref(self._device), options.encode(), None, None)
        kernel = self._create("clCreateKernel", program, name.encode())
        try:
            for index, value in enumerate(arguments):
                self._call("clSetKernelArg", kernel, index, c_size_t(ctypes.sizeof(value)), byref(value))
            yield kernel
        finally:
            self._call("clReleaseKernel", kernel)
            self._call("clReleaseProgram", program)

    def launch(self, kernel: Handle, items: int, group: int) -> float:
        """Waits for the launch, and returns the seconds that its event reports."""
        event, start, end = Handle(), c_uint64(), c_uint64()
        sizes = byref(c_size_t(items)), byref(c_size_t(group))
        self._call("clEnqueueNDRangeKernel", self._queue, kernel, 1, None, *sizes, 0, None, byref(event))
        self._call("clWaitForEvents", 1, byref(event))
        for field, value in ((COMMAND_START, start), (COMMAND_END, end)):
            self._call("clGetEventProfilingInfo", event, field, c_size_t(8), byref(value), None)
        self._call("clReleaseEvent", event)
        return (end.value - start.value) / 1e9

    def read(self, buffer: Handle, into: Floats) -> None:
        span = c_size_t(0), c_size_t(into.nbytes), c_void_p(into.ctypes.data)
        self._call("clEnqueueReadBuffer", self._queue, buffer, True, *span, 0, None, None)

    def _find(self, platform_name: str, device_name: str) -> tuple[int, int, Handle]:
        platforms = self._list("clGetPlatformIDs")
        # The Khronos loader cuts OCL_ICD_FILENAMES up in place, which child processes would inherit.
        os.environ.update(dict(os.environ))
        for platform_index, platform in enumerate(platforms):
            if self._text("clGetPlatformInfo", platform, PLATFORM_NAME) != platform_name:
                continue
            for index, device in enumerate(self._list("clGetDeviceIDs", platform, c_uint64(ALL_DEVICES))):
                if self._text("clGetDeviceInfo", device, DEVICE_NAME) == device_name:
                    return platform_index, index, device
        raise BenchError(f"the system's loader does not list {device_name}; set OCL_ICD_VENDORS to it")

    def _list(self, function: str, *arguments: object) -> list[Handle]:
        """Having nothing to list is an error to OpenCL, but not here."""
        handles, count = (Handle * MOST_LISTED)(), c_uint()
        self._library[function](*arguments, MOST_LISTED, handles, byref(count))
        return [Handle(handle) for handle in handles[: count.value]]

    def _text(self, function: str, handle: Handle, field: int) -> str:
        text = ctypes.create_string_buffer(1024)
        self._call(function, handle, field, c_size_t(len(text)), text, None)
        return text.value.decode().strip()

    def _call(self, function: str, *arguments: object) -> None:
        if status := self._library[function](*arguments):
            raise BenchError(f"{function} failed with {status}")

    def _create(self, function: str, *arguments: object) -> Handle:
        create, status = self._library[function], c_int()
        create.restype = Handle
        handle = Handle(create(*arguments, byref(status)))
        if status.value:
            raise BenchError(f"{function} failed with {status.value}")
        return handle

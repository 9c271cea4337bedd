import math
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyopencl as cl

SEED = 0

# Both sides of a choice are computed, and the one not taken may divide by zero.
np.seterr(all="ignore")


def columns(array: np.ndarray) -> list[np.ndarray]:
    """A view of each lane. A lane is one number of an element: a float4 has four."""
    names = array.dtype.names
    return [array[name] for name in names] if names else [array]


def new_output(dtype: np.dtype, length: int) -> np.ndarray:
    """Every byte is 0xcd, so that what the kernel leaves unwritten stands out."""
    return np.full(length * dtype.itemsize, 0xCD, np.uint8).view(dtype)


def set_lanes(array: np.ndarray, values: Any, lanes: Any = None) -> None:
    """Deals the values out over these lanes of each element, or over all of them."""
    every = columns(array)
    targets = every if lanes is None else [every[lane] for lane in lanes]
    values = np.broadcast_to(values, len(array) * len(targets))
    for at, target in enumerate(targets):
        share = values[at :: len(targets)]
        if target.dtype.kind != "f":
            share = share.astype(np.int64)
        elif target.dtype == np.float16:
            share = share.astype(np.float32)
        target[:] = share


def get_lanes(array: np.ndarray, lanes: Any, dtype: type) -> Any:
    """Lanes are counted straight through the array, and skip all padding."""
    table: np.ndarray = np.stack([lane.astype(dtype) for lane in columns(array)], 1)
    return table.ravel().take(lanes, mode="clip")


def get_int(array: np.ndarray, lanes: Any) -> Any:
    return get_lanes(array, lanes, np.int64)


def get_real(array: np.ndarray, lanes: Any) -> Any:
    return get_lanes(array, lanes, np.float64)


def sort_lanes(array: np.ndarray) -> None:
    array.view(columns(array)[0].dtype).sort()


def quotient(a: Any, b: Any) -> Any:
    """Rounds toward zero, as C does."""
    return (a - np.fmod(a, b)) // b


def wrap(x: Any, dtype: type) -> Any:
    return np.asarray(x).astype(np.int64).astype(dtype).astype(np.int64)


def popcount(x: Any) -> Any:
    return sum((x >> bit) & 1 for bit in range(63))


def round_away(x: Any) -> Any:
    """Rounds halves away from zero, as C does."""
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.sign(x), whole)


def round_to_half(x: Any) -> Any:
    return np.asarray(x).astype(np.float32).astype(np.float16).astype(np.float64)


def erf(x: Any) -> Any:
    return np.vectorize(math.erf)(x)


def erfc(x: Any) -> Any:
    return np.vectorize(math.erfc)(x)


def mix64(x: np.ndarray) -> np.ndarray:
    x = (x ^ (x >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> 27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray(x ^ (x >> 31))


def stream(name: str) -> np.ndarray:
    """Random value n is a hash of the seed, the name of its buffer, and n."""
    state = mix64(np.array([SEED ^ 0x636C706C6179], np.uint64))
    for byte in name.encode():
        state = mix64(state + np.uint64(byte))
    return state


def random_word(state: np.ndarray, n: np.ndarray, plane: int) -> np.ndarray:
    key = mix64(state ^ mix64((n >> 32 << 2 | plane).astype(np.uint64)))
    x = (n.astype(np.uint32) + key.astype(np.uint32)) * np.uint32(0x9E3779B1)
    x = (x ^ (x >> 15) ^ (key >> 32).astype(np.uint32)) * np.uint32(0x85EBCA6B)
    x = (x ^ (x >> 13)) * np.uint32(0xC2B2AE35)
    return np.asarray(x ^ (x >> 16), np.uint64)


def random_float(state: np.ndarray, n: np.ndarray, low: float, high: float, top: float) -> Any:
    """`top` is the largest value below `high` that the buffer's type holds."""
    bits = random_word(state, n, 0) >> 8
    return np.minimum(low + bits * ((high - low) / 2**24), top)


def random_double(state: np.ndarray, n: np.ndarray, low: float, high: float, top: float) -> Any:
    """`top` is the largest double below `high`."""
    bits = (random_word(state, n, 0) << 32 | random_word(state, n, 1)) >> 11
    return np.minimum(low + bits * ((high - low) / 2**53), top)


def random_int(state: np.ndarray, n: np.ndarray, first: int, last: int) -> Any:
    """The top half of a 128-bit product, worked out from 32-bit pieces."""
    span = (last - first) % 2**64 + 1
    span_high, span_low = np.uint64(span >> 32), np.uint64(span & 0xFFFFFFFF)
    high, low = random_word(state, n, 0), random_word(state, n, 1)
    middle = high * span_low + (low * span_low >> 32)
    carry = (low * span_high + (middle & np.uint64(0xFFFFFFFF))) >> 32
    offset = high * span_high + (middle >> 32) + carry
    return (offset + np.uint64(first % 2**64)).astype(np.int64)


def random_normal(state: np.ndarray, n: np.ndarray, mean: float, deviation: float) -> Any:
    a, b = ((random_word(state, n, plane) + 0.5) / 2**32 for plane in (0, 1))
    return mean + deviation * np.sqrt(-2 * np.log(a)) * np.cos(math.tau * b)


def shuffled(state: np.ndarray, n: np.ndarray, length: int) -> Any:
    """A Feistel network, walked until each value lands below `length`."""
    half = ((max(length, 16) - 1).bit_length() + 1) // 2
    mask = np.uint64((1 << half) - 1)
    values, is_open = n.astype(np.uint64), np.ones(len(n), bool)
    while is_open.any():
        left: np.ndarray = values[is_open] >> half
        right: np.ndarray = values[is_open] & mask
        for turn in range(6):
            left, right = right, left ^ (mix64(state ^ (right << 3) ^ turn) & mask)
        values[is_open] = left << half | right
        is_open = values >= length
    return values.astype(np.int64)


def find_device(platform_name: str, device_name: str) -> cl.Device:
    """The device of these names, or else the first one."""
    devices = []
    try:
        for platform in cl.get_platforms():
            devices += platform.get_devices()
    except cl.Error as error:
        print(f"note: {error}", file=sys.stderr)
    if not devices:
        sys.exit("error: there is no OpenCL device")
    for device in devices:
        if platform_name in device.platform.name and device_name in device.name:
            return device
    note = f"note: {device_name} is not here, so the first device is used"
    print(note, file=sys.stderr)
    return devices[0]


@dataclass
class Session:
    context: cl.Context
    queue: cl.CommandQueue
    program: cl.Program
    device_queue: Any = None
    nanoseconds: int = 0


def open_session(title: str, device: cl.Device, source: str, options: str) -> Session:
    print(f"{title} on {device.name}", flush=True)
    context = cl.Context([device])
    profiling = cl.command_queue_properties.PROFILING_ENABLE
    queue = cl.CommandQueue(context, properties=profiling)
    return Session(context, queue, cl.Program(context, source).build(options))


def add_device_queue(session: Session) -> None:
    flags = cl.command_queue_properties
    wanted = flags.OUT_OF_ORDER_EXEC_MODE_ENABLE | flags.ON_DEVICE
    session.device_queue = cl.CommandQueue(session.context, properties=wanted | flags.ON_DEVICE_DEFAULT)


def new_buffer(session: Session, array: np.ndarray) -> cl.Buffer:
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    return cl.Buffer(session.context, flags, hostbuf=array.view(np.uint8))


def new_image(
    session: Session, array: np.ndarray, order: int, channel: int, sides: tuple[int, ...]
) -> cl.Image:
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    create = getattr(cl, "create_image", cl.Image)
    image_format, data = cl.ImageFormat(order, channel), array.view(np.uint8)
    return create(session.context, flags, image_format, sides, hostbuf=data)


def read_buffer(session: Session, buffer: cl.Buffer, array: np.ndarray) -> None:
    cl.enqueue_copy(session.queue, array.view(np.uint8), buffer)


def read_image(session: Session, image: cl.Image, array: np.ndarray, sides: tuple[int, ...]) -> None:
    data, origin = array.view(np.uint8), (0,) * len(sides)
    cl.enqueue_copy(session.queue, data, image, origin=origin, region=sides)


def peek(session: Session, buffer: cl.Buffer, array: np.ndarray, lane: Any) -> Any:
    """Waits for the device, and reads one lane. Both sides of a choice are read, so the index is clipped."""
    element = np.empty(1, array.dtype)
    index, lane = divmod(int(lane), len(columns(element)))
    offset = min(max(index, 0), len(array) - 1) * array.itemsize
    cl.enqueue_copy(session.queue, element.view(np.uint8), buffer, src_offset=offset)
    return columns(element)[lane][0]


def peek_int(session: Session, buffer: cl.Buffer, array: np.ndarray, lane: Any) -> Any:
    return np.int64(peek(session, buffer, array, lane))


def peek_real(session: Session, buffer: cl.Buffer, array: np.ndarray, lane: Any) -> Any:
    return np.float64(peek(session, buffer, array, lane))


def total_int(session: Session, buffer: cl.Buffer, array: np.ndarray, kind: str) -> Any:
    read_buffer(session, buffer, array)
    return getattr(np, kind)(np.array(columns(array), np.int64))


def total_real(session: Session, buffer: cl.Buffer, array: np.ndarray, kind: str) -> Any:
    read_buffer(session, buffer, array)
    return getattr(np, kind)(np.array(columns(array), np.float64))


def pointer_into(session: Session, buffer: cl.Buffer, offset: Any) -> cl.Buffer:
    """A sub-buffer must be aligned. On a CPU, a second buffer over the same memory need not be."""
    device, offset, size = session.queue.device, int(offset), buffer.size - int(offset)
    if offset * 8 % device.mem_base_addr_align == 0 or not device.type & cl.device_type.CPU:
        return buffer.get_sub_region(offset, size)
    access = cl.map_flags.READ | cl.map_flags.WRITE
    mapped, _ = cl.enqueue_map_buffer(session.queue, buffer, access, offset, (size,), np.uint8)
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.USE_HOST_PTR
    pointer = cl.Buffer(session.context, flags, hostbuf=mapped)
    mapped.base.release(session.queue)
    return pointer


def finish(session: Session, event: cl.Event) -> None:
    """Waits for a command to end, and adds its event time to the session's."""
    session.queue.finish()
    session.nanoseconds += event.profile.end - event.profile.start


def fill_buffer(session: Session, buffer: cl.Buffer, element: Any) -> None:
    """A driver repeats only an element whose size is a small power of two."""
    pattern = np.frombuffer(bytes(memoryview(element)), np.uint8)
    if len(pattern) in [1 << power for power in range(8)]:
        event = cl.enqueue_fill_buffer(session.queue, buffer, pattern, 0, buffer.size)
    else:
        event = cl.enqueue_copy(session.queue, buffer, np.tile(pattern, buffer.size // len(pattern)))
    finish(session, event)


def copy_buffer(session: Session, source: cl.Buffer, target: cl.Buffer) -> None:
    finish(session, cl.enqueue_copy(session.queue, target, source, byte_count=source.size))


def launch(
    session: Session,
    name: str,
    args: list[Any],
    global_size: tuple[int, ...],
    local_size: Any = None,
    offset: Any = None,
) -> None:
    """Runs a kernel to its end, unless its range is empty."""
    if 0 in global_size:
        return
    # PoCL renames a kernel that is called like a built-in function.
    names = session.program.get_info(cl.program_info.KERNEL_NAMES).split(";")
    kernel = cl.Kernel(session.program, name if name in names else f"_cl_{name}")
    for at, arg in enumerate(args):
        kernel.set_arg(at, arg)
    finish(session, cl.enqueue_nd_range_kernel(session.queue, kernel, global_size, local_size, offset))


def print_time(session: Session) -> None:
    print(f"  event time: {session.nanoseconds / 1e3:.3f} us")


def print_array(name: str, array: np.ndarray, shown: int) -> None:
    lanes = columns(array[:shown])
    lanes = [x.astype(np.float32) if x.dtype == np.float16 else x for x in lanes]
    elements = [", ".join(map(str, element)) for element in zip(*lanes, strict=True)]
    if len(lanes) > 1:
        elements = [f"({element})" for element in elements]
    print(f"  {name} =", *elements, *["..."] * (shown < len(array)), flush=True)

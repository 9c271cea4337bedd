"""Why one variant of a sample can be slower than another on a GPU.

The table is model-labelled: a language model wrote it from the kernels' sources, before it had
seen their profiles or clplay's explanations. The entry for `shuffled` was corrected from its PTX.
Those for `divergence` and `occupancy` came later, from a model that had seen their profiles.
"""

from enum import Enum


class Cause(Enum):
    UNCOALESCED = "uncoalesced access"
    GLOBAL_TRAFFIC = "more global traffic"
    BANKS = "bank conflicts"
    LOCAL_TRAFFIC = "more local traffic"
    CONSTANT = "scattered constant reads"
    PRIVATE = "an indexed private array"
    IMAGES = "more image reads"
    ATOMICS = "atomics"
    BARRIERS = "barriers"
    DIVERGENCE = "divergence"
    WORK = "more instructions"
    IDLE_UNITS = "too little to fill the GPU"


# What weighs on each variant, and how much beside the others of its sample. A name without
# brackets stands for its whole sweep.
BURDENS: dict[str, dict[str, dict[Cause, int]]] = {
    "accuracy": {"standard": {Cause.WORK: 1}},
    "copy": {
        "strided": {Cause.UNCOALESCED: 1, Cause.GLOBAL_TRAFFIC: 2},
        "chunked": {Cause.UNCOALESCED: 1, Cause.GLOBAL_TRAFFIC: 2},
        # Four times the requests of `wide`.
        "coalesced": {Cause.GLOBAL_TRAFFIC: 1},
    },
    "divergence": {
        "mixed": {Cause.DIVERGENCE: 1, Cause.WORK: 1},
        "padded": {Cause.WORK: 2},
        "grouped": {Cause.UNCOALESCED: 1, Cause.GLOBAL_TRAFFIC: 1},
    },
    "functions": {"by_switch": {Cause.WORK: 1}},
    "heat": {"by_flows": {Cause.WORK: 1, Cause.DIVERGENCE: 1}},
    "histogram": {"in_global": {Cause.ATOMICS: 1}},
    "image_filter": {"nine_reads": {Cause.IMAGES: 1}},
    "mandelbrot": {"plain": {Cause.WORK: 1}},
    "matmul": {
        "naive": {Cause.GLOBAL_TRAFFIC: 2},
        "tiled": {Cause.GLOBAL_TRAFFIC: 1, Cause.LOCAL_TRAFFIC: 1},
    },
    "occupancy": {
        "small_groups": {Cause.IDLE_UNITS: 1},
        # Four times the warps, each with 8 lanes at work.
        "tiny_groups": {Cause.IDLE_UNITS: 2, Cause.DIVERGENCE: 1, Cause.GLOBAL_TRAFFIC: 1, Cause.WORK: 1},
        "greedy": {Cause.IDLE_UNITS: 2},
    },
    "reduction": {
        "atomic": {Cause.ATOMICS: 2},
        "tree": {Cause.ATOMICS: 1, Cause.BARRIERS: 1, Cause.LOCAL_TRAFFIC: 1, Cause.WORK: 1},
    },
    "scan": {"by_hand": {Cause.BARRIERS: 1, Cause.LOCAL_TRAFFIC: 1}},
    "set_lookup": {
        "linear": {Cause.GLOBAL_TRAFFIC: 2, Cause.WORK: 2},
        "binary": {Cause.GLOBAL_TRAFFIC: 1, Cause.WORK: 1},
    },
    "transpose": {
        "naive": {Cause.UNCOALESCED: 1, Cause.GLOBAL_TRAFFIC: 1},
        "tiled[PAD=0]": {Cause.BANKS: 1},
    },
    "vec_access": {
        "if_chain": {Cause.WORK: 2, Cause.DIVERGENCE: 1},
        "union_array": {Cause.PRIVATE: 1},
        "pointer_cast": {Cause.PRIVATE: 1},
        "vstore_array": {Cause.PRIVATE: 1},
        "global_ptr": {Cause.UNCOALESCED: 1, Cause.GLOBAL_TRAFFIC: 1},
        "mask_sum": {Cause.CONSTANT: 1, Cause.WORK: 2},
        # In NVIDIA's PTX, one is a tree of selects, and the other stores the vector for each lookup.
        "shuffled": {Cause.WORK: 1},
        "subscript": {Cause.PRIVATE: 2, Cause.WORK: 1},
    },
}

# At the sample's own size, these have too few warps for a large GPU.
TOO_SMALL = {
    "copy": ["chunked"],
    "histogram": ["in_local"],
    "matmul": ["blocked", "pipelined"],
    "reduction": ["batched"],
    "transpose": ["tiled"],
}


def burdens(sample: str, variant: str, is_enlarged: bool) -> dict[Cause, int]:
    kernel, table = variant.partition("[")[0], BURDENS.get(sample, {})
    found = table.get(variant) or table.get(kernel, {})
    return {Cause.IDLE_UNITS: int(not is_enlarged and kernel in TOO_SMALL.get(sample, []))} | found


def causes(sample: str, slower: str, faster: str, is_enlarged: bool) -> set[Cause]:
    heavy, light = burdens(sample, slower, is_enlarged), burdens(sample, faster, is_enlarged)
    return {cause for cause, weight in heavy.items() if weight > light.get(cause, 0)}

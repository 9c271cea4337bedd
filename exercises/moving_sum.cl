// Tiles: read each input once, and use it sixteen times.
//
// Each output is the sum of SPAN inputs in a row, so neighbours fetch
// nearly the same values from global memory. Let the group copy all that it
// needs into a local array first, a tile, and add up from there. The tile
// is longer than the group: the extra part at its end is called the halo.
// Spare work-items help to fill the tile, but must not read it.

//@ let n = 500
//@ vary n = 513 to 999 by 2
//@ define WG = 64
//@ define SPAN = 16
//@ global round_up(n, WG)
//@ local WG
//@ arg in[n + SPAN - 1] = random(0, 100)
//@ arg out[n]
//@ expect out = sum(k, SPAN, in[i + k])
//@ require global_load_sectors <= n / 3

kernel void moving_sum(global const int *in, global int *out,
                       int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    int sum = 0;
    for (int k = 0; k < SPAN; k++) sum += in[i + k];
    out[i] = sum;
}

//@ hint "A group needs WG + SPAN - 1 inputs. Declare `local int tile[WG + SPAN - 1]`, fill it, wait at a barrier, and add up tile[me + k]."
//@ hint "With me = get_local_id(0), everyone copies in[i] to tile[me]. The first SPAN - 1 also copy in[i + WG] to tile[me + WG]."
//@ hint "`in` has n + SPAN - 1 elements, so guard both loads by that and not by n. Return only after the barrier."

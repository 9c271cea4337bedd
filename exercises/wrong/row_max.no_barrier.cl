// Race: nothing makes a round wait for the one before.

kernel void row_max(global const int *in, global int *largest) {
    local int best[WG];
    size_t me = get_local_id(0), row = get_global_id(1);
    best[me] = in[row * WG + me];

    for (size_t active = WG / 2; active > 0; active /= 2)
        if (me < active) best[me] = max(best[me], best[me + active]);

    if (me == 0) largest[row] = best[0];
}

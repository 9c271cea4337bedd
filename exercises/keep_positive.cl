// Compaction: keep the positive values, with no gaps.
//
// Copy the positive values to the front of `out`, in any order, and leave
// their number in count[0]. A work-item cannot tell from its id where its
// value goes, since that depends on the others. It needs a place that no
// other gets. An atomic returns the value that it found, which will help.

//@ let n = 512
//@ vary n = 576 to 1280 by 64
//@ global n
//@ local 64
//@ arg in[n] = random(-10, 20)
//@ arg out[n] = zeros
//@ arg count[1] = zeros
//@ expect count = sum(k, n, in[k] > 0)
//@ unordered out
//@ expect out = max(in[i], 0)
//@ expect sum(k, count[0], out[k]) = sum(k, n, max(in[k], 0))  // in front

kernel void keep_positive(global const int *in, global int *out,
                          global uint *count) {
    int value = in[get_global_id(0)];
    if (value > 0) {
        uint place = 0;     // Your code: claim a free place.
        out[place] = value;
    }
}

//@ hint "Think of a machine that hands out numbered tickets. count[0] is the number on the next one."
//@ hint "Taking a ticket and moving the counter on must be one step. Use what atomic_inc(count) returns, and do not read count[0] yourself."

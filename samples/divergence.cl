// Divergence: the same jobs, handed out in three ways.
//
// A GPU runs the 32 work-items of a warp in step. A warp takes every arm of
// an `if` that any of them needs, and stays in a loop until the last is
// done. Here most jobs are short and a few are long. Press 0, and watch the
// lanes column: it tells how many of the 32 are at work on a line.

//@ let n = 8K                   // a multiple of 64, up to 60K
//@ let longest = 64
//@ let rarity = 16              // one job in this many is long
//@ global n
//@ local 64
//@ arg dice[n] = random(0, rarity)
//@ arg steps[n] = dice[i] < 1 ? longest : 2
//@ arg by_length[n] = sorted(int(steps[i]) * n + i)
//@ arg order[n] = by_length[i] % n
//@ arg out[n]
//@ expect out = sum(k, steps[i], (i + k) * (i + k) % 1009)

uint term(uint job, uint k) { return (job + k) * (job + k) % 1009; }

// Nearly every warp has a long job, and waits for it.
kernel void mixed(global const uint *steps, global uint *out) {
    uint job = get_global_id(0), count = steps[job], sum = 0;
    for (uint k = 0; k < count; k++)
        sum += term(job, k);
    out[job] = sum;
}

// No lane ever waits, but only because it does work that is thrown away.
kernel void padded(global const uint *steps, global uint *out,
                   uint longest) {
    uint job = get_global_id(0), count = steps[job], sum = 0;
    for (uint k = 0; k < longest; k++)
        sum += (k < count) * term(job, k);
    out[job] = sum;
}

// `order` lists the short jobs first, so a warp's jobs are all alike. The
// price is scattered access, and a sort that is not timed here.
kernel void grouped(global const uint *order, global const uint *steps,
                    global uint *out) {
    uint job = order[get_global_id(0)], count = steps[job], sum = 0;
    for (uint k = 0; k < count; k++)
        sum += term(job, k);
    out[job] = sum;
}

// Things to try
// - `let rarity = 1`, and then 1000. When does `grouped` gain the most?
// - `clplay profile divergence.cl --model amd`: warps of 64 wait more.
// - On a GPU, `let n = 60K` and `let longest = 1K`.

// Eight ways to read lane i of a vector when i is known only at run time.
//
// OpenCL C names lanes with constants: v.s0 ... v.sf. A vector lives in
// registers, and few processors can index those. So each way below either
// puts the vector in memory, or looks at every lane and keeps one.
//
// Each lookup gives the index of the next. Without that chain, loading
// the vector would hide the lookup, and all eight would tie.

//@ let n = 2K
//@ let hops = 128
//@ global n
//@ arg in[n] = random(0, 1000)
//@ arg out[n]
//@ compare

// The same walk for every kernel. LOOKUP reads lane i of v.
#define WALK(LOOKUP)                          \
    int sum = 0;                              \
    for (int hop = 0; hop < hops; hop++) {    \
        uint i = (sum + hop) & 15;            \
        sum += LOOKUP;                        \
    }                                         \
    out[get_global_id(0)] = sum

// Portable. Up to 15 comparisons: branches that a CPU mispredicts and that
// split a GPU's work-items, unless the compiler turns them into selects.
int pick(int16 v, uint i) {
    return i == 0  ? v.s0 : i == 1  ? v.s1 : i == 2  ? v.s2
         : i == 3  ? v.s3 : i == 4  ? v.s4 : i == 5  ? v.s5
         : i == 6  ? v.s6 : i == 7  ? v.s7 : i == 8  ? v.s8
         : i == 9  ? v.s9 : i == 10 ? v.sa : i == 11 ? v.sb
         : i == 12 ? v.sc : i == 13 ? v.sd : i == 14 ? v.se : v.sf;
}

kernel void if_chain(global const int16 *in, global int *out, int hops) {
    int16 v = in[get_global_id(0)];
    WALK(pick(v, i));
}

// Portable: OpenCL C lets you read a union through another member. The
// array needs an address: the stack on a CPU, slower scratch on a GPU.
kernel void union_array(global const int16 *in, global int *out, int hops) {
    union { int16 whole; int lanes[16]; } v = { in[get_global_id(0)] };
    WALK(v.lanes[i]);
}

// Usually the same code as the union. It bends C's aliasing rules, so no
// compiler is bound to get it right.
kernel void pointer_cast(global const int16 *in, global int *out, int hops) {
    int16 v = in[get_global_id(0)];
    WALK(((int *)&v)[i]);
}

// Portable, and the plainest way to say "put it in an array".
kernel void vstore_array(global const int16 *in, global int *out, int hops) {
    int lanes[16];
    vstore16(in[get_global_id(0)], 0, lanes);
    WALK(lanes[i]);
}

// No copy at all: the vector is in memory already, and the cache serves
// each lookup. Only for vectors that you have not changed since loading.
// Its walk is written out, so that a slip in WALK shows as a difference.
kernel void global_ptr(global const int16 *in, global int *out, int hops) {
    global const int *lanes = (global const int *)&in[get_global_id(0)];
    int sum = 0;
    for (int hop = 0; hop < hops; hop++) sum += lanes[(sum + hop) & 15];
    out[get_global_id(0)] = sum;
}

// Portable and free of branches: clear 15 lanes, then add up all 16. But
// a GPU serves different constant addresses one after another.
constant int masks[16][16] = {
    {[0]  = -1}, {[1]  = -1}, {[2]  = -1}, {[3]  = -1},
    {[4]  = -1}, {[5]  = -1}, {[6]  = -1}, {[7]  = -1},
    {[8]  = -1}, {[9]  = -1}, {[10] = -1}, {[11] = -1},
    {[12] = -1}, {[13] = -1}, {[14] = -1}, {[15] = -1},
};

int add_lanes(int16 v) {
    int8 eight = v.lo + v.hi;
    int4 four = eight.lo + eight.hi;
    return four.x + four.y + four.z + four.w;
}

kernel void mask_sum(global const int16 *in, global int *out, int hops) {
    int16 v = in[get_global_id(0)];
    WALK(add_lanes(v & vload16(0, masks[i])));
}

// Portable: the built-in made for run-time indices. It may be a single
// instruction, or a library routine that copies the vector on each call.
kernel void shuffled(global const int16 *in, global int *out, int hops) {
    int16 v = in[get_global_id(0)];
    WALK(shuffle(v, (uint2)(i)).x);
}

// Not in the standard, but compilers built on Clang take it, and choose
// one of the ways above for you.
#ifdef __clang__
kernel void subscript(global const int16 *in, global int *out, int hops) {
    int16 v = in[get_global_id(0)];
    WALK(v[i]);
}
#endif

// Things to try
// - Press d for another device. Does the same way win? A GPU needs more
//   work to fill it: press : and type `let n = 1M`.
// - `let hops = 1`: now memory sets the time, and the gaps close.
// - Make the index `hop & 15`, in WALK and in `global_ptr`, so that all
//   work-items agree on it.
// - Change one lane in `pick`, save, and press n to find the difference.

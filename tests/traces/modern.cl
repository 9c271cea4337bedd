// As constructs.cl, for what came with OpenCL C 2.0.

//@ options -cl-std=CL2.0
//@ global 64
//@ local 64
//@ arg in[64] = iota
//@ arg out[64]

global float table[64];
atomic_int tickets;

float first(const float *any) {
    return any[0];                              //= global_load_requests 4, global_load_sectors 16, local_load_requests 2
}

kernel void generic_pointers(global const float *in, global float *out) {
    local float shared[64];
    int i = get_global_id(0);
    float own = i;
    shared[i] = table[i] += 1;                  //= local_store_requests 2, global_store_sectors 8
    atomic_fetch_add(&tickets, 1);              //= global_atomics 64, global_atomic_collisions 62
    work_group_barrier(CLK_LOCAL_MEM_FENCE);    //= barriers 2
    float (^twice)(float) = ^(float x) { return 2 * first(&x); };
    out[i] = first(in + i) + first(table + i) + first(shared + i) + first(&own) + twice(own);
}

// Race: the plain store may undo the votes that others have added since.

kernel void votes(global const int *vote, global int *count,
                  int n) {
    int i = get_global_id(0);
    if (i < n) count[vote[i]] = atomic_inc(&count[vote[i]]) + 1;
}

kernel void walk(global const int *head, global const int *next, global const float *mass, global float *total) {
    float sum = 0;
    for (int p = head[get_global_id(0)]; p != -1; p = next[p]) sum += mass[p];
    total[get_global_id(0)] = sum;
}

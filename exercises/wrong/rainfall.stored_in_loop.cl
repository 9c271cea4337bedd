// Over budget: the sum is in a register, but is still stored every day.

kernel void rainfall(global const float *rain, global float *total,
                     int n, int days) {
    int i = get_global_id(0);
    if (i >= n) return;
    float sum = 0;
    for (int day = 0; day < days; day++) {
        sum += rain[day * n + i];
        total[i] = sum;
    }
}

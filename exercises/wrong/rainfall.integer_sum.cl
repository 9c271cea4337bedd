// Mismatch: an int drops the fraction of each day's rain.

kernel void rainfall(global const float *rain, global float *total,
                     int n, int days) {
    int i = get_global_id(0);
    if (i >= n) return;
    int sum = 0;
    for (int day = 0; day < days; day++) sum += rain[day * n + i];
    total[i] = sum;
}

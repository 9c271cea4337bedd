// Mismatch: the spin is added to the mass.

kernel void drift(global float4 *body, global const float4 *motion,
                  float seconds, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    body[i] += motion[i] * seconds;
}

// Mismatch: the new vector has no mass.

kernel void drift(global float4 *body, global const float4 *motion,
                  float seconds, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    body[i] = (float4)(body[i].xyz + motion[i].xyz * seconds, 0);
}

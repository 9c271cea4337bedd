kernel void step(global float4 *pos, global float4 *vel, int numBodies, float deltaTime, float epsSqr, local float4 *tile, global float4 *newPos) {
    uint me = get_local_id(0), i = get_global_id(0), size = get_local_size(0);
    float4 pull = 0;
    for (int t = 0; t < numBodies / size; t++) {
        tile[me] = pos[t * size + me];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < size; j++) {
            float4 r = tile[j] - pos[i];
            pull += r * tile[j].w * pown(rsqrt(dot(r.xyz, r.xyz) + epsSqr), 3);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    newPos[i] = pos[i] + (vel[i] + pull * deltaTime) * deltaTime;
}

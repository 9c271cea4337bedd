// .xyz is a float3 on both sides, so the mass in w stays as it is. Packing
// four floats together also suits a GPU, which loads 16 bytes in one go.

//@ let n = 100
//@ let seconds = 3
//@ vary n = 130 to 500
//@ vary seconds = 4 to 20
//@ global round_up(n, 64)
//@ local 64
//@ arg body[n] = random(1, 100)
//@ arg motion[n] = random(-5, 5)
//@ expect body = body[i] + (lane < 3 ? motion[i] * seconds : 0)

kernel void drift(global float4 *body, global const float4 *motion,
                  float seconds, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    body[i].xyz += motion[i].xyz * seconds;
}

// Vectors: move particles, and keep their masses.
//
// A float4 holds four floats, its lanes, named x, y, z and w. Arithmetic
// works on all at once, and `v.xy` or `v.zyx` picks some, to read or to
// assign. `body` has a position in xyz and a mass in w; `motion` has a
// velocity in xyz and a spin in w. Move each body as far as it gets in
// `seconds`.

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
    // Your code: one line is enough.
}

//@ hint "The distance is velocity times seconds. A vector times a float multiplies each of its parts."
//@ hint "Adding all of motion[i] would add the spin to the mass. Use .xyz on both sides of a +=."

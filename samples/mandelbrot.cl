// The Mandelbrot set: how many steps of z = z * z + c before z escapes?
//
// There is no input, so arithmetic alone sets the time. The work is also
// uneven: work-items that run together all wait for their slowest.

//@ let w = 192
//@ let h = 128
//@ let limit = 64
//@ let zoom = 0                 // each step halves the view
//@ let centre_x = -0.75
//@ let centre_y = 0.0
//@ global w, h
//@ arg steps[h, w]
//@ view steps heatmap
//@ compare

// The picture's edge is chaotic: one rounding can change a count. Forbid
// fused multiply-adds, so that both kernels round alike.
#pragma OPENCL FP_CONTRACT OFF

// The definition. It shares no code with the kernel that it checks.
kernel void plain(global int *steps, int w, int h, int limit, int zoom,
                  float centre_x, float centre_y) {
    int col = get_global_id(0), row = get_global_id(1), step = 0;
    float pitch = ldexp(3.0f / w, -zoom), x = 0, y = 0;
    for (; step < limit && x * x + y * y <= 4; step++) {
        float next_x = x * x - y * y + (centre_x + (col - w / 2.0f) * pitch);
        y = 2 * x * y + (centre_y + (row - h / 2.0f) * pitch);
        x = next_x;
    }
    steps[row * w + col] = step;
}

float2 point(int zoom, float2 centre) {
    float2 size = (float2)(get_global_size(0), get_global_size(1));
    float2 pixel = (float2)(get_global_id(0), get_global_id(1));
    return centre + (pixel - size / 2) * ldexp(3 / size.x, -zoom);
}

int escape(float2 c, int limit) {
    float2 z = 0;
    int step = 0;
    for (; step < limit && z.x * z.x + z.y * z.y <= 4; step++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    return step;
}

// Points inside cost the most. Two discs are known to lie inside, and the
// fastest work is the work that you skip.
kernel void shortcut(global int *steps, int w, int limit, int zoom,
                     float centre_x, float centre_y) {
    float2 c = point(zoom, (float2)(centre_x, centre_y));
    bool inside = distance(c, (float2)(-0.25f, 0)) < 0.49f
               || distance(c, (float2)(-1, 0)) < 0.24f;
    steps[get_global_id(1) * w + get_global_id(0)] =
        inside ? limit : escape(c, limit);
}

// Things to try
// - `let centre_x = -0.7436` and `let centre_y = 0.1318`. Then pick `zoom`
//   with k and step it with > and <. Raise `limit` as you go.
// - Zoom on until the picture turns to blocks: a float has run out.
// - Press L. Do square groups beat long ones?

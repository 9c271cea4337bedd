// Heat spreading over a plate: a stencil, repeated in time.
//
// Each cell moves toward its four neighbours. A step needs all of the step
// before, and work-groups cannot wait for each other. So each step is its
// own launch, from one buffer into another, and then the two swap.

//@ let n = 64
//@ let steps = 40
//@ let rate = 0.2
//@ global n, n
//@ arg now[n, n] = row / 8 % 3 == 1 && col / 8 % 3 == 1 ? 100 : 0
//@ arg next[n, n]
//@ scratch next
//@ view now heatmap
//@ compare

//@ variant diffuse
//@ repeat steps
//@   run spread
//@   swap now, next
//@ end

kernel void spread(global const float *now, global float *next,
                   int n, float rate) {
    int x = get_global_id(0), y = get_global_id(1);
    // Beyond the edge a cell sees itself, so the plate is insulated.
    float around = now[y * n + max(x - 1, 0)]
                 + now[y * n + min(x + 1, n - 1)]
                 + now[max(y - 1, 0) * n + x]
                 + now[min(y + 1, n - 1) * n + x];
    float here = now[y * n + x];
    next[y * n + x] = here + rate * (around - 4 * here);
}

// A second opinion on every cell: heat flows in from each neighbour, in
// proportion to the difference.
//@ variant by_flows
//@ repeat steps
//@   run flow
//@   swap now, next
//@ end

kernel void flow(global const float *now, global float *next,
                 int n, float rate) {
    int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
    float gain = 0;
    if (x > 0) gain += now[i - 1] - now[i];
    if (x < n - 1) gain += now[i + 1] - now[i];
    if (y > 0) gain += now[i - n] - now[i];
    if (y < n - 1) gain += now[i + n] - now[i];
    next[i] = now[i] + rate * gain;
}

// Things to try
// - Press space to watch the heat flow, and ( or ) to go round by round.
// - `let rate = 0.3`. Above 0.25 the method is unstable.
// - `expect sum(now) = sum(now)`, after and before: no heat is lost. Then
//   let the edges leak, by taking 0 for a neighbour outside.

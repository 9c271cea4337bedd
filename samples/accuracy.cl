// What speed costs in accuracy: sine, three ways.
//
// An ULP is the gap between one float and the next. OpenCL promises sin
// within 4 ULP. For native_sin it promises nothing, and under
// -cl-fast-relaxed-math only an absolute error of 2^-11 from -pi to pi.
//
// `exact` is worked out on the host in double precision, and `ulps` shows
// how many floats away from it each result is.

//@ let n = 64K
//@ global n
//@ arg x[n] = 0.01 + 3.1 * i / n
//@ arg exact[n] = sin(x[i])
//@ arg y[n]
//@ arg ulps[n]
//@ expect y = sin(x[i])
//@ view ulps plot

// No `ulps` may be miscounted. `bits` is as_int, in arithmetic.
//@ let power(v) = max(floor(log2(abs(v))), -126)
//@ let bits(v) = (power(v) + 126 + abs(v) / exp2(power(v))) * 8M - (v < 0) * 2G
//@ expect sum(k, n, ulps[k] != abs(bits(y[k]) - bits(exact[k]))) = 0

//@ variant standard
//@ define SINE = sin
//@ tolerance 4 ulp

//@ variant native
//@ define SINE = native_sin
//@ tolerance 1e-3 abs

//@ variant relaxed
//@ define SINE = sin
//@ options -cl-fast-relaxed-math
//@ tolerance 5e-4 abs

kernel void sine(global const float *x, global const float *exact,
                 global float *y, global uint *ulps) {
    size_t i = get_global_id(0);
    y[i] = SINE(x[i]);
    // Neighbouring floats of one sign have neighbouring bit patterns.
    ulps[i] = abs_diff(as_int(y[i]), as_int(exact[i]));
}

// Things to try
// - Select each variant and look at `ulps`. Why is the error worst where
//   the sine is near zero? (Some CPU runtimes have one sine for all.)
// - `tolerance 1 ulp`. Who still passes?
// - `arg x[n] = 1000.0 * i`: large angles are where shortcuts fail.

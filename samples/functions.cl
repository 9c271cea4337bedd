// Passing a function, in a language without function pointers.
//
// Each kernel folds an operation over some values. The operation is chosen
// by a macro, by a build option, or by an argument at run time.

//@ let n = 16K
//@ let count = 32
//@ global n
//@ arg in[count, n] = random(0, 1000)
//@ arg out[n]
//@ expect out = sum(k, count, in[k, i])

int add(int a, int b) { return a + b; }
int add_square(int a, int b) { return a + b * b; }

// 1. A macro takes the function's name, as a C++ template would. The call
// is inlined, and one program can hold as many copies as you like.
#define FOLD(F)                                           \
    size_t i = get_global_id(0);                          \
    int result = 0;                                       \
    for (int k = 0; k < count; k++)                       \
        result = F(result, in[k * n + i]);                \
    out[i] = result

kernel void by_macro(global const int *in, global int *out,
                     int n, int count) {
    FOLD(add);
}

// 2. The host names the function when it builds: -D OP=add. As fast, and
// the source need not know the choices, but each one costs a build.
//@ kernel by_define
//@ define OP in add, add_square
//@ expect out = sum(k, count, in[k, i] * (OP == add ? 1 : in[k, i]))
kernel void by_define(global const int *in, global int *out,
                      int n, int count) {
    FOLD(OP);
}

// 3. A number selects it at run time: one build serves all. The branch is
// cheap while every work-item takes the same side.
int apply(int op, int a, int b) {
    switch (op) {
    case 0: return add(a, b);
    default: return add_square(a, b);
    }
}
#define CHOSEN(a, b) apply(op, a, b)

//@ kernel by_switch
//@ let op in 0, 1
//@ expect out = sum(k, count, in[k, i] * (op == 0 ? 1 : in[k, i]))
kernel void by_switch(global const int *in, global int *out,
                      int n, int count, int op) {
    FOLD(CHOSEN);
}

// Things to try
// - Add `add_cube` to the sweep and to the switch, and to their `expect`.
// - Is the switch slower at all? Compilers often move it out of the loop:
//   `clplay run functions.cl --code out` saves what they made.

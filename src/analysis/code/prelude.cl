// Goes before the source for --target, and supplies the common built-ins that libclc's do not serve.
// Every name is reserved or a built-in's, since the user's -D macros apply here too.

#ifdef __NVPTX__
// libclc leaves these to LLVM, which has no instructions for them in PTX.
#define __CLPLAY_INLINE static inline __attribute__((__overloadable__, __always_inline__, __nodebug__))
#define __CLPLAY_LANES(name, lanes)                                                    \
    __CLPLAY_INLINE float##lanes name(float##lanes __x) {                              \
        for (int __i = 0; __i < lanes; __i++) __x[__i] = name(__x[__i]);               \
        return __x;                                                                    \
    }
#define __CLPLAY_NATIVE(name, value)                                                   \
    __CLPLAY_INLINE float name(float __x) { return value; }                            \
    __CLPLAY_LANES(name, 2) __CLPLAY_LANES(name, 3) __CLPLAY_LANES(name, 4)            \
    __CLPLAY_LANES(name, 8) __CLPLAY_LANES(name, 16)

__CLPLAY_NATIVE(__clplay_sin, __nvvm_sin_approx_f(__x))
__CLPLAY_NATIVE(__clplay_cos, __nvvm_cos_approx_f(__x))
__CLPLAY_NATIVE(__clplay_tan, __nvvm_div_approx_f(__clplay_sin(__x), __clplay_cos(__x)))
__CLPLAY_NATIVE(__clplay_exp2, __nvvm_ex2_approx_f(__x))
__CLPLAY_NATIVE(__clplay_exp, __clplay_exp2(__x * M_LOG2E_F))
__CLPLAY_NATIVE(__clplay_exp10, __clplay_exp2(__x * (M_LN10_F / M_LN2_F)))
__CLPLAY_NATIVE(__clplay_log2, __nvvm_lg2_approx_f(__x))
__CLPLAY_NATIVE(__clplay_log, __clplay_log2(__x) * M_LN2_F)
__CLPLAY_NATIVE(__clplay_log10, __clplay_log2(__x) * (M_LN2_F / M_LN10_F))

#define native_sin __clplay_sin
#define native_cos __clplay_cos
#define native_tan __clplay_tan
#define native_exp2 __clplay_exp2
#define native_exp __clplay_exp
#define native_exp10 __clplay_exp10
#define native_log2 __clplay_log2
#define native_log __clplay_log
#define native_log10 __clplay_log10
#define native_powr(base, exponent) __clplay_exp2((exponent) * __clplay_log2(base))
#endif

#ifdef __AMDGCN__
// clang and libclc disagree on the address space of the events. libclc's copies are done when they return.
#define wait_group_events(count, events) \
    ((void)(count), (void)(events), barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE))
#endif

cdef extern from * nogil:
    int trailing_zeros "__builtin_ctzll"(unsigned long long) noexcept
    int leading_zeros "__builtin_clzll"(unsigned long long) noexcept
    void prefetch "__builtin_prefetch"(void*) noexcept
